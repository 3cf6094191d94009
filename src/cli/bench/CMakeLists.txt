target_sources(throng PRIVATE bench.c cluster.c views.c)
target_link_libraries(throng PRIVATE throng_stand)

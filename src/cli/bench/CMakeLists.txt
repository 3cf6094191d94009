target_sources(throng PRIVATE bench.c catalog.c cluster.c scale.c steering.c views.c)
target_link_libraries(throng PRIVATE throng_bench throng_bench_catalog throng_bench_scale)

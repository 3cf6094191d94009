target_sources(throng PRIVATE check.c map.c path.c)
target_link_libraries(throng PRIVATE throng_report)
throng_export(throng throng_loaded_map)

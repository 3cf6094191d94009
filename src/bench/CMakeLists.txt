throng_module(bench
    SOURCES ages.c cluster.c crowd.c steering.c steering_report.c steering_trace.c views.c
    LINKS throng_forecast_input throng_rehearsal throng_report throng_stand)
throng_module(packet_floor SOURCES packet_floor.c LINKS throng_base PkgConfig::sodium)

add_subdirectory(catalog)
add_subdirectory(scale)

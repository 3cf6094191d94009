add_executable(quake_chart chart.c)
target_link_libraries(quake_chart PRIVATE throng_report)

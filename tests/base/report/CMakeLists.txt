add_executable(sample_report sample_report.c)
target_link_libraries(sample_report PRIVATE throng_report)
throng_script_test(report report.mjs LABELS services)

target_sources(throng PRIVATE check.c quest.c simulate.c study.c)
target_link_libraries(throng PRIVATE throng_quest_report)
throng_export(throng throng_quest)

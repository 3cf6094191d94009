target_sources(throng PRIVATE
    check.c quest.c remedies.c results.c simulate.c study.c study_page.c zone_page.c)
target_link_libraries(throng PRIVATE throng_quest_sim throng_report)
throng_export(throng throng_quest)

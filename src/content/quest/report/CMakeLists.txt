throng_module(quest_report
    SOURCES remedies.c results.c study_page.c zone_page.c
    LINKS throng_quest_sim throng_report)

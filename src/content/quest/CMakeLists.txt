throng_module(quest
    SOURCES binding.c camps.c check.c log.c problems.c read.c rules.c sites.c stored_log.c
            text.c zone.c
    LINKS throng_base)
throng_library(quest "Adaptive quests, and camps that players can defeat" throng_quest)

add_subdirectory(report)
add_subdirectory(sim)

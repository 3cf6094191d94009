throng_module(quest
    SOURCES binding.c camps.c check.c log.c problems.c read.c rules.c sites.c text.c zone.c
    LINKS throng_base)

add_subdirectory(sim)

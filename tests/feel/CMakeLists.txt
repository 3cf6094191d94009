throng_test(feel SOURCES ../game/debugger.c main.c prediction.c rewind.c
                 LINKS throng_stand Threads::Threads)
if(TARGET test_feel)
    target_include_directories(test_feel PRIVATE ${PROJECT_BINARY_DIR}/generated/realm)
    throng_export(test_feel throng_game throng_geometry throng_quest throng_shard)
    add_dependencies(test_feel realm)
endif()

throng_script_test(feel_links links.mjs LABELS services)

throng_test(latency SOURCES ../shard/debugger.c main.c prediction.c rewind.c
                 LINKS throng_stand Threads::Threads)
if(TARGET test_latency)
    target_include_directories(test_latency PRIVATE ${PROJECT_BINARY_DIR}/generated/realm)
    throng_export(test_latency throng_game throng_geometry throng_quest throng_shard)
    add_dependencies(test_latency realm)
endif()

throng_script_test(latency_links links.mjs LABELS services)

throng_test(log SOURCES main.c comparison.c failures.c refusals.c rules.c scene.c servers.c
            LINKS throng_redis_log)
if(TARGET test_log)
    add_test(NAME log_cluster COMMAND test_log cluster)
    add_test(NAME log_slow COMMAND test_log slow)
    throng_test_properties(log_cluster services)
    throng_test_properties(log_slow heavy)
endif()

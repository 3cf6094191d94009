throng_test(log SOURCES test_log.c scene.c LINKS throng_redis_log)

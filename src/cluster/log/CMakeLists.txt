throng_module(log SOURCES log.c memory_log.c LINKS throng_base throng_log_wire)
throng_module(follower SOURCES follower.c LINKS throng_entities throng_log)

throng_module(redis_log
    SOURCES redis_connection.c redis_log.c
    LINKS throng_log PkgConfig::hiredis PkgConfig::uv)
throng_embed(throng_redis_log redis_script redis.lua)
throng_embed(throng_redis_log redis_check_script redis_check.lua)

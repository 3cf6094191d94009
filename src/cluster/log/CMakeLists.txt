throng_module(log SOURCES log.c memory_log.c proxy.c LINKS throng_base throng_log_wire)
throng_module(follower SOURCES follower.c window.c LINKS throng_entities throng_log)
throng_module(local_log
    SOURCES local_log.c local_server.c
    LINKS throng_local_socket throng_log throng_worker)

throng_module(redis_log
    SOURCES redis_address.c redis_channels.c redis_connection.c redis_log.c redis_names.c
            redis_reading.c redis_requests.c redis_servers.c redis_setup.c redis_sweep.c
    LINKS throng_log throng_tcp_client PkgConfig::hiredis)
throng_embed(throng_redis_log redis_script redis.lua)
throng_embed(throng_redis_log redis_check_script redis_check.lua)

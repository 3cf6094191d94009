throng_module(host
    SOURCES admin.c connections.c host.c join.c keys.c metrics.c routes.c watchdog.c
    LINKS throng_director throng_mirror throng_net throng_redis_log throng_shard Threads::Threads)
throng_embed(throng_host openapi_document ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)

throng_module(web_client SOURCES web_client.c LINKS throng_base PkgConfig::curl PkgConfig::jansson)
throng_module(bots SOURCES bots.c random_bot.c LINKS throng_client throng_game throng_web_client)

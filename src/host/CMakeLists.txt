pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)

throng_module(host
    SOURCES admin.c backend.c backtrace.c bad_link.c connections.c host.c join.c keeping.c keys.c
            metrics.c positions.c requests.c routes.c watchdog.c
    LINKS throng_director throng_keeper throng_mirror throng_net throng_redis_log throng_shard
          throng_puzzle_service throng_record throng_web_client PkgConfig::dw Threads::Threads)
throng_embed(throng_host openapi_document ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/sdk.js ${PROJECT_SOURCE_DIR}/web/sdk/index.ts
              OPTIONS --format=esm)
throng_embed(throng_host sdk_script ${CMAKE_CURRENT_BINARY_DIR}/sdk.js)

throng_module(web_client SOURCES web_client.c LINKS throng_tls PkgConfig::curl PkgConfig::jansson)
throng_module(bots SOURCES bots.c random_bot.c LINKS throng_client throng_game throng_web_client)

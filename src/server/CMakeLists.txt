pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)

throng_module(host
    SOURCES admin.c backend.c backtrace.c bad_link.c cockpit.c connections.c console.c game_build.c host.c
            hosters.c join.c keeper_thread.c keys.c metrics.c positions.c requests.c routes.c seating.c
            watchdog.c
    LINKS throng_bots throng_director throng_keeper throng_launch throng_mirror throng_net
          throng_nomad throng_puzzle_service throng_record throng_redis_log throng_report
          throng_shard throng_steering throng_web_client PkgConfig::dw Threads::Threads)
throng_embed(throng_host openapi_document ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/sdk.js ${PROJECT_SOURCE_DIR}/clients/typescript/index.ts
              OPTIONS --format=esm)
throng_embed(throng_host sdk_script ${CMAKE_CURRENT_BINARY_DIR}/sdk.js)
throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/console.js ${PROJECT_SOURCE_DIR}/web/console/main.ts
              OPTIONS --minify --format=esm)
throng_embed(throng_host console_script ${CMAKE_CURRENT_BINARY_DIR}/console.js)
throng_embed(throng_host console_page ${PROJECT_SOURCE_DIR}/web/console/index.html)
throng_embed(throng_host console_css ${PROJECT_SOURCE_DIR}/web/console/style.css)

throng_module(bots SOURCES bots.c random_bot.c LINKS throng_client throng_game throng_web_client)

add_subdirectory(viewer)

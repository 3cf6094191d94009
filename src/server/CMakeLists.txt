pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)

throng_module(host
    SOURCES host.c layout_watch.c process.c supervisor.c
            director_host.c health.c
            hosters.c position_watch.c requests.c steering_host.c
            keeper_host.c keeper_thread.c porter_thread.c
            deploy_host.c first_release.c release_host.c
            forecast_host.c leg_watch.c providers.c staff.c
            backtrace.c last_words.c node_host.c watchdog.c
            bad_link.c connect_token.c connections.c mirror_host.c
    LINKS throng_bots throng_data throng_director throng_launch throng_local_log throng_mirror throng_net
          throng_nomad throng_record throng_redis_log throng_shard throng_steering
          throng_oidc throng_web_client PkgConfig::dw)

add_subdirectory(api)
add_subdirectory(bots)
add_subdirectory(data)
add_subdirectory(local)
add_subdirectory(release)
add_subdirectory(viewer)

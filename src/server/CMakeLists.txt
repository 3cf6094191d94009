pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)

throng_module(host
    SOURCES backtrace.c bad_link.c connect_token.c connections.c deploy_host.c director_host.c
            first_release.c forecast_host.c health.c host.c hosters.c keeper_host.c keeper_thread.c
            last_words.c layout_watch.c leg_watch.c memory_room.c mirror_host.c node_host.c
            porter_thread.c position_watch.c process.c providers.c release_host.c requests.c staff.c
            steering_host.c supervisor.c watchdog.c
    LINKS throng_bots throng_data throng_director throng_launch throng_local_log throng_mirror
          throng_net throng_nomad throng_oidc throng_record throng_redis_log throng_shard
          throng_steering throng_web_client PkgConfig::dw)

add_subdirectory(api)
add_subdirectory(bots)
add_subdirectory(data)
add_subdirectory(local)
add_subdirectory(release)
add_subdirectory(viewer)

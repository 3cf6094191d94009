throng_module(steering
    SOURCES broker.c costs.c describe.c mirrors.c monitor.c nodes.c planning.c policy.c scheduler.c
            steering.c requirements.c zones.c
    LINKS throng_director throng_forecast throng_follower PkgConfig::jansson)

add_subdirectory(sim)

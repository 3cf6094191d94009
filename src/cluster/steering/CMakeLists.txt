throng_module(steering
    SOURCES actions.c broker.c costs.c crowd_forecast.c describe.c holds.c mirrors.c monitor.c
            nodes.c planning.c policy.c regions.c requirements.c reservations.c scheduler.c
            steering.c stored.c zones.c
    LINKS throng_director throng_forecast_study throng_follower PkgConfig::jansson)

add_subdirectory(sim)

target_sources(throng PRIVATE overlay.c scenario_flags.c simulate.c)
target_link_libraries(throng PRIVATE throng_overlay_sim)

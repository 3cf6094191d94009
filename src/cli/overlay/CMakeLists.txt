target_sources(throng PRIVATE overlay.c peer.c scenario_flags.c simulate.c)
target_link_libraries(throng PRIVATE throng_overlay_host throng_overlay_report)

target_sources(throng PRIVATE bench.c cluster.c steering.c views.c)
target_link_libraries(throng PRIVATE throng_forecast_input throng_rehearsal throng_stand)

target_sources(throng PRIVATE
    catalog.c catalog_aiming.c catalog_players.c catalog_serving.c catalog_stocking.c
    load_link.c)
target_link_libraries(throng PRIVATE throng_catalog throng_forecast_input throng_web_client)

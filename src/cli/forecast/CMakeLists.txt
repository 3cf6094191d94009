target_sources(throng PRIVATE backtest.c call.c forecast.c plan.c predict.c serve.c spatial.c
                              spatial_live.c spatial_recording.c train.c train_live.c)
target_link_libraries(throng PRIVATE throng_forecast_host throng_forecast_report throng_net
                                     throng_record throng_training_page throng_web_client)

add_library(throng_training_page STATIC)
throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/training.js ${PROJECT_SOURCE_DIR}/web/training/main.ts
              OPTIONS --minify --format=esm)
throng_embed(throng_training_page training_script ${CMAKE_CURRENT_BINARY_DIR}/training.js)
throng_embed(throng_training_page training_page ${PROJECT_SOURCE_DIR}/web/training/index.html)

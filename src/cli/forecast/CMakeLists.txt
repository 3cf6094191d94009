target_sources(throng PRIVATE backtest.c call.c forecast.c plan.c predict.c serve.c spatial.c
                              spatial_live.c spatial_recording.c train.c)
target_link_libraries(throng PRIVATE throng_forecast_host throng_forecast_report throng_net
                                     throng_record throng_web_client)

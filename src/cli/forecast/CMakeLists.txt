target_sources(throng PRIVATE backtest.c call.c charts.c forecast.c plan.c predict.c serve.c
                              spatial.c spatial_live.c spatial_recording.c spatial_report.c train.c)
target_link_libraries(throng PRIVATE throng_forecast_host throng_forecast_study throng_net
                                     throng_record throng_report throng_web_client)

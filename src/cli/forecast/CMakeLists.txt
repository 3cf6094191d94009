target_sources(throng PRIVATE backtest.c call.c charts.c forecast.c plan.c predict.c serve.c
                              spatial.c spatial_report.c spatial_source.c train.c)
target_link_libraries(throng PRIVATE throng_forecast_host throng_forecast_study throng_net
                                     throng_report throng_web_client)

throng_module(forecast_study
    SOURCES backtest.c provision.c spatial_backtest.c training_view.c
    LINKS throng_forecast throng_forecast_input)

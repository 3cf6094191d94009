throng_module(forecast_report
    SOURCES backtest.c charts.c plan.c prediction.c series.c spatial.c training.c
    LINKS throng_forecast_study throng_report)

throng_module(forecast_input
    SOURCES movements.c prometheus.c series.c table.c timestamp.c
    LINKS throng_sheet PkgConfig::jansson)

throng_module(forecast_input
    SOURCES movements.c parts.c prometheus.c series.c table.c
    LINKS throng_sheet PkgConfig::jansson)

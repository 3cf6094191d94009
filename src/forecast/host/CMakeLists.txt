throng_module(forecast_host
    SOURCES autoscaler.c fleets.c model_file.c
    LINKS throng_forecast PkgConfig::jansson)
throng_embed(throng_forecast_host fleets_openapi ${PROJECT_SOURCE_DIR}/docs/openapi-forecast.yaml)

throng_module(forecast_host SOURCES fleets.c model_file.c LINKS throng_forecast PkgConfig::jansson)
throng_embed(throng_forecast_host fleets_openapi openapi.yaml)

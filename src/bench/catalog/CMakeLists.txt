throng_module(bench_catalog
    SOURCES aiming.c load.c players.c serving.c stocking.c
    LINKS throng_catalog throng_forecast_input throng_launch throng_web_client)

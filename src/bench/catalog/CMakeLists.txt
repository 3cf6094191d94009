throng_module(bench_catalog
    SOURCES aiming.c load_link.c players.c serving.c stocking.c
    LINKS throng_catalog throng_forecast_input throng_launch throng_web_client)

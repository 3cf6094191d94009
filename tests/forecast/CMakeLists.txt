throng_test(forecaster SOURCES test_forecaster.c LINKS throng_forecast)

pkg_check_modules(lapacke REQUIRED IMPORTED_TARGET GLOBAL lapacke)

throng_module(forecast
    SOURCES archive.c bands.c ceiling.c classic.c forecaster.c forecaster_file.c history.c
            learner.c network.c prediction.c regression.c signals.c spatial.c spatial_signals.c subareas.c
    LINKS throng_base PkgConfig::lapacke PkgConfig::xxhash)
# At -O2, GCC 12 leaves these loops scalar.
set_source_files_properties(learner.c network.c regression.c signals.c PROPERTIES COMPILE_OPTIONS -O3)
throng_library(forecast "Forecasts a crowd, and plans servers for it" throng_forecast)

add_subdirectory(host)
add_subdirectory(input)
add_subdirectory(report)
add_subdirectory(study)

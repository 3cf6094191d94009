throng_module(game
    SOURCES game.c latency.c module.c
    LINKS throng_loaded_map throng_schema_tools ${CMAKE_DL_LIBS})

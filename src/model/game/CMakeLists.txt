throng_module(game
    SOURCES areas.c game.c latency.c module.c territory.c
    LINKS throng_entities throng_loaded_map throng_schema_tools ${CMAKE_DL_LIBS})

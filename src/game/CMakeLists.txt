throng_module(game
    SOURCES build.c feel.c game.c module.c
    LINKS throng_launch throng_map throng_schema_tools ${CMAKE_DL_LIBS})

throng_module(game
    SOURCES account_rules.c areas.c folders.c game.c latency.c module.c sheets.c territory.c
            world_file.c
    LINKS throng_entities throng_loaded_map throng_schema_tools throng_sheet ${CMAKE_DL_LIBS})

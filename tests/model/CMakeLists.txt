throng_test(schema SOURCES test_schema.c LINKS throng_schema_tools)
throng_test(world_file SOURCES test_world_file.c LINKS throng_game)
throng_test(geometry SOURCES test_geometry.c LINKS throng_geometry)

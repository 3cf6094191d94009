throng_module(loaded_map SOURCES doors.c files.c load.c moving_ai.c queries.c LINKS throng_path throng_tiled)

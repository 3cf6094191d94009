# Built here too, so that our warnings and lint cover them.
set(starter ${PROJECT_SOURCE_DIR}/examples/starter)
throng_add_game(starter SOURCES ${starter}/server.c SCHEMA ${starter}/schema.yaml)
set(flags ${PROJECT_SOURCE_DIR}/examples/flags)
throng_add_game(flags SOURCES ${flags}/server.c BOTS ${flags}/bots.c SCHEMA ${flags}/schema.yaml)

throng_script_test(map_commands map.mjs)
throng_script_test(output_files outputs.mjs)
throng_script_test(start_watch watch.mjs)
throng_script_test(start_help help.mjs LABELS heavy)
throng_script_test(start_flags flags.mjs LABELS heavy)
throng_script_test(start_package package.mjs LABELS heavy)
throng_script_test(start_pages pages.mjs LABELS services)

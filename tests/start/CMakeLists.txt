# Built here too, so that our warnings and lint cover it.
set(starter ${PROJECT_SOURCE_DIR}/examples/starter)
throng_add_game(starter SOURCES ${starter}/server.c SCHEMA ${starter}/schema.yaml)

throng_script_test(start_watch watch.mjs)
throng_script_test(start_package package.mjs LABELS heavy)
throng_script_test(start_pages pages.mjs LABELS services)

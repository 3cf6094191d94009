add_library(hamlet STATIC EXCLUDE_FROM_ALL hamlet.c)
target_include_directories(hamlet PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(hamlet PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(hamlet PUBLIC throng_stand)

throng_test(formats SOURCES test_formats.c
            LINKS hamlet throng_forecast throng_keeper throng_overlay_host throng_puzzle_service
                  throng_quest throng_record)
throng_script_test(formats_commands commands.mjs LABELS heavy)
throng_test(stores SOURCES test_stores.c LINKS hamlet throng_keeper)
throng_script_test(stores_postgres stores.mjs LABELS services)

set(generated ${PROJECT_BINARY_DIR}/generated/trial)
function(generate_schema name folder)
    add_custom_command(
        OUTPUT ${generated}/${name}_schema.h
        COMMAND throng_schema_tool ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/schema.yaml
                --c ${generated}/${name}_schema.h
        DEPENDS throng_schema_tool ${folder}/schema.yaml
        VERBATIM)
endfunction()
generate_schema(trial world)
generate_schema(spread spread)

throng_test(game
    SOURCES ${generated}/trial_schema.h areas.c clocks.c debugger.c entities.c events.c fields.c
            main.c old_world.c players.c queries.c trial.c
    LINKS throng_stand Threads::Threads)
throng_test(realm SOURCES debugger.c test_realm.c LINKS throng_stand Threads::Threads)
throng_test(spread SOURCES ${generated}/spread_schema.h debugger.c test_spread.c
            LINKS throng_stand Threads::Threads LABELS heavy)
throng_test(territories SOURCES ${generated}/spread_schema.h debugger.c test_territories.c
            LINKS throng_stand Threads::Threads LABELS heavy)

if(TARGET test_game)
    target_include_directories(test_territories PRIVATE ${generated})
    target_include_directories(test_spread PRIVATE ${generated})
    target_include_directories(test_game PRIVATE ${generated})
    # Games may be built with stricter warnings than Throng is.
    target_sources(test_game PRIVATE strict.c)
    set_source_files_properties(strict.c PROPERTIES COMPILE_OPTIONS
                                "-Wpedantic;-Wconversion;-Wcast-qual;-Wdouble-promotion")

    target_include_directories(test_realm PRIVATE ${PROJECT_BINARY_DIR}/generated/realm)
    throng_export(test_realm throng_game throng_geometry throng_quest throng_shard)
    add_dependencies(test_realm realm)
endif()

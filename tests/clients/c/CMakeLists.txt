throng_test(client_join SOURCES test_join.c LINKS throng_client)
throng_test(client_recorded SOURCES test_recorded.c
            LINKS throng_client PkgConfig::jansson -Wl,--wrap=calloc,--wrap=realloc)

# The scripts find these beside the program.
function(client_program name source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE throng_client)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

client_program(client_commands commands.c)
throng_script_test(client_vectors vectors.mjs)
client_program(hear_once hear_once.c)
throng_script_test(client_leaving leaving.mjs)
if(THRONG_ENGINES)
    client_program(client_visitor visitor.c)
endif()

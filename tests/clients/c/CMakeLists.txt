throng_test(client_vectors SOURCES test_vectors.c json_value.c LINKS throng_client PkgConfig::glib
                                                                     PkgConfig::jansson)

add_executable(hear_once hear_once.c)
target_link_libraries(hear_once PRIVATE throng_client)
set_target_properties(hear_once PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
throng_script_test(client_leaving leaving.mjs)

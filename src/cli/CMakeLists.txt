add_executable(throng command.c main.c output.c output_files.c serving.c units.c)
target_link_libraries(throng PRIVATE throng_base throng_net PkgConfig::jansson)
target_compile_definitions(throng PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
set_target_properties(throng PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Modules may call only what throng_export names.
target_link_options(throng PRIVATE -Wl,--exclude-libs,ALL)
throng_publish(throng throng)

# The program and all that it loads, without the tests.
get_property(libraries GLOBAL PROPERTY throng_libraries)
add_custom_target(program DEPENDS throng ${libraries})

add_subdirectory(bench)
add_subdirectory(forecast)
add_subdirectory(map)
add_subdirectory(overlay)
add_subdirectory(puzzle)
add_subdirectory(quest)
add_subdirectory(world)

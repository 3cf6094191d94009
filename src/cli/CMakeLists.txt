add_executable(throng
    command.c
    main.c
    output.c
    progress.c)
target_link_libraries(throng PRIVATE throng_base PkgConfig::jansson)
add_subdirectory(overlay)
target_compile_definitions(throng PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
# Games and plug-ins find the public functions in the program that loads them.
set_target_properties(throng PROPERTIES ENABLE_EXPORTS ON
                                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(puzzle)

# The program and all that it loads, without the tests.
add_custom_target(program DEPENDS throng)

add_subdirectory(world)

# Building a game that comes with Throng. Each ends up whole in <build>/worlds/NAME, where the
# program looks for it.

# throng_world(NAME SOURCES ... [BOTS ...] [FILES ...] [PAGE entry.ts]): FILES are copied as they are.
function(throng_world name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "PAGE" "SOURCES;BOTS;FILES")
    set(world ${PROJECT_BINARY_DIR}/worlds/${name})
    set(generated ${PROJECT_BINARY_DIR}/generated/${name})
    set(products ${generated}/schema.h ${generated}/schema.ts)
    add_custom_command(
        OUTPUT ${products}
        COMMAND throng_schema_tool ${CMAKE_CURRENT_SOURCE_DIR}/schema.yaml
                --c ${generated}/schema.h --typescript ${generated}/schema.ts
        DEPENDS throng_schema_tool schema.yaml
        VERBATIM)
    foreach(file world.yaml schema.yaml ${arg_FILES})
        add_custom_command(
            OUTPUT ${world}/${file}
            COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${world}/${file}
            DEPENDS ${file}
            VERBATIM)
        list(APPEND products ${world}/${file})
    endforeach()
    if(arg_PAGE)
        throng_bundle(${world}/page/game.js ${arg_PAGE} DEPENDS ${generated}/schema.ts
                      OPTIONS --format=esm --alias:throng=${PROJECT_SOURCE_DIR}/web/sdk/index.ts
                              --alias:${name}-schema=${generated}/schema.ts)
        list(APPEND products ${world}/page/game.js)
    endif()
    add_custom_target(${name}_files DEPENDS ${products})

    throng_world_module(${name} ${name} ${arg_SOURCES})
    if(arg_BOTS)
        throng_world_module(${name} ${name}-bots ${arg_BOTS})
    endif()
endfunction()

# Modules see the public headers only, and find those functions in the program that loads them.
function(throng_world_module world name)
    add_library(${name} MODULE ${ARGN})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include
                                               ${PROJECT_BINARY_DIR}/generated/${world})
    target_link_libraries(${name} PRIVATE m)
    set_target_properties(${name} PROPERTIES PREFIX ""
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/worlds/${world})
    add_dependencies(${name} ${world}_files)
    add_dependencies(program ${name})
endfunction()

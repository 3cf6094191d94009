# Building a game that comes with Throng. Each ends up whole in <build>/worlds/NAME, where the
# program looks for it.
include(${CMAKE_CURRENT_LIST_DIR}/ThrongGame.cmake)

# Modules see the public headers only, and find those functions in the program that loads them.
add_library(throng_game_api INTERFACE)
target_link_libraries(throng_game_api INTERFACE m)
target_compile_options(throng_game_api INTERFACE -ffp-contract=off)
# So that no function of the game's is missing from a backtrace.
target_compile_options(throng_game_api INTERFACE -fno-optimize-sibling-calls)
throng_publish(throng_game_api game)

# throng_world(NAME SOURCES ... [BOTS ...] [FILES ...] [PAGE entry.ts]): FILES are copied as they are.
function(throng_world name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "PAGE" "SOURCES;BOTS;FILES")
    set(world ${PROJECT_BINARY_DIR}/worlds/${name})
    set(types ${PROJECT_BINARY_DIR}/generated/${name}/schema.ts)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${world})
    throng_add_game(${name} SOURCES ${arg_SOURCES} BOTS ${arg_BOTS})
    foreach(file world.yaml schema.yaml ${arg_FILES})
        add_custom_command(
            OUTPUT ${world}/${file}
            COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${world}/${file}
            DEPENDS ${file}
            VERBATIM)
        list(APPEND products ${world}/${file})
    endforeach()
    if(arg_PAGE)
        throng_bundle(${world}/page/game.js ${arg_PAGE} DEPENDS ${types}
                      OPTIONS --format=esm --alias:throng=${PROJECT_SOURCE_DIR}/clients/typescript/index.ts
                              --alias:${name}-schema=${types})
        list(APPEND products ${world}/page/game.js)
    endif()
    add_custom_target(${name}_files DEPENDS ${products})
    add_dependencies(${name}_files ${name}_schema)
    add_dependencies(${name} ${name}_files)
    add_dependencies(program ${name})
    if(arg_BOTS)
        add_dependencies(program ${name}-bots)
    endif()
endfunction()

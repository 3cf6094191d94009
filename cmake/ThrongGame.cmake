# throng_add_game(NAME SOURCES ... [BOTS ...] [SCHEMA schema.yaml] [CSHARP FILE] [GDSCRIPT FILE])
#
# Builds a game's module as NAME.so, and its bots as NAME-bots.so. Sources include "schema.h", which
# is generated, with schema.ts, into <build>/generated/NAME. CSHARP and GDSCRIPT name files of a
# client project, which are kept up to date with the schema.
function(throng_add_game name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SCHEMA;CSHARP;GDSCRIPT" "SOURCES;BOTS")
    if(NOT arg_SCHEMA)
        set(arg_SCHEMA schema.yaml)
    endif()
    cmake_path(ABSOLUTE_PATH arg_SCHEMA)
    # Beside Throng's own sources, a game need not wait for the whole program.
    if(TARGET throng_schema_tool)
        set(tool throng_schema_tool)
    else()
        set(tool Throng::throng)
        set(command schema)
    endif()
    set(generated ${PROJECT_BINARY_DIR}/generated/${name})
    set(clients "")
    foreach(language CSHARP GDSCRIPT)
        if(arg_${language})
            cmake_path(ABSOLUTE_PATH arg_${language})
            string(TOLOWER --${language} flag)
            list(APPEND clients ${flag} ${arg_${language}})
        endif()
    endforeach()
    add_custom_command(
        OUTPUT ${generated}/schema.h ${generated}/schema.ts
        COMMAND ${tool} ${command} ${arg_SCHEMA} --c ${generated}/schema.h
                --typescript ${generated}/schema.ts ${clients}
        DEPENDS ${tool} ${arg_SCHEMA}
        VERBATIM)
    add_custom_target(${name}_schema DEPENDS ${generated}/schema.h ${generated}/schema.ts)

    if(NOT TARGET throng_tests)
        add_custom_target(throng_tests)
    endif()

    _throng_add_module(${name} ${name} ${arg_SOURCES})
    if(arg_BOTS)
        _throng_add_module(${name} ${name}-bots ${arg_BOTS})
    endif()
endfunction()

# throng_add_test(NAME GAME game SOURCES ...)
#
# A program that uses throng/test.h, and that CTest runs in the present source folder. Only the target
# throng_tests builds it, so that a test which is out of date keeps no world from running.
function(throng_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "GAME" "SOURCES")
    add_executable(${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
    target_include_directories(${name} PRIVATE ${PROJECT_BINARY_DIR}/generated/${arg_GAME})
    target_link_libraries(${name} PRIVATE Throng::test Throng::game)
    add_dependencies(${name} ${arg_GAME})
    add_dependencies(throng_tests ${name})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

function(_throng_add_module game name)
    add_library(${name} MODULE ${ARGN})
    target_include_directories(${name} PRIVATE ${PROJECT_BINARY_DIR}/generated/${game})
    target_link_libraries(${name} PRIVATE Throng::game)
    set_target_properties(${name} PROPERTIES PREFIX "")
    add_dependencies(${name} ${game}_schema)
endfunction()

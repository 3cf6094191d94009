# The kinds of target that this project builds.

# throng_module(NAME SOURCES ... [LINKS ...]): the static library throng_NAME.
function(throng_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    add_library(throng_${name} STATIC ${arg_SOURCES})
    target_include_directories(throng_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                     ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(throng_${name} PUBLIC ${arg_LINKS})
endfunction()

# throng_test(NAME SOURCES ... [LINKS ...] [LABELS ...]): a cmocka program.
# Every test runs under ASan and UBSan, unless a label says otherwise:
#   threads   runs under TSan as well
#   heavy     too slow for sanitizers: runs on the release build, in CI
#   services  needs a browser or another server: runs on the release build, in CI
function(throng_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS;LABELS")
    if(THRONG_SANITIZE STREQUAL "thread" AND NOT "threads" IN_LIST arg_LABELS)
        return()
    endif()
    add_executable(test_${name} ${arg_SOURCES})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(test_${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                    BUILD_DIR="${PROJECT_BINARY_DIR}")
    target_link_libraries(test_${name} PRIVATE ${arg_LINKS} PkgConfig::cmocka)
    add_test(NAME ${name} COMMAND test_${name})
    throng_test_properties(${name} "${arg_LABELS}")
endfunction()

# throng_script_test(NAME FILE [LABELS ...]): a file for Node's test runner, which finds the
# program under test in $THRONG.
function(throng_script_test name file)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LABELS")
    add_test(NAME ${name} COMMAND node --test-reporter=tap ${CMAKE_CURRENT_SOURCE_DIR}/${file}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT THRONG=$<TARGET_FILE:throng>)
    throng_test_properties(${name} "${arg_LABELS}")
endfunction()

function(throng_test_properties name labels)
    set_tests_properties(${name} PROPERTIES LABELS "${labels}")
    if(DEFINED ENV{CI})
        set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED;# SKIP")
    endif()
endfunction()

# throng_export(TARGET MODULE ...): TARGET offers all of these modules' public functions, whether
# or not it calls them itself.
function(throng_export target)
    foreach(module ${ARGN})
        target_link_libraries(${target} PRIVATE ${module})
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${module}>)
    endforeach()
    set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
endfunction()

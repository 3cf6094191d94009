cmake_minimum_required(VERSION 3.25)
project(throng VERSION 0.1.0 LANGUAGES C)

option(THRONG_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(THRONG_CLIENT_ONLY "Build only the client library, which needs only libsodium" OFF)
option(THRONG_ENGINES "Build the Godot addon and the Unity package" ${PROJECT_IS_TOP_LEVEL})
option(THRONG_QUAKE "Build the Quake III bridge" ON)
set(THRONG_SODIUM_SOURCE "" CACHE PATH "The source of libsodium, to compile into the client alone")
set(THRONG_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/compiler.cmake)
include(cmake/libraries.cmake)
include(cmake/sodium.cmake)
include(cmake/targets.cmake)

if(THRONG_CLIENT_ONLY)
    foreach(folder base model/geometry model/schema model/wire platform/net)
        add_subdirectory(src/${folder} EXCLUDE_FROM_ALL)
    endforeach()
    add_subdirectory(clients)
    throng_cmake_package()
    return()
endif()

include(cmake/games.cmake)
include(cmake/web.cmake)

find_package(Threads REQUIRED)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

foreach(folder
        base
        platform/launch platform/net platform/store platform/thread
        model/entities model/game model/geometry model/map model/path model/schema
        model/tiled model/wire
        cluster/accounts cluster/director cluster/keeper cluster/log cluster/mirror cluster/post
        cluster/record cluster/shard cluster/steering cluster/tables
        content/catalog content/puzzle content/quest
        bench forecast overlay server sim)
    add_subdirectory(src/${folder})
endforeach()
add_subdirectory(clients)
add_subdirectory(src/cli)
if(THRONG_ENGINES)
    add_dependencies(program engines)
endif()

if(THRONG_QUAKE)
    add_subdirectory(bridges/quake)
endif()

add_subdirectory(bench/cluster/world)
add_subdirectory(bench/scale/world)
add_subdirectory(bench/tables/world)
add_subdirectory(bench/views/world)
add_subdirectory(examples/realm)
add_subdirectory(examples/rush)
add_subdirectory(src/sim/market)

throng_cmake_package()
if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(packaging)
endif()

if(THRONG_TESTS)
    enable_testing()
    pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
    add_subdirectory(tests)
    add_subdirectory(bench/engines)
    add_subdirectory(bench/forecast)
    add_subdirectory(bench/paths)
    add_subdirectory(bench/players)
    add_subdirectory(bench/puzzle)
    add_subdirectory(bench/quake)
    add_subdirectory(bench/scale)
endif()

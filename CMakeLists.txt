cmake_minimum_required(VERSION 3.25)
project(throng VERSION 0.1.0 LANGUAGES C)

option(THRONG_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(THRONG_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/compiler.cmake)
include(cmake/targets.cmake)
include(cmake/web.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(websockets REQUIRED IMPORTED_TARGET libwebsockets)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)

add_subdirectory(src/base)
add_subdirectory(src/net)
add_subdirectory(src/cli)

if(THRONG_TESTS)
    enable_testing()
    pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
    add_subdirectory(tests)
endif()

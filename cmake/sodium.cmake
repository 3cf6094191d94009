# libsodium, as PkgConfig::sodium: the system's, or compiled in from THRONG_SODIUM_SOURCE.

if(NOT THRONG_SODIUM_SOURCE)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
    return()
endif()

# Its own configure script takes minutes, and does not run for every compiler. Without it we get the
# portable code, which is fast enough for one player's packets.
set(sodium ${THRONG_SODIUM_SOURCE}/src/libsodium)
set(generated ${PROJECT_BINARY_DIR}/sodium)
file(COPY ${sodium}/include/ DESTINATION ${generated})
file(COPY ${THRONG_SODIUM_SOURCE}/builds/msvc/version.h DESTINATION ${generated}/sodium)
file(GLOB_RECURSE sources ${sodium}/*.c)
add_library(throng_sodium STATIC ${sources})
target_include_directories(throng_sodium SYSTEM PUBLIC ${generated} PRIVATE ${generated}/sodium)
target_compile_definitions(throng_sodium PUBLIC SODIUM_STATIC
                                         PRIVATE CONFIGURED=1 NATIVE_LITTLE_ENDIAN)
if(NOT WIN32)
    target_compile_definitions(throng_sodium PRIVATE HAVE_PTHREAD)
endif()
set_target_properties(throng_sodium PROPERTIES COMPILE_OPTIONS -w C_EXTENSIONS ON)
add_library(PkgConfig::sodium ALIAS throng_sodium)

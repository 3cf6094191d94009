# Language, warnings and sanitizers for everything that this project compiles.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Only the client library builds for Windows.
if(WIN32)
    add_compile_definitions(THRONG_BUILDING_DLL _CRT_SECURE_NO_WARNINGS _USE_MATH_DEFINES)
endif()
if(MSVC)
    add_compile_options(/fp:strict /UNDEBUG /utf-8)
    return()
endif()
# So that it stays within what MSVC has.
if(MINGW)
    add_compile_options(-Wpedantic -Wvla)
endif()

add_compile_definitions(_GNU_SOURCE)
# Debian 12 has this GLib, so what later ones deprecate is no cause for a warning.
add_compile_definitions(GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    -Wno-missing-field-initializers)
# Assertions stay on in every kind of build: a process that stops is replaced, and one that goes on
# with broken state may save it.
add_compile_options(-UNDEBUG)
# Fused multiply-add would make a tick's result depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno)

if(THRONG_SANITIZE)
    add_compile_options(-fsanitize=${THRONG_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${THRONG_SANITIZE})
endif()
# The depth of the stack varies with the size of the environment, and a seeded run would too.
if(THRONG_SANITIZE MATCHES fuzzer)
    add_compile_options(-fno-sanitize-coverage=stack-depth)
endif()

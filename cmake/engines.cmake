# Laying out the Godot addon and the Unity package in THRONG_ENGINES_FOLDER, as their users get
# them. A build for another system may name the same folder, and adds its libraries to it.

set(THRONG_ENGINES_FOLDER ${PROJECT_BINARY_DIR}/engines CACHE PATH "Where the engines' packages go")
add_custom_target(engines ALL)

if(NOT THRONG_SODIUM_SOURCE)
    find_library(THRONG_SODIUM_ARCHIVE libsodium.a HINTS ${sodium_LIBRARY_DIRS})
endif()

# throng_engine_library(TARGET NAME FOLDER [SOURCE ...]): the client as a library that needs nothing
# but libc, since a player's machine has no libsodium.
function(throng_engine_library target name folder)
    add_library(${target} MODULE ${ARGN})
    if(THRONG_SODIUM_ARCHIVE)
        target_link_libraries(${target} PRIVATE ${THRONG_SODIUM_ARCHIVE})
    endif()
    throng_export(${target} throng_client throng_geometry throng_netcode)
    throng_link_alone(${target})
    target_link_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU>:-s>)
    # The expression keeps Visual Studio and Xcode from adding a folder for the configuration.
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY $<1:${THRONG_ENGINES_FOLDER}/${folder}>)
    if(APPLE)
        set_target_properties(${target} PROPERTIES SUFFIX .dylib)
    endif()
    add_dependencies(engines ${target})
endfunction()

# throng_engine_files(TARGET FROM FOLDER): a copy of all in FROM but its CMake files.
function(throng_engine_files target from folder)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*)
    list(FILTER files EXCLUDE REGEX "CMakeLists.txt|\\.cmake$")
    set(to ${THRONG_ENGINES_FOLDER}/${folder})
    foreach(file ${files})
        add_custom_command(OUTPUT ${to}/${file} DEPENDS ${from}/${file} VERBATIM
                           COMMAND ${CMAKE_COMMAND} -E copy ${from}/${file} ${to}/${file})
        list(APPEND copies ${to}/${file})
    endforeach()
    add_custom_target(${target} DEPENDS ${copies})
    add_dependencies(engines ${target})
endfunction()

function(throng_engine_licences folder)
    set(to ${THRONG_ENGINES_FOLDER}/${folder})
    configure_file(${PROJECT_SOURCE_DIR}/LICENSE ${to}/LICENSE.txt COPYONLY)
    if(THRONG_SODIUM_SOURCE)
        configure_file(${THRONG_SODIUM_SOURCE}/LICENSE ${to}/LICENSE-libsodium.txt COPYONLY)
    endif()
endfunction()

# The shared libraries, and the files by which pkg-config and CMake find them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Rises only with a break in the ABI, which no release may make.
set(THRONG_SOVERSION 1)

# throng_publish(TARGET NAME): others get TARGET as Throng::NAME, with the public headers.
function(throng_publish target name)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
        add_executable(Throng::${name} ALIAS ${target})
    else()
        add_library(Throng::${name} ALIAS ${target})
        target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    endif()
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS ${target} EXPORT Throng)
endfunction()

function(throng_pkg_config name description libs)
    file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
    configure_file(${PROJECT_SOURCE_DIR}/packaging/throng.pc.in ${PROJECT_BINARY_DIR}/${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# throng_link_alone(TARGET): a library that names all that it needs, and shows nothing of what is
# linked into it.
function(throng_link_alone target)
    if(WIN32)
        set_target_properties(${target} PROPERTIES PREFIX "")
        target_link_options(${target} PRIVATE $<$<BOOL:${MINGW}>:-static>)
    elseif(NOT APPLE)
        target_link_options(${target} PRIVATE -Wl,--as-needed -Wl,--exclude-libs,ALL)
        if(NOT THRONG_SANITIZE)
            target_link_options(${target} PRIVATE -Wl,--no-undefined)
        endif()
    endif()
endfunction()

# throng_library(NAME DESCRIPTION MODULE ...): libthrong-NAME.so, with those modules' public functions.
function(throng_library name description)
    set(target throng_${name}_shared)
    add_library(${target} SHARED ${PROJECT_SOURCE_DIR}/include/throng/${name}.h)
    throng_export(${target} ${ARGN})
    if(NOT WIN32)
        target_link_libraries(${target} PUBLIC m)
    endif()
    throng_link_alone(${target})
    # From this, Microsoft's lib.exe makes an import library.
    if(MINGW)
        target_link_options(${target} PRIVATE -Wl,--output-def,${PROJECT_BINARY_DIR}/throng-${name}.def)
        install(FILES ${PROJECT_BINARY_DIR}/throng-${name}.def TYPE LIB)
    endif()
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME throng-${name} LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
        SOVERSION ${THRONG_SOVERSION} VERSION ${THRONG_SOVERSION}.${PROJECT_VERSION})
    throng_publish(${target} ${name})
    throng_pkg_config(throng-${name} "${description}" "-L\${libdir} -lthrong-${name} -lm")
    set_property(GLOBAL APPEND PROPERTY throng_libraries ${target})
endfunction()

# Call last. The build folder gets the same files, so that a game can be built against it.
function(throng_cmake_package)
    set(built ${PROJECT_BINARY_DIR}/lib/cmake/Throng)
    set(installed ${CMAKE_INSTALL_LIBDIR}/cmake/Throng)
    foreach(file ThrongConfig.cmake ThrongGame.cmake)
        configure_file(${PROJECT_SOURCE_DIR}/cmake/${file} ${built}/${file} COPYONLY)
    endforeach()
    write_basic_package_version_file(${built}/ThrongConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
    export(EXPORT Throng NAMESPACE Throng:: FILE ${built}/ThrongTargets.cmake)
    install(EXPORT Throng NAMESPACE Throng:: FILE ThrongTargets.cmake DESTINATION ${installed})
    install(FILES ${built}/ThrongConfig.cmake ${built}/ThrongConfigVersion.cmake
                  ${built}/ThrongGame.cmake DESTINATION ${installed})
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/throng TYPE INCLUDE)
endfunction()

set(package unity/org.throng.client)
throng_engine_files(unity_sources ${CMAKE_CURRENT_SOURCE_DIR} ${package})
throng_engine_files(unity_starter ${PROJECT_SOURCE_DIR}/examples/starter/unity starters/unity)
throng_engine_licences(${package})
throng_engine_library(unity_library throng-client ${package}/Plugins/${CMAKE_SYSTEM_NAME})

add_custom_target(unity_metas
    COMMAND ${CMAKE_COMMAND} -D package=${THRONG_ENGINES_FOLDER}/${package}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/metas.cmake
    VERBATIM)
add_dependencies(unity_metas unity_sources unity_library)
add_dependencies(engines unity_metas)

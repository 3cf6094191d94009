include(${CMAKE_CURRENT_LIST_DIR}/ThrongTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ThrongGame.cmake)

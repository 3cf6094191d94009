add_executable(packet_floor packet_floor.c)
target_link_libraries(packet_floor PRIVATE throng_base PkgConfig::sodium)

throng_module(quake_protocol
    SOURCES protocol/adaptive.c protocol/bits.c protocol/channel.c protocol/delta.c protocol/text.c
    LINKS throng_base)
target_include_directories(throng_quake_protocol PUBLIC ${PROJECT_SOURCE_DIR}/bridges)

throng_module(quake_match
    SOURCES match/frame.c match/map.c match/request.c match/writer.c
    LINKS throng_quake_protocol throng_log)

throng_module(quake_mirror
    SOURCES mirror/commands.c mirror/door.c mirror/inbound.c mirror/mirror.c mirror/outbound.c
            mirror/roster.c mirror/sight.c mirror/snapshot.c mirror/spectator.c mirror/stage.c
    LINKS throng_quake_match throng_netcode)

throng_module(quake_client
    SOURCES client/client.c client/listen.c client/swarm.c
    LINKS throng_quake_protocol throng_net)

# The engine unloads its game at every map change, and the shim must keep its players.
add_library(quake_shim MODULE shim/console.c shim/pace.c shim/publish.c shim/seats.c shim/shim.c)
target_link_libraries(quake_shim PRIVATE throng_quake_match throng_redis_log ${CMAKE_DL_LIBS})
target_link_options(quake_shim PRIVATE LINKER:-z,nodelete)
set_target_properties(quake_shim PROPERTIES PREFIX "" OUTPUT_NAME qagamex86_64
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/quake)
add_dependencies(throng quake_shim)
install(TARGETS quake_shim DESTINATION lib/throng/quake)

target_sources(throng PRIVATE
    cli/bots.c cli/home.c cli/local_match.c cli/mirror.c cli/quake.c cli/run.c)
target_link_libraries(throng PRIVATE throng_quake_client throng_quake_mirror throng_host)
target_compile_definitions(throng PRIVATE THRONG_QUAKE)

throng_module(client
    SOURCES areas.c changes.c client.c clock.c entities.c expects.c fields.c inputs.c join.c json_span.c
            pose.c prediction.c socket.c system_$<IF:$<BOOL:${WIN32}>,windows,posix>.c value.c
    LINKS throng_geometry throng_netcode throng_schema throng_wire)
target_include_directories(throng_client PUBLIC ${PROJECT_SOURCE_DIR}/clients)

# For games and bindings. It links nothing but libc and libsodium.
throng_library(client "Plays in a Throng world" throng_client throng_geometry)

throng_module(client
    SOURCES client.c clock.c entities.c expects.c inputs.c pose.c prediction.c socket.c system_posix.c
            value.c
    LINKS throng_geometry throng_netcode throng_schema throng_wire)
target_include_directories(throng_client PUBLIC ${PROJECT_SOURCE_DIR}/clients)

# For games and bindings. It links nothing but libc and libsodium.
throng_library(client "Plays in a Throng world" throng_client throng_geometry)

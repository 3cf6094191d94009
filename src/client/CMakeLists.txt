throng_module(client
    SOURCES client.c clock.c entities.c expects.c inputs.c pose.c prediction.c socket.c value.c
    LINKS throng_geometry throng_netcode throng_schema throng_wire)

# For games and bindings. It links nothing but libc and libsodium.
add_library(throng_client_shared SHARED ${PROJECT_SOURCE_DIR}/include/throng/client.h)
throng_export(throng_client_shared throng_client throng_geometry)
set_target_properties(throng_client_shared PROPERTIES OUTPUT_NAME throng-client LINKER_LANGUAGE C
                                                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

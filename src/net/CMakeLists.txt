throng_module(netcode
    SOURCES address.c netcode.c netcode_client.c netcode_server.c weather.c
    LINKS throng_core PkgConfig::sodium)

throng_module(net
    SOURCES http.c http_server.c udp.c websocket.c
    LINKS throng_netcode throng_base PkgConfig::jansson PkgConfig::uv PkgConfig::websockets)

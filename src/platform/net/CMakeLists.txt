throng_module(netcode
    SOURCES link_faults.c netcode.c netcode_client.c netcode_server.c
    LINKS throng_core PkgConfig::sodium)
if(THRONG_CLIENT_ONLY)
    return()
endif()

pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl)
throng_module(tls SOURCES tls.c LINKS throng_base PkgConfig::openssl)
throng_module(web_client SOURCES web_client.c LINKS throng_tls PkgConfig::curl PkgConfig::jansson)

throng_module(net
    SOURCES credential.c http.c http_exchange.c http_roster.c http_server.c prometheus.c rate.c
            router.c udp.c websocket.c
    LINKS throng_netcode throng_tls throng_worker PkgConfig::jansson PkgConfig::uv PkgConfig::websockets)

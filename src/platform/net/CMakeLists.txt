throng_module(netcode
    SOURCES link_faults.c netcode.c netcode_client.c
    LINKS throng_core PkgConfig::sodium)
if(THRONG_CLIENT_ONLY)
    return()
endif()

target_sources(throng_netcode PRIVATE netcode_server.c)

pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl)
throng_module(tls SOURCES tls.c LINKS throng_base PkgConfig::openssl)
throng_module(tcp_client SOURCES tcp_client.c LINKS throng_tls throng_worker)
throng_module(web_client SOURCES web_client.c LINKS throng_tls PkgConfig::curl PkgConfig::jansson)
pkg_check_modules(cjose REQUIRED IMPORTED_TARGET cjose)
throng_module(oidc SOURCES oidc.c LINKS throng_web_client PkgConfig::cjose)

find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
find_library(WSLAY_LIBRARY wslay REQUIRED)
throng_module(net
    SOURCES credential.c http.c http_reader.c http_server.c prometheus.c rate.c router.c tcp.c udp.c
            websocket.c
    LINKS throng_netcode throng_tls throng_worker PkgConfig::jansson ${HTTP_PARSER_LIBRARY}
          ${WSLAY_LIBRARY})
throng_module(local_socket SOURCES local_socket.c LINKS throng_base PkgConfig::uv)

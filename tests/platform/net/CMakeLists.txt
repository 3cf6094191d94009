throng_test(netcode SOURCES test_netcode.c LINKS throng_netcode throng_base)
throng_test(websocket SOURCES test_websocket.c LINKS throng_net)
throng_test(udp SOURCES test_udp.c LINKS throng_net)

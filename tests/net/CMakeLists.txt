throng_test(netcode SOURCES test_netcode.c LINKS throng_netcode throng_base)

throng_test(client_vectors SOURCES test_vectors.c json_value.c LINKS throng_client PkgConfig::glib
                                                                     PkgConfig::jansson)

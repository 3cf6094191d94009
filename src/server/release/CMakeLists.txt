throng_module(release
    SOURCES check.c courier.c pack.c page_files.c release.c shelf.c signing.c
    LINKS throng_game throng_launch throng_log throng_net PkgConfig::jansson PkgConfig::sodium)

throng_module(launch SOURCES local.c LINKS throng_base)

throng_module(geometry SOURCES collide.c geometry.c LINKS throng_core)
throng_module(map SOURCES map.c LINKS throng_geometry throng_base)

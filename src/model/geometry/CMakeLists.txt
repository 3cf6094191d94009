throng_module(geometry SOURCES collide.c geometry.c LINKS throng_core)
if(THRONG_CLIENT_ONLY)
    return()
endif()

throng_module(map SOURCES cover.c map.c LINKS throng_geometry throng_base)
throng_module(geometry_json SOURCES describe.c LINKS throng_geometry PkgConfig::jansson)

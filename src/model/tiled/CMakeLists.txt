pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
throng_module(tiled
    SOURCES document.c layers.c objects.c properties.c public.c tiled.c tilesets.c
    LINKS throng_map PkgConfig::expat PkgConfig::jansson PkgConfig::zlib PkgConfig::zstd)

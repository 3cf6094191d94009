# The client library ships inside games, so this part needs nothing but libc.
throng_module(core SOURCES error.c id_map.c memory.c options.c random.c LINKS m)

throng_module(base
    SOURCES clock.c histogram.c simd.c suggest.c yaml_read.c yaml_value.c
    LINKS throng_core PkgConfig::glib PkgConfig::yaml)

find_library(CSV_LIBRARY csv REQUIRED)
throng_module(sheet SOURCES sheet.c LINKS throng_base ${CSV_LIBRARY})

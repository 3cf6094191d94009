# The client library ships inside games, so this part needs nothing but libc.
throng_module(core SOURCES address.c error.c histogram.c id_map.c memory.c options.c random.c
              LINKS $<IF:$<BOOL:${WIN32}>,ws2_32,m>)
if(THRONG_CLIENT_ONLY)
    return()
endif()

throng_module(base
    SOURCES clock.c file.c parallel.c progress.c simd.c suggest.c yaml_read.c yaml_value.c
    LINKS throng_core PkgConfig::glib PkgConfig::yaml Threads::Threads)

find_library(CSV_LIBRARY csv REQUIRED)
throng_module(sheet
    SOURCES sheet.c sheet_cell.c sheet_layout.c sheet_square.c timestamp.c
    LINKS throng_base ${CSV_LIBRARY})

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
throng_module(report SOURCES report.c LINKS throng_base PkgConfig::jansson)
throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/report.js ${PROJECT_SOURCE_DIR}/web/report/main.ts
              OPTIONS --minify)
throng_embed(throng_report report_script ${CMAKE_CURRENT_BINARY_DIR}/report.js)
throng_embed(throng_report report_css ${PROJECT_SOURCE_DIR}/web/report/report.css)
throng_embed(throng_report report_chart_library ${CHART_JS})

throng_module(compress SOURCES compress.c LINKS throng_core PkgConfig::zstd)

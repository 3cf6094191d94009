find_library(CSV_LIBRARY csv REQUIRED)

target_sources(throng PRIVATE
    board_file.c call.c census.c generate.c hint.c puzzle.c report_view.c solve.c)
target_link_libraries(throng PRIVATE ${CSV_LIBRARY})
throng_export(throng throng_puzzle)

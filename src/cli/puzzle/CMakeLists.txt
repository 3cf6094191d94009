target_sources(throng PRIVATE
    call.c catalog_flags.c census.c export.c generate.c hint.c import.c puzzle.c report.c
    report_view.c row_output.c serve.c solve.c stock.c task.c)
target_link_libraries(throng PRIVATE throng_puzzle_input throng_puzzle_service)
throng_export(throng throng_puzzle)

target_sources(throng PRIVATE
    call.c census.c generate.c hint.c puzzle.c report_view.c row_output.c
    solve.c catalog_flags.c export.c import.c report.c serve.c stock.c task.c)
target_link_libraries(throng PRIVATE throng_puzzle_input throng_puzzle_service)
throng_export(throng throng_puzzle)

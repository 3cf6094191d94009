target_sources(throng PRIVATE
    board_file.c call.c census.c generate.c hint.c puzzle.c report_view.c rising.c row_output.c
    solve.c catalog_flags.c export.c import.c report.c serve.c stock.c task.c)
target_link_libraries(throng PRIVATE throng_puzzle_service throng_sheet)
throng_export(throng throng_puzzle)

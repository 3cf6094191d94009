throng_module(puzzle
    SOURCES
        grid.c id.c kind.c notation.c
        graph.c metrics.c runs.c search.c solution.c solver.c space.c
        census_json.c subset.c table.c table_build.c table_file.c table_ranked.c
        generate.c grader.c regrow.c rising.c walk.c
        drawing.c drawing_svg.c drawing_text.c report_json.c
        lunar/build_dense.c lunar/build_sparse.c lunar/cube.c lunar/frontier.c lunar/index.c
        lunar/rules.c lunar/table.c lunar/text.c
        fling/bit_matrix.c fling/build.c fling/index.c fling/rules.c fling/table.c
    LINKS throng_base PkgConfig::jansson PkgConfig::xxhash ${CMAKE_DL_LIBS})
# At -O2, GCC 12 leaves its short loops scalar and rolled up.
set_source_files_properties(lunar/frontier.c PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops")
throng_library(puzzle "Solves, grades and generates puzzles" throng_puzzle)

add_subdirectory(input)

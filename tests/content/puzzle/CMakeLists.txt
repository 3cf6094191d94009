# The oracle, which the benchmark uses too.
add_library(puzzle_plain STATIC plain.c)
target_include_directories(puzzle_plain PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(puzzle_plain PUBLIC PkgConfig::glib)

add_library(puzzle_support STATIC support.c table_checks.c)
target_link_libraries(puzzle_support PUBLIC puzzle_plain throng_puzzle PkgConfig::cmocka)

throng_test(puzzle_boards SOURCES test_boards.c LINKS puzzle_support)
throng_test(puzzle_solver SOURCES test_solver.c LINKS puzzle_support)
throng_test(puzzle_table_files SOURCES test_table_files.c LINKS puzzle_support)
throng_test(puzzle_tables SOURCES test_tables.c LINKS puzzle_support LABELS threads)
throng_test(puzzle_generate SOURCES test_generate.c LINKS puzzle_support LABELS threads)
throng_test(puzzle_own_kind SOURCES test_own_kind.c LINKS puzzle_support LABELS threads)
# Threaded too, but TSan takes over half a minute on it: add the label after changing build_dense.c.
throng_test(puzzle_dense_census SOURCES test_dense_census.c LINKS puzzle_support)
throng_test(puzzle_large_tables SOURCES test_large_tables.c LINKS puzzle_support LABELS heavy)
throng_script_test(puzzle_commands commands.test.mjs)
throng_script_test(puzzle_known_boards known_boards.test.mjs LABELS heavy)

throng_module(puzzle_input SOURCES board_file.c LINKS throng_puzzle throng_sheet)

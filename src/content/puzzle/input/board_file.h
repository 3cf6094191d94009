/* Files of boards, as people keep them: one on each line, a row on each line, or in a table with a
   column named "board". Titles, comments after '#' and empty lines are passed over. */
#pragma once

#include <throng/puzzle.h>

#include <glib.h>

typedef struct filed_board {
    throng_puzzle_board board;
    char *name; /* From the table's column "name", or NULL. */
} filed_board;

/* An array of filed_board, or NULL on failure. "-" is standard input. */
GArray *board_file_read(const throng_puzzle_kind *kind, const char *path, throng_error *error);

/* Cells and moves as people write them: "c2" is the third column of the second row from the top. */
#pragma once

#include <throng/puzzle.h>

typedef enum direction { UP, DOWN, LEFT, RIGHT, ASLANT } direction;

typedef struct cell_name {
    char text[4];
} cell_name;

static inline uint32_t cell_row(uint32_t cell)
{
    return cell / THRONG_PUZZLE_MAX_SIDE;
}

static inline uint32_t cell_column(uint32_t cell)
{
    return cell % THRONG_PUZZLE_MAX_SIDE;
}

cell_name cell_print(uint8_t cell);

/* Reads a cell after any spaces. Returns the rest of the text, or NULL if there is no cell. */
const char *cell_read(const char *text, uint8_t *cell);

/* Finds the legal move that a text such as "e5-e2" or "e5-up" names. */
bool move_read(const throng_puzzle_kind *kind, const throng_puzzle_board *board, const char *move,
               throng_puzzle_step *result, throng_error *error);

direction move_direction(throng_puzzle_move move);
const char *direction_name(direction way);

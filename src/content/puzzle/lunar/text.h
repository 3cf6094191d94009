/* Lunar Lockout boards as text: X is marked, other letters are helpers, '.' is empty. A target off
   the centre follows the rows, as in "@b2"; on an empty cell, '*' marks it too. */
#pragma once

#include <throng/puzzle.h>

bool lunar_parse(const char *text, throng_puzzle_board *board, throng_error *error);
void lunar_print(const throng_puzzle_board *board, throng_puzzle_text *text);
void lunar_draw(const throng_puzzle_board *board, throng_puzzle_picture *picture);

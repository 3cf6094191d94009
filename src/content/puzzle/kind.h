/* What the engine needs to know of any kind. */
#pragma once

#include <throng/puzzle.h>

/* The built-in kinds, each in the folder of its name. */
extern const throng_puzzle_kind lunar_kind, fling_kind;

bool kind_check(const throng_puzzle_kind *kind, throng_error *error);

/* Fills in the set-up's defaults, or refuses it. */
bool kind_prepare(const throng_puzzle_kind *kind, throng_puzzle_setup *setup, throng_error *error);

/* Like strcmp. */
int kind_compare(const throng_puzzle_kind *kind, const throng_puzzle_board *first,
                 const throng_puzzle_board *second);

/* Symmetry 0 is the identity. */
throng_puzzle_board kind_image(const throng_puzzle_kind *kind, throng_puzzle_board board,
                               uint32_t symmetry);

/* The symmetry that gives the least of a board's rotations and mirror images. */
uint32_t kind_canonical_symmetry(const throng_puzzle_kind *kind, throng_puzzle_board board);

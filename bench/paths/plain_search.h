/* The baseline: A* over tiles, in eight directions with no cutting of corners, on a binary heap. */
#pragma once

#include <stdbool.h>

typedef struct plain_search plain_search;

/* `open` has a flag for each tile, row by row, and must outlive it. */
plain_search *plain_create(const bool *open, int width, int height);
void plain_free(plain_search *search);
/* The length, or -1. */
double plain_find(plain_search *search, int from_x, int from_y, int to_x, int to_y);

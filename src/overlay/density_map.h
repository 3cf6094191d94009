/* DONUT's map of where the peers are: a quadtree whose cells hold about the same number each, so
   that it is fine in the hot spots and coarse in the wild. Each cell keeps its latest reading.

   A density is the number of peers that the whole world would hold if it were that crowded. */
#pragma once

#include "base/memory.h"
#include "base/random.h"
#include "overlay/site.h"

/* "It was this crowded here, then." */
typedef struct reading {
    site place;
    float density;
    uint32_t taken_s;
} reading;

typedef struct map_cell {
    reading latest;       /* Its density is 0 while nothing is known. */
    uint16_t first_child; /* Of four; 0 in a leaf. */
    uint8_t news;         /* How many more times to pass it on ahead of the others. */
} map_cell;

/* All zeroes is an empty one. */
typedef struct density_map {
    ARRAY(map_cell) cells;
    double population; /* As of the last tidying. */
} density_map;

void density_map_free(density_map *map);
void density_map_add(density_map *map, reading added);
/* Forgets old readings, and fits the cells to the population. Call every few seconds. */
void density_map_tidy(density_map *map, uint32_t now_s);

/* Never 0: where nothing is known, it guesses from the size of the cell. */
double density_map_at(const density_map *map, site place);

/* The reading most worth passing on, or NULL: news first, and otherwise any. */
const reading *density_map_pick(density_map *map, rng *random);

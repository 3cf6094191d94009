/* An index in memory of one kind's designed puzzles, which are dealt ahead of the shelves. */
#pragma once

#include "base/memory.h"
#include "content/catalog/shelves.h"

typedef struct designed_puzzle {
    int64_t number;
    card_traits traits;
    double rating; /* By the scale. */
    double offset; /* Of its own rating from that. */
} designed_puzzle;

/* All zeroes is an empty one. */
typedef struct designed_index {
    ARRAY(designed_puzzle) puzzles; /* The oldest first. */
    id_map retired;                 /* The numbers of puzzles not to deal, designed or not. */
    int64_t edition;                /* The kind's, when they were read. */
    bool is_read, is_rated;
} designed_index;

void designed_clear(designed_index *index);
void designed_add(designed_index *index, int64_t number, const card_traits *traits, double offset);

/* The best fit that the player has not had, or NULL. With a level in the wish, those of that level
   fit. Otherwise those near its rating do, and any as near as `rival_miss` points. */
designed_puzzle *designed_choose(designed_index *index, const rating_scale *scale,
                                 const shelf_wish *wish, double rival_miss);

#include "content/catalog/designed.h"

#include <math.h>

/* In rating points. At an aim of 75%, that is a chance of success from 56% to 88%. */
enum { FITS_WITHIN = 150 };

void designed_clear(designed_index *index)
{
    free(index->puzzles.items);
    free(index->retired.entries);
    *index = (designed_index){0};
}

void designed_add(designed_index *index, int64_t number, const card_traits *traits, double offset)
{
    *ARRAY_PUSH(index->puzzles) =
        (designed_puzzle){.number = number, .traits = *traits, .offset = offset};
    index->is_rated = false;
}

static void rate_all(designed_index *index, const rating_scale *scale)
{
    for (uint32_t place = 0; place < index->puzzles.count; place++) {
        designed_puzzle *puzzle = &index->puzzles.items[place];
        puzzle->rating = scale_rate(scale, &puzzle->traits);
    }
    index->is_rated = true;
}

designed_puzzle *designed_choose(designed_index *index, const rating_scale *scale,
                                 const shelf_wish *wish, double rival_miss)
{
    if (!index->is_rated)
        rate_all(index, scale);
    designed_puzzle *best = NULL;
    double best_miss = wish->level ? INFINITY : MAX(rival_miss, FITS_WITHIN);
    id_map had = {0};
    bool has_listed = false;
    for (uint32_t place = 0; place < index->puzzles.count; place++) {
        designed_puzzle *puzzle = &index->puzzles.items[place];
        double miss = fabs(puzzle->rating + puzzle->offset - wish->rating);
        if (miss >= best_miss || (wish->level && puzzle->traits.level != wish->level))
            continue;
        if (!has_listed)
            wish->list_met(wish->context, 0, &had);
        has_listed = true;
        if (id_map_get(&had, puzzle->number))
            continue;
        best = puzzle;
        best_miss = miss;
    }
    free(had.entries);
    return best;
}

/* Breadth-first search back from the goal, board by board, over one of each set of symmetric
   boards.

   Each home of the X is searched apart, and takes in the boards that an X's slide brings to it. So
   its bits stay in one core's cache, and need no atomic operations unless threads outnumber homes.
 */
#pragma once

#include "content/puzzle/lunar/cube.h"
#include "content/puzzle/table.h"

typedef struct frontier frontier;

typedef struct frontier_options {
    const table_job *job; /* Its layers that are not complete get the counts and the lengths. */
    /* The boards are those with this many pins, numbered as in the index; or with 0, all those of
       `cubes`, by their addresses. */
    uint32_t pins;
    const cube *cubes;
    uint32_t
        *seen[BITBOARD_SQUARES]; /* For each home, a bit for each board whose length is known. */
} frontier_options;

static inline bool lunar_is_being_built(const table_job *job, uint32_t pins)
{
    return pins >= job->first_pieces && pins <= job->last_pieces &&
           !job->table->layers[pins].complete;
}

/* Adds boards of one length to the layers being built, and returns their sum. `by_pins` has a count
   for each number of pins. */
uint64_t lunar_count_length(const table_job *job, const uint64_t *by_pins, uint32_t length);

/* Stores the length of a board and of its mirror image, if their layer is being built. */
static inline void lunar_store_length(const table_job *job, uint32_t home, bitboard helpers,
                                      uint32_t length)
{
    const lunar_index *index = job->table->index;
    uint32_t helper_count = square_count(helpers);
    if (!lunar_is_being_built(job, helper_count + 1))
        return;
    uint8_t *entries =
        job->table->layers[helper_count + 1].data + home * lunar_index_stride(index, helper_count);
    entries[lunar_index_rank(index, home, helpers)] = length + 1;
    uint32_t mirror = index->homes[home].mirror;
    if (mirror)
        entries[lunar_index_rank(index, home, lunar_index_transform(index, helpers, mirror))] =
            length + 1;
}

/* An empty one, whose boards have this length. */
frontier *frontier_create(const frontier_options *options, uint32_t length);
void frontier_destroy(frontier *self);
/* Adds a board that has been seen and counted. Threads may add to different homes at once. */
void frontier_add(frontier *self, uint32_t home, bitboard helpers);
/* Finds all the longer boards. From length 0, it starts with those that one slide solves. */
bool frontier_exhaust(frontier *self, throng_error *error);

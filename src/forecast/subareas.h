/* Counts entities in overlapping subareas: where they are, and where they are heading. */
#pragma once

#include "base/id_map.h"
#include "base/memory.h"

#include <throng/forecast.h>

/* A blurred count gives an entity near an edge partly to either side. */
typedef enum tally_kind {
    TALLY_HERE,
    TALLY_BLURRED,
    TALLY_HALFWAY,         /* If each kept its velocity for half the time ahead. */
    TALLY_HEADING,         /* If it did for all of it. */
    TALLY_HEADING_BLURRED, /* The same, less sure of it. */
    TALLY_MOVING,
    TALLY_COUNT,
} tally_kind;

typedef struct tally {
    float of[TALLY_COUNT];
} tally;

/* All zeroes is an empty one. */
typedef struct tracker {
    ARRAY(throng_sighting) previous;
    id_map by_id; /* Into `previous`. */
} tracker;

/* Adds to the tally of each subarea. */
void subareas_count(const throng_spatial_options *grid, tracker *seen,
                    const throng_sighting *entities, size_t count, tally *tallies);
void tracker_release(tracker *seen);

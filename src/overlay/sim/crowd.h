/* Where the peers of a simulated world like to be: a mixture of round hot spots over a thin, even
   background. Places here run from 0 to 1. */
#pragma once

#include "base/memory.h"
#include "base/random.h"

#include <throng/base.h>

typedef struct point {
    double x, y;
} point;

typedef struct hot_spot {
    point centre;
    double spread;      /* A standard deviation. */
    double share_up_to; /* Of all peers, in this spot and those before it. */
} hot_spot;

/* All zeroes is a uniform one. */
typedef struct crowd {
    ARRAY(hot_spot) spots;
} crowd;

void crowd_make_hot_spots(crowd *self, uint64_t seed);
/* A table with the columns x and y, or lon and lat, and perhaps weight or pop. */
bool crowd_read_file(crowd *self, const char *path, throng_error *error);
void crowd_free(crowd *self);

point crowd_draw(const crowd *self, rng *random);

/* The forecasts that take time to learn: `auto` for each region's players, and RTF's spatial model
   for the subareas. A sample can take milliseconds and a history seconds, so this shares nothing
   with steering, and runs on another thread. Samples go in, and outlooks come back. */
#pragma once

#include "cluster/steering/policy.h"

enum { SUBAREAS = 8 }; /* Along each side of the world. */

typedef struct crowd_sample {
    double time_s;
    struct {
        char name[MAX_REGION_BYTES + 1];
        double players;
    } regions[MOST_REGIONS];
    uint32_t region_count;
    double subareas[SUBAREAS * SUBAREAS];
} crowd_sample;

/* The most that is to be expected until a new server could be ready. A model that has too little
   history says nothing. */
typedef struct crowd_outlook {
    double time_s; /* Of its sample. */
    struct {
        bool is_known;
        double rise; /* In players. */
    } regions[MOST_REGIONS];
    bool knows_subareas;
    double subarea_growth[SUBAREAS * SUBAREAS]; /* What each crowd may be multiplied by. */
} crowd_outlook;

/* Player counts from before, evenly spaced, with NAN in gaps. */
typedef struct crowd_history {
    char region[MAX_REGION_BYTES + 1]; /* Empty for the whole world. */
    double start_s, step_s;
    double *players;
    uint32_t count;
} crowd_history;

typedef struct crowd_forecaster crowd_forecaster;

/* Borrows the policy. */
crowd_forecaster *crowd_forecaster_create(const steering_policy *policy);
void crowd_forecaster_destroy(crowd_forecaster *self);

/* Call as often as steering steps. Each model takes only the samples that are due to it. */
void crowd_forecaster_observe(crowd_forecaster *self, const crowd_sample *sample,
                              crowd_outlook *outlook);
/* Trains afresh on a history, and on the samples since its end. One of the whole world is shared
   out as the players now are. One that ended over a day ago is moved on to the present. */
void crowd_forecaster_seed(crowd_forecaster *self, const crowd_history *past,
                           const crowd_sample *now);

void crowd_forecaster_save(const crowd_forecaster *self, buffer *out);
/* False if a later release saved it. Then do not save over it. */
bool crowd_forecaster_load(crowd_forecaster *self, cursor in, throng_error *error);

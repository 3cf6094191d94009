/* How long simulated players stay, and stay away. */
#pragma once

#include "base/random.h"

#include <throng/base.h>

typedef struct weibull {
    double shape, scale_s;
} weibull;

/* All zeroes means that nobody comes or goes. */
typedef struct churn {
    weibull online, offline;
} churn;

/* Sessions and absences of this mean length, without memory. */
churn churn_of_mean(double seconds);
/* A table with the columns system, unit, online_shape, online_scale, offline_shape and
   offline_scale. `system` names the row; NULL takes the one with the shortest sessions. */
bool churn_read_file(churn *self, const char *path, const char *system, throng_error *error);

/* How many players are away for each that is online, on average. */
double churn_absent_per_present(const churn *self);
double churn_draw_s(weibull spell, rng *random);
/* What is left of a spell that is met at a random moment. */
double churn_draw_remainder_s(weibull spell, rng *random);

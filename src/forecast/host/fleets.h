/* Answers Agones' FleetAutoscaler, with a forecaster for each fleet that is kept in a folder. */
#pragma once

#include "forecast/host/autoscaler.h"

#include <jansson.h>

enum { FLEETS_MAX = 500 };

typedef struct fleets_options {
    const char *folder;
    double step_s;
    fleet_policy policy;
} fleets_options;

typedef struct fleets fleets;

/* Copies the options, but not the folder's name. Returns NULL if it cannot write there. */
fleets *fleets_open(const fleets_options *options, throng_error *error);
/* Learns from a FleetAutoscaleReview, and returns the answer to it, or NULL on failure. */
json_t *fleets_review(fleets *self, json_t *review, fleet_time now, throng_error *error);
/* Saves every fleet, and returns false if that failed for any. */
bool fleets_close(fleets *self);

/* How many game servers one of Agones' fleets should have. It does no I/O and reads no clock.

   A forecaster alone would be a poor controller, since the fleet's own growth can look like demand.
   So what it is shown is cleaned first. */
#pragma once

#include "base/memory.h"

#include <throng/forecast.h>

/* Agones asks this often, so a server that is not ordered now is ordered this much later. */
enum { FLEET_REVIEW_INTERVAL_S = 30 };

typedef struct fleet_policy {
    double startup_s, probability;
    int32_t spare, least, most; /* Game servers. */
} fleet_policy;

typedef struct fleet_status {
    double allocated, reserved;
    bool is_full; /* None is ready. */
} fleet_status;

/* The monotonic clock says how much time has passed. The wall clock only names the time, so that a
   saved model can tell how long it has been away. */
typedef struct fleet_time {
    double unix_s, monotonic_s;
} fleet_time;

typedef struct fleet_low {
    double monotonic_s, reserved;
} fleet_low;

/* Set `forecaster`, which it then owns, and leave the rest zero. */
typedef struct autoscaler {
    throng_forecaster *forecaster;
    uint64_t reviews;
    fleet_time reviewed;   /* Of the last review. */
    double in_use[2];      /* At the last review, and at the one before. */
    ARRAY(fleet_low) lows; /* Recent reviews that no later one is below, oldest first. */
} autoscaler;

/* Learns from the status, and returns the replicas to have. */
int32_t autoscaler_review(autoscaler *self, const fleet_policy *policy, fleet_status status,
                          fleet_time now);
void autoscaler_release(autoscaler *self);

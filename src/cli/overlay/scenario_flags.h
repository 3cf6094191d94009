/* The flags of `throng overlay simulate`, and the scenario that they describe. */
#pragma once

#include "overlay/sim/scenario.h"

#include <glib.h>

typedef struct scenario_flags {
    int peers, routes, candidates;
    gint64 seed;
    double seconds, view, loss, crash, churn_speed;
    char *shortcuts, *density, *latency, *churn, *churn_system, *mobility;
    gboolean no_prefetch, compare, resources, json;
    char *report;
} scenario_flags;

/* Each returns false after printing what was wrong. */
bool scenario_flags_parse(scenario_flags *flags, int argc, char **argv);
bool scenario_flags_apply(const scenario_flags *flags, scenario *plan);

void scenario_flags_free(scenario_flags *flags);

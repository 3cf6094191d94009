/* What a mirror spends on keeping many players up to date. */
#pragma once

#include <throng/base.h>

#include <glib.h>
#include <jansson.h>

typedef struct views_run {
    int clients, ticks, teams;
    int bandwidth; /* Bytes a second for each player, or 0 for no budget. */
    double side;
    gint64 seed;
    gboolean jitter;
} views_run;

/* The figures, or NULL on failure. */
json_t *bench_views(const views_run *run, throng_error *error);

/* The parts of `throng bench catalog`. */
#pragma once

#include <throng/base.h>

#include <glib.h>
#include <jansson.h>

typedef struct catalog_bench {
    char *folder; /* Holds a catalog for each part. */
    char *crowd;
    int puzzles, players, veteran_puzzles, learners;
    double seconds, rate, level_points;
    gint64 seed;
} catalog_bench;

/* Each returns its figures, or NULL on failure. */
json_t *bench_serving(const catalog_bench *bench, throng_error *error);
json_t *bench_aiming(const catalog_bench *bench, throng_error *error);
json_t *bench_stocking(const catalog_bench *bench, throng_error *error);

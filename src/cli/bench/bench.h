/* The benchmarks, and the crowd on a test stand that they share. */
#pragma once

#include "cli/command.h"
#include "sim/stand.h"

int bench_views(int argc, char **argv);
int bench_cluster(int argc, char **argv);
int bench_steering(int argc, char **argv);
int bench_catalog(int argc, char **argv);

/* The Views game in a square world, with these further "key=value" lines. */
loaded_game *bench_load_game(double side, const char *settings, throng_error *error);
/* Joins them, and runs until all are playing and their views are full. */
void bench_join(test_stand *stand, uint32_t players, bool blind);

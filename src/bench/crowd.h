/* The crowd on a test stand that the benchmarks of worlds share. */
#pragma once

#include "sim/stand.h"

/* The Views game in a square world, with these further "key=value" lines. */
loaded_game *bench_load_game(double side, const char *settings, throng_error *error);
/* Joins them, and runs until all are playing. All but the first `decoders` are blind. */
void bench_join(test_stand *stand, uint32_t players, uint32_t decoders);

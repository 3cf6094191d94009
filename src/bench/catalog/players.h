/* The stock and the simulated players that the parts of `throng bench catalog` share. */
#pragma once

#include "base/random.h"
#include "bench/catalog/catalog.h"
#include "content/catalog/call.h"

enum { VETERANS = 8 };

/* Of the players who are served. The first few are the veterans. */
double bench_skill_of(uint32_t player);

/* Opens the catalog in that folder, and brings it up to about so many 5x5 Lunar Lockout puzzles. It
   also has the beginners' puzzles, which a server makes when it starts. */
catalog *bench_open_stocked(const char *folder, uint32_t puzzles, uint64_t seed,
                            throng_error *error);

typedef struct known_puzzle {
    char solution[CATALOG_MAX_LEVEL * 8];
    double true_rating; /* Hidden from the catalog. */
} known_puzzle;

/* Needs a transaction. */
known_puzzle bench_look_up(const catalog_bench *bench, catalog *library, const json_t *offer);
/* The body of an answer, by a player of this skill. */
json_t *bench_answer(const known_puzzle *puzzle, double skill, rng *random);

typedef struct played_pair {
    bool is_done, solved, was_exhausted;
    double rating_error; /* The puzzle's rating as it was dealt, less its true one. */
} played_pair;

/* One next-and-answer, within the caller's write transaction. */
played_pair bench_play(const catalog_bench *bench, catalog *library, const char *player,
                       double skill, rng *random);

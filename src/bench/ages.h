/* How old the states are that clients of the Views game hold. It goes by comparing them with what
   the walkers have really been, and takes nothing from the mirror. */
#pragma once

#include "sim/ledger.h"
#include "sim/stand.h"

/* A state older than this counts as wrong. */
enum { AGES_KEPT_TICKS = 256 };

typedef struct age_survey {
    const test_stand *stand;
    const world_ledger *ledger;
    uint32_t ticks;
    struct walker_state *states; /* For each player, a ring of their walker's. */
    const throng_entity **walkers;
    float *distances;

    /* How many were of each age in ticks. */
    uint64_t near[AGES_KEPT_TICKS + 1], far[AGES_KEPT_TICKS + 1];
    uint64_t checked, mismatches;
} age_survey;

/* All players must be playing. */
void ages_init(age_survey *survey, const test_stand *stand, const world_ledger *ledger);
void ages_release(age_survey *survey);
/* Call for every tick, once the ledger has it. */
void ages_record(age_survey *survey);
/* Of the 32 walkers nearest to this player, which must be exact. */
void ages_survey_near(age_survey *survey, uint32_t player);
/* Of all that they have or should have. One that is missing is as old as its time in view. */
void ages_survey_far(age_survey *survey, uint32_t player);
/* The age that this share of them do not exceed. */
uint32_t ages_quantile(const uint64_t *counts, double share);

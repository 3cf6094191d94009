/* A scenario's players: they arrive, move about, vanish and come back. Where they go and when
   depends on the seed alone, so that every strategy meets the same crowd. */
#pragma once

#include "overlay/sim/scenario.h"

enum { POPULATION_STEP_MS = 100 };

typedef struct player {
    avatar avatar;
    uint64_t change_ms;  /* When it next comes or goes. */
    double recent_speed; /* Its top speed, fading over a second or two. */
} player;

typedef struct population {
    const scenario *plan;
    swarm swarm;
    baselines baselines;
    mobility mobility;
    player *players;  /* One for each node. */
    uint32_t arrived; /* Of the plan's peers. */
    uint32_t online;
    bool paused; /* Nobody moves, comes or goes. */
    rng random;
} population;

/* `self` starts zeroed, and must not move afterwards. */
void population_open(population *self, const scenario *plan);
void population_close(population *self);

/* Changes who is online, and where, for the coming step. The caller runs the swarm. */
void population_step(population *self);
/* Stops this share of the peers without a word. */
void population_crash(population *self, double share);

/* Any peer that is online, and that has joined if one can be found. */
uint32_t population_pick(const population *self, rng *random);

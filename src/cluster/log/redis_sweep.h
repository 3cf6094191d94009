/* Removes Throng's keys from one master after another, a few at a time. */
#pragma once

#include "cluster/log/redis_servers.h"

typedef struct redis_sweep {
    redis_servers *servers; /* Set this, and leave the rest zero. */
    bool is_running;
    bool spares;
    uint64_t incarnation;
    guint server;    /* Its place in the list. */
    char cursor[24]; /* Of SCAN there. Empty once that has ended. */
    uint32_t awaited;
    bool must_repeat;
} redis_sweep;

/* Spares the keys of one incarnation, or with NULL none. */
void redis_sweep_start(redis_sweep *sweep, const uint64_t *spared);
/* Call every turn. */
void redis_sweep_resume(redis_sweep *sweep);

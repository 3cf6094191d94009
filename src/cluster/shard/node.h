/* A node runs whichever shards the layout gives it. It does no I/O, and reads no clock but the
   stopwatch that it is lent. */
#pragma once

#include "cluster/shard/shard.h"

/* For statistics only. */
typedef struct stopwatch_reading {
    uint64_t wall_us, cpu_us;
} stopwatch_reading;

typedef struct node_options {
    const loaded_game *game; /* The node shares it. */
    game_finder releases;    /* While it lacks the one that the layout names, it does nothing. */
    log_service *log;
    process_status identity; /* Its id, pid and host. */
    shard_hooks hooks;
    stopwatch_reading (*stopwatch)(void); /* May be NULL. */
} node_options;

typedef struct throng_node throng_node;

throng_node *node_create(const node_options *options);
void node_destroy(throng_node *node);

/* Does what is due at this time of any monotonic clock, and returns when to call again. */
uint64_t node_update(throng_node *node, uint64_t now_us);
/* The host keeps its `usage` and `release` up to date. */
process_status *node_get_identity(throng_node *node);
/* True once the world has begun again without it. */
bool node_is_lost(const throng_node *node);

/* A whole world on this machine: threads around a log in memory, or processes around Redis. */
#pragma once

#include "cluster/log/memory_log.h"
#include "server/supervisor.h"

typedef struct local_world {
    /* Set these, and leave the rest zero. */
    host_options options; /* The director's, with the first mirror's UDP address. */
    uint32_t nodes, mirrors;

    log_journal *log_files; /* In a world of threads. */
    address http;
    char *url;
    supervisor hosts;       /* The nodes come last. */
    loaded_game *node_game; /* Since a swap. */
    bool was_ready;
    throng_error failure;
} local_world;

/* It is of threads if its options name no Redis. Call local_world_stop even if this fails. */
bool local_world_start(local_world *world, throng_error *error);
/* Starts again any process that has died. False if the world cannot go on. */
bool local_world_tend(local_world *world);
/* True once every node and mirror has joined, and the world is healthy. */
bool local_world_is_ready(local_world *world);
/* Moves every shard to new nodes that run this game, which it takes. Players stay connected. */
bool local_world_swap(local_world *world, loaded_game *game, throng_error *error);
/* False if it had failed. */
bool local_world_stop(local_world *world, throng_error *error);

/* A whole world on this machine: processes around Redis; or else node processes around this one,
   which has the log in memory and the other roles as threads. */
#pragma once

#include "cluster/log/memory_log.h"
#include "server/supervisor.h"

typedef struct local_world {
    /* Set these, and leave the rest zero. */
    host_options options; /* The director's, with the first mirror's UDP address. */
    uint32_t nodes, mirrors;

    log_journal *log_files; /* These two, if the log is in memory. */
    local_log_server *log_server;
    address http;
    char *url;
    supervisor hosts; /* The nodes come last. */
    bool was_ready;
    throng_error failure;
} local_world;

/* Call local_world_stop even if this fails. */
bool local_world_start(local_world *world, throng_error *error);
/* Starts again any process that has died. False if the world cannot go on. */
bool local_world_tend(local_world *world);
/* True once every node and mirror has joined, and the world is healthy. */
bool local_world_is_ready(local_world *world);
/* False if it had failed. */
bool local_world_stop(local_world *world, throng_error *error);

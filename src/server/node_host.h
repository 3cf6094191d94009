/* Runs a node on a host's loop, under a watchdog. */
#pragma once

#include "server/host.h"

typedef struct node_host node_host;

node_host *node_host_start(throng_host *host);
void node_host_stop(node_host *self);

/* What throng_log calls. */
void node_host_print_game_line(uint32_t shard, uint64_t tick, const char *line);

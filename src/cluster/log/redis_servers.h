/* The servers of one Redis, and which of them has each slot. A single server has them all. There
   are two connections to each master, which are made again for as long as it takes. */
#pragma once

#include "cluster/log/redis_connection.h"
#include "cluster/log/redis_names.h"

typedef struct redis_servers redis_servers;

typedef struct redis_server {
    redis_member member; /* First, so that a connection's member is its server. */
    redis_servers *all;
    redis_connection commands, subscriptions;
    bool is_seed;   /* The URL names it. */
    bool is_listed; /* As a master or a replica, in the latest map. */
    bool is_master;
    uint32_t wanted_turns; /* After a redirection to it. */
} redis_server;

struct redis_servers {
    /* Set these. */
    void (*on_change)(void *user); /* A connection is ready, or a slot has moved. */
    void *user;
    void (*on_notice)(void *listener, redis_connection *connection, const redisReply *reply);
    void *listener;
    bool is_quiet; /* Troubles are kept, but not printed. */

    redis_dialer dialer;
    GPtrArray *list;                   /* Of redis_server. Only grows. */
    redis_server *owners[REDIS_SLOTS]; /* NULL where it is not known. */
    bool is_cluster, has_map;
    bool doubts_map;
    uint32_t map_age_turns, questions;
    throng_error trouble; /* The latest. */
    uint64_t complained_ms;
    char last_cause[16];
};

void redis_servers_open(redis_servers *servers, uv_loop_t *loop, const redis_address *address);
void redis_servers_close(redis_servers *servers);
/* Call every turn. */
void redis_servers_tend(redis_servers *servers);

/* Acts on an error that a server gave. If it names another, by MOVED or ASK, returns that. */
redis_server *redis_server_heed(redis_server *server, const redisReply *error);

/* Whether both connections to every master are ready, and no reply is awaited. */
bool redis_servers_are_idle(const redis_servers *servers);

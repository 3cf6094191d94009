/* A log to test, in memory or in a real Redis, and links whose news reads as text. */
#pragma once

#include "cluster/log/redis_log.h"

typedef struct log_scene {
    uv_loop_t loop;
    log_service *log;
    GPtrArray *parties;
    struct party *director;
    uint64_t layouts;
    GPid redis; /* 0 for the memory log. */
    redis_address server;
} log_scene;

typedef struct party {
    log_scene *scene;
    log_link *link;
    GString *heard;
    uint64_t position; /* After the last batch that it heard. */
} party;

/* cmocka fixtures. Shards 1 to 3 begin at epoch 1. */
int scene_in_memory(void **state);
int scene_in_redis(void **state);
int scene_end(void **state);
#define IN_REDIS(test)                                                                             \
    {                                                                                              \
#test " (Redis)", test, scene_in_redis, scene_end                                          \
    }

void scene_restart_redis(log_scene *scene);
/* Runs a command on a connection of its own, and gives the answer if that is a number. */
long long scene_ask_redis(log_scene *scene, const char *command);
/* Closes every link, and connects as a process that has just started would. */
void scene_begin_again(log_scene *scene);
void scene_set_epoch(log_scene *scene, uint32_t stream, uint32_t epoch);

party *party_join(log_scene *scene);
/* Writes a shard's first frame, in which it spawns one entity. */
party *party_start_shard(log_scene *scene, uint32_t shard, throng_id entity);
party *party_follow(log_scene *scene, uint32_t stream);
party *party_read_inbox(log_scene *scene, uint32_t inbox, uint64_t position);
/* Waits for as much news as `expected` holds, and compares. Each item ends with a semicolon. */
void party_expect(party *who, const char *expected);
/* Waits for news that ends with this, and gives all of it. Free the result. */
char *party_await(party *who, const char *ending);
/* Appends, with the entry's number as its frame. */
void party_append(party *who, log_entry entry);
/* The same, and expects "accepted", "closed" or "fenced". */
void party_write(party *who, log_entry entry, const char *verdict);
void party_send(party *who, message_route route, throng_id to, throng_id from, const char *text);

void add_message(buffer *out, message_route route, throng_id to, throng_id from, const char *text);
void add_handoff(buffer *out, uint32_t shard, throng_id entity);

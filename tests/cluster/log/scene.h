/* A log to test, in memory or in real Redis servers, and links whose news reads as text. */
#pragma once

#include "cluster/log/redis_log.h"
#include "servers.h"
#include "test.h"

typedef struct log_scene {
    uv_loop_t loop;
    log_service *log;
    GPtrArray *parties;
    GArray *marks;         /* In the order in which anyone first heard of them. */
    test_servers *servers; /* NULL for the memory log. */
} log_scene;

typedef struct party {
    log_scene *scene;
    log_link *link;
    GString *heard;
    uint64_t mark; /* The last that it heard. */
} party;

/* Each runs its tests on so many servers; 0 is the memory log. */
int run_rules(int servers);
int run_comparison(int servers, int seeds);
int run_failures(int servers);
int run_refusals(void);
int run_slow_failures(void);

/* Runs tests that each get a scene of their own, on emptied servers. */
int scene_run(const char *name, int servers, const struct CMUnitTest *tests, size_t count);
int scene_begin(void **state);
int scene_end(void **state);
#define SCENE(test) cmocka_unit_test_setup_teardown(test, scene_begin, scene_end)

log_scene *scene_open(test_servers *servers);
void scene_close(log_scene *scene);
/* Waits until every request has taken effect. */
void scene_settle(log_scene *scene);
/* Takes a stream of incarnation 0 from the log, as an eviction would. */
void scene_lose(log_scene *scene, uint32_t stream);

party *party_join(log_scene *scene);
/* Opens a stream at epoch 1, with a keyframe numbered 1. */
party *party_open(log_scene *scene, uint32_t stream);
party *party_follow(log_scene *scene, uint32_t stream);
party *party_listen(log_scene *scene, uint32_t inbox);

/* Adds its news to `heard`, as items that end with semicolons. */
void party_hear(party *who);
/* Waits for as many items as `expected` holds, and compares. */
void party_expect(party *who, const char *expected);
/* An entry with no frame gets one that names its number. */
void party_append(party *who, log_entry entry);
/* The same, and expects "accepted" or "fenced". */
void party_write(party *who, log_entry entry, const char *verdict);
/* Appends entries like `first` up to a number, all at once, and expects them to be accepted. */
void party_write_all(party *who, log_entry first, uint64_t last, uint32_t size);
void party_push(party *who, uint32_t inbox, const char *text);

/* Fills a frame with so many bytes, of every value. */
log_entry entry_padded(log_entry entry, uint32_t size);
/* Items such as "frame 3;frame 4;", between two texts. Release with g_free. */
char *items_between(const char *before, const char *kind, uint64_t first, uint64_t last,
                    const char *after);

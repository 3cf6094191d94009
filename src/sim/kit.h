/* What the files behind throng/test.h share, and what the simulator drives a studio's game by. */
#pragma once

#include "sim/moment.h"
#include "sim/stand.h"

#include <throng/test.h>

/* What a test that is only being read may still change. */
typedef struct kit_reading {
    world_moment moment;
    bool is_current;
    throng_error broken; /* What the invariant said. */
} kit_reading;

typedef struct kit_call {
    throng_id entity;
    void (*function)(throng_world *world, throng_id entity, void *user); /* NULL once it has run. */
    void *user;
} kit_call;

struct throng_test {
    /* A copy, with the kit's own `tick`. It is first, so that a shard's game is its test. */
    loaded_game game;
    loaded_game *loaded;
    bool (*invariant)(const throng_test *test); /* May be NULL. */
    void (*fail)(const char *message);

    test_stand *stand;
    world_ledger *ledger;
    kit_reading *reading;
    kit_call call;
    uint64_t deliveries;
};

/* kit.c */
/* Borrows the game, and fills in the options' `game` and `kept`. NULL if no store can be made. */
throng_test *kit_open(loaded_game *game, stand_options options, throng_error *error);
void kit_close(throng_test *test);
/* Takes in what the log has accepted. True if that is a whole world, and has changed. */
bool kit_follow(throng_test *test);
/* Advances a tick at a time until `is_done`, or fails the test since `what` does not happen. */
void kit_wait(throng_test *test, bool (*is_done)(throng_test *test, const void *about),
              const void *about, const char *what);

/* kit_reading.c */
/* Whether the world is sound as last followed, and the game's invariant holds. */
bool kit_check(const throng_test *test, throng_error *violation);
/* The type of that index, or else it fails the test. */
const schema_type *kit_type(const throng_test *test, uint32_t type, type_role role);

/* kit_players.c */
/* Queues an input of these exact words. False if the client has no room for it. */
bool kit_send_words(throng_client *client, const schema_type *type, const uint32_t *words);

/* The test kit: a game's whole world in the calling thread, on virtual time.

   It runs Throng's own shards, mirror, keeper and clients, with the log and the store in memory.
   Time passes only in the calls that say so, and the same calls always give the same world.

   A call that makes no sense fails the test, as throng_test_fail does, so none needs checking.
   Link Throng::test. See docs/testing.md. */
#ifndef THRONG_TEST_H
#define THRONG_TEST_H

#include <throng/client.h>
#include <throng/game.h>

/* Use from one thread at a time. */
typedef struct throng_test throng_test;

typedef struct throng_test_options {
    uint32_t size;        /* sizeof(throng_test_options) */
    uint32_t shards;      /* Zones, each on a node of its own: up to 64, and 0 means 1. */
    uint64_t seed;        /* Of the game's random numbers. */
    const char *settings; /* Lines of "key=value", as `--set` takes them. */
    /* Hands a failure to your test framework, which must not return. NULL prints it and aborts. */
    void (*fail)(const char *message);
} throng_test_options;

/* Loads the built game in `folder`, and runs it until `start` has. `options` may be NULL. */
THRONG_API throng_test *throng_test_create(const char *folder, const throng_test_options *options);
THRONG_API void throng_test_destroy(throng_test *test);

THRONG_API __attribute__((noreturn, format(printf, 2, 3))) void
throng_test_fail(const throng_test *test, const char *format, ...);

/* Unlike assert, it holds in every kind of build. */
#define THRONG_TEST_CHECK(test, condition)                                                         \
    ((condition) ? (void)0                                                                         \
                 : throng_test_fail(test, "%s:%d: expected %s", __FILE__, __LINE__, #condition))

/* Time ---------------------------------------------------------------------------------------- */

/* To the nearest tick. */
THRONG_API void throng_test_advance(throng_test *test, double seconds);
THRONG_API void throng_test_advance_ticks(throng_test *test, uint32_t ticks);
/* Sets the wall clock, and advances until throng_unix_time follows it. A test begins at
   2027-01-15T08:00:00Z. */
THRONG_API void throng_test_set_date(throng_test *test, double unix_seconds);
/* The last tick that has run. */
THRONG_API uint64_t throng_test_tick(const throng_test *test);

/* Players, who are known by their accounts ---------------------------------------------------- */

/* Advances until the player sees their avatar, and returns that; or 0 if they are refused. */
THRONG_API throng_id throng_test_join(throng_test *test, const char *account);
/* The same as the account's character of this name, which is made if need be. */
THRONG_API throng_id throng_test_join_as(throng_test *test, const char *account, const char *name);
/* Sends the inputs that are queued, as a real client does, and closes the connection at once. */
THRONG_API void throng_test_leave(throng_test *test, const char *account);

/* Queues an input, which reaches game code a few ticks later:

       THRONG_TEST_SEND(test, "ada", realm_offer_item(.slot = 0)); */
#define THRONG_TEST_SEND(test, account, input) throng_test_send(test, account, throng_input_##input)
THRONG_API void throng_test_send(throng_test *test, const char *account, throng_payload input);

/* What the player sees and is told: read it with throng/client.h. It lasts until they next join, or
   the world restarts. Do not update, connect or destroy it. */
THRONG_API throng_client *throng_test_client(throng_test *test, const char *account);

/* The backend and the operator ---------------------------------------------------------------- */

/* An event from a backend. One for an account waits until its avatar is in the world. */
THRONG_API void throng_test_deliver(throng_test *test, const char *account, throng_payload event);
THRONG_API void throng_test_deliver_to(throng_test *test, throng_id entity, throng_payload event);
/* Sends the player away, and stores the avatar with no grace period. False if it is not in the
   world. */
THRONG_API bool throng_test_kick(throng_test *test, const char *account);
/* The same, and refuses their joins from then on. */
THRONG_API void throng_test_ban(throng_test *test, const char *account);
THRONG_API void throng_test_unban(throng_test *test, const char *account);
/* Replaces each list that is not NULL. They have a name to a line: "moderator\ntester". */
THRONG_API void throng_test_grant(throng_test *test, const char *account, const char *roles,
                                  const char *entitlements);
/* Begins to erase an account, which takes about a second. */
THRONG_API void throng_test_erase(throng_test *test, const char *account);

/* As kill -9 does to the node that runs a shard. Another takes over in about a second. False if
   that has yet to happen since the last kill. */
THRONG_API bool throng_test_kill_node(throng_test *test, uint32_t shard);
/* Advances until all that has happened is in the store. */
THRONG_API void throng_test_save(throng_test *test);
/* Ends every process, loses the log, and starts again from the last save. Advances until those who
   were playing are back. Save first for a clean restart. */
THRONG_API void throng_test_restart(throng_test *test);

/* Sets a scene. Advances until `function` has run as game code, on the shard that owns the entity;
   or, with 0, on the one that owns what has no position. */
THRONG_API void
throng_test_call(throng_test *test, throng_id entity,
                 void (*function)(throng_world *world, throng_id entity, void *user), void *user);

/* Reading the world ---------------------------------------------------------------------------
   These give one moment of the whole world, in which each thing is in exactly one place. `type` is
   a generated constant, such as REALM_HERO. What they return lasts until the test next changes. */

/* Entities on any shard or between two, and stored avatars with their children. Each is the
   generated struct of its type, to read with its accessors. NULL if there is none. */
THRONG_API const void *throng_test_entity(const throng_test *test, uint32_t type, throng_id entity);
/* In order of id; NULL past the last. */
THRONG_API const void *throng_test_entity_at(const throng_test *test, uint32_t type,
                                             uint32_t index);
/* Events that have yet to reach an entity: on their way, coming back, waiting for a stored avatar,
   or in a timer. NULL past the last. */
THRONG_API const throng_event *throng_test_event_at(const throng_test *test, uint32_t type,
                                                    uint32_t index);
/* The rows of a table, in order of key, given the type of its answers. Each is an answer that
   carries it: `realm_lot_answer_read(event).row`. NULL past the last. */
THRONG_API const throng_event *throng_test_row_at(const throng_test *test, uint32_t type,
                                                  uint32_t index);
/* How many entities or events of a type those give. */
THRONG_API uint32_t throng_test_count(const throng_test *test, uint32_t type);
/* The shard that owns an entity; 0 if it is between two, stored or gone. */
THRONG_API uint32_t throng_test_shard(const throng_test *test, throng_id entity);

/* Invariants ---------------------------------------------------------------------------------- */

/* A game's module may define this, to say what must hold of its world at every moment. `throng
   simulate` calls it after every tick of any shard. A test does so each second, and after every
   call in which time passes. */
THRONG_API bool throng_game_invariant(const throng_test *test);
/* For an invariant to say what is wrong. Returns false. */
THRONG_API __attribute__((format(printf, 2, 3))) bool throng_test_broken(const throng_test *test,
                                                                         const char *format, ...);

#endif

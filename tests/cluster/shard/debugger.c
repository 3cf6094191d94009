/* The stand runs on a second thread, but only ever while the test's thread waits. */
#include "debugger.h"

#include "cluster/shard/world.h"

#include <pthread.h>
#include <semaphore.h>

enum { PATIENCE_TICKS = 200 };

typedef struct breakpoint {
    uint32_t ticks; /* To stop after, if nothing below is met first. */
    uint32_t shard;
    throng_id owner_of;
    const throng_vec3 *zone_of;
} breakpoint;

/* Callbacks take no user pointer. */
static struct {
    loaded_game *game;
    void (*tick)(throng_world *world);
    test_stand *stand;
    pthread_t thread;
    sem_t go, stopped;
    breakpoint wanted;
    throng_world *world;
    bool ending;
} session;

static void stop_in(throng_world *world)
{
    session.world = world;
    sem_post(&session.stopped);
    sem_wait(&session.go);
}

static void tick(throng_world *world)
{
    if (session.tick)
        session.tick(world);
    const breakpoint *wanted = &session.wanted;
    if (world->self.id == wanted->shard || world_owned(world, wanted->owner_of) ||
        (wanted->zone_of && world->self.role == SHARD_ZONE && !world->self.instance &&
         rectangle_holds(world->self.region, *wanted->zone_of)))
        stop_in(world);
}

static void *run_stand(void *unused)
{
    sem_wait(&session.go);
    while (!session.ending) {
        stand_run_ticks(session.stand, 1);
        if (!session.ending && --session.wanted.ticks == 0)
            stop_in(NULL);
    }
    return unused;
}

test_stand *debugger_start(loaded_game *game, stand_options options)
{
    debugger_stop();
    session.game = game;
    session.tick = game->callbacks.tick;
    game->callbacks.tick = tick;
    options.game = game;
    session.stand = stand_create(&options);
    sem_init(&session.go, 0, 0);
    sem_init(&session.stopped, 0, 0);
    pthread_create(&session.thread, NULL, run_stand, NULL);
    return session.stand;
}

void debugger_stop(void)
{
    if (!session.stand)
        return;
    session.ending = true;
    session.wanted = (breakpoint){0};
    sem_post(&session.go);
    pthread_join(session.thread, NULL);
    sem_destroy(&session.go);
    sem_destroy(&session.stopped);
    stand_destroy(session.stand);
    session.game->callbacks.tick = session.tick;
    memset(&session, 0, sizeof session);
}

static throng_world *run_to(breakpoint wanted)
{
    session.wanted = wanted;
    sem_post(&session.go);
    sem_wait(&session.stopped);
    return session.world;
}

static throng_world *run_to_shard(breakpoint wanted)
{
    wanted.ticks = PATIENCE_TICKS;
    throng_world *world = run_to(wanted);
    assert_non_null(world);
    return world;
}

throng_world *on_shard(uint32_t shard)
{
    return run_to_shard((breakpoint){.shard = shard});
}

throng_world *on_owner(throng_id entity)
{
    return run_to_shard((breakpoint){.owner_of = entity});
}

throng_world *on_zone(float x, float y)
{
    return run_to_shard((breakpoint){.zone_of = &(throng_vec3){x, y, 0}});
}

uint32_t shard_of(const throng_world *world)
{
    return world->self.id;
}

void run_ticks(uint32_t ticks)
{
    run_to((breakpoint){ticks});
}

stand_player *join_as(const char *account)
{
    stand_player *player = stand_join(session.stand, account, NULL);
    for (int ticks = 0; !seen(player, avatar_of(player)).field; ticks++) {
        assert_true(ticks < PATIENCE_TICKS);
        run_ticks(1);
    }
    return player;
}

/* Players run about and pick up coins. schema.h is generated from schema.yaml. */
#include "schema.h"

#include <throng/test.h>

static const float metres_a_second = 12; /* page/game.js predicts with the same. */
enum { COINS = 150, COIN_POINTS = 1 };

static throng_place somewhere(throng_world *world)
{
    float x = throng_random(world, 2, 98);
    float y = throng_random(world, 2, 98);
    return (throng_place){.position = {x, y, 0}};
}

/* Once, when the world is new. After that it comes back from its save. */
static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    for (int count = 0; count < COINS; count++)
        starter_coin_spawn(world, somewhere(world));
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    starter_player_set_name(starter_player_edit(world, avatar), name);
    throng_teleport(world, avatar, somewhere(world));
}

/* A player sends one `steer` each tick. */
static void input(throng_world *world, const throng_event *event)
{
    if (event->type != STARTER_STEER)
        return;
    starter_steer steer = starter_steer_read(event);
    throng_vec3 heading = {steer.x, steer.y, 0};
    float stride = metres_a_second * throng_tick_seconds(world);
    throng_move(world, event->to,
                throng_vec3_scale(heading, stride / fmaxf(1, throng_vec3_length(heading))));
}

/* A coin may belong to another server, so a player asks it, and does not take it. */
static void tick(throng_world *world)
{
    STARTER_EACH_PLAYER (world, player) {
        throng_id coin;
        if (throng_query_radius(world, throng_where(world, player->id), 1.5F, STARTER_COIN, &coin,
                                1))
            throng_send(world, player->id, coin, starter_grab());
    }
}

/* Only the first grab finds the coin still there. */
static void event(throng_world *world, const throng_event *event)
{
    starter_player *player = starter_player_edit(world, event->to);
    if (event->type == STARTER_GRAB && !player) {
        throng_send(world, 0, event->from, starter_reward(.points = COIN_POINTS));
        throng_destroy(world, event->to);
        starter_coin_spawn(world, somewhere(world));
    } else if (event->type == STARTER_REWARD && player) {
        uint32_t points = starter_reward_read(event).points;
        starter_player_set_score(player, starter_player_score(player) + points);
    }
}

/* What must always be so. Tests and `throng simulate` check it. */
bool throng_game_invariant(const throng_test *test)
{
    uint32_t coins = throng_test_count(test, STARTER_COIN);
    return coins == COINS || throng_test_broken(test, "there are %u coins", coins);
}

const throng_game throng_game_module = {
    .size = sizeof(throng_game),
    .schema_hash = STARTER_SCHEMA_HASH,
    .start = start,
    .join = join,
    .input = input,
    .event = event,
    .tick = tick,
};

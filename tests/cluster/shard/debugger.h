/* Runs a test stand, and stops it inside a shard's tick as a debugger would. So a test can call the
   game API step by step, and read as a timeline. */
#pragma once

#include "test.h"

#include "sim/stand.h"

/* Takes over the game's `tick`, and still calls it. The stand's `game` may be left out. */
test_stand *debugger_start(loaded_game *game, stand_options options);
void debugger_stop(void);

/* Each runs on to the next tick of a shard, whose world lasts until the next call here. */
throng_world *on_shard(uint32_t shard);
throng_world *on_owner(throng_id entity);
throng_world *on_zone(float x, float y);
uint32_t shard_of(const throng_world *world);

/* Stops outside any tick, where processes may be added and crashed. */
void run_ticks(uint32_t ticks);

/* Returns once the player sees their avatar. */
stand_player *join_as(const char *account);

static inline throng_id avatar_of(const stand_player *player)
{
    return throng_client_avatar(player->client);
}

/* Its `field` is NULL if the player does not see it. */
static inline throng_value seen(const stand_player *player, throng_id entity)
{
    return throng_client_entity(player->client, entity);
}

static inline throng_place at(float x, float y)
{
    return (throng_place){{x, y, 0}};
}

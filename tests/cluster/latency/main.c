#include "../../../examples/realm/walking.h"
#include "duel.h"

duel_record duel;
static loaded_game *game;
static throng_game realm;

static void input(throng_world *world, const throng_event *event)
{
    if (event->to == avatar_of(duel.ada)) {
        duel.seen_tick = event->seen_tick;
        duel.ticks_back = (double)throng_tick(world) - event->seen_tick;
    }
    realm.input(world, event);
}

static void event(throng_world *world, const throng_event *event)
{
    duel.hits += event->type == REALM_DAMAGE && event->to == avatar_of(duel.bob);
    if (event->type == REALM_EXPIRE)
        realm.event(world, event);
}

static void put(stand_player *player, throng_place place, link_faults link)
{
    throng_teleport(on_owner(avatar_of(player)), avatar_of(player), place);
    player->down = player->up = link;
}

void duel_start(const char *settings, uint64_t seed, link_faults link)
{
    duel_stop(NULL);
    throng_error error;
    game = game_load(BUILD_DIR "/worlds/realm", settings, &error);
    if (!game)
        g_error("%s", error.message);
    realm = game->callbacks;
    game->callbacks = (throng_game){.join = realm.join, .input = input, .event = event};
    duel.stand = debugger_start(game, (stand_options){.seed = seed, .zones = 4, .nodes = 4});
    duel.ada = join_as("ada");
    duel.bob = join_as("bob");
    put(duel.ada, at(230, 100), link);
    put(duel.bob, at(246, 92), link);
    for (int tick = 0; tick < 40; tick++) {
        run_ticks(1);
        play(duel.ada, (intent){0});
        play(duel.bob, (intent){0});
    }
}

int duel_stop(void **state)
{
    (void)state;
    debugger_stop();
    g_clear_pointer(&game, game_free);
    duel = (duel_record){0};
    return 0;
}

bool send_steer(const stand_player *player, intent wanted)
{
    throng_value steer = throng_client_begin_input(player->client, "steer");
    throng_value_set_number(steer, "x", wanted.x);
    throng_value_set_number(steer, "y", wanted.y);
    throng_value_set_number(steer, "aim", wanted.aim);
    throng_value_set_number(steer, "firing", wanted.firing);
    return throng_client_send_input(player->client);
}

void take_steps(const stand_player *player)
{
    throng_client *client = player->client;
    for (throng_value step; (step = throng_client_next_step(client)).field;)
        throng_client_move(client, walking_stride((float)throng_value_number(step, "x"),
                                                  (float)throng_value_number(step, "y"),
                                                  (float)throng_client_tick_seconds(client)));
}

void play(const stand_player *player, intent wanted)
{
    while (throng_client_step_is_due(player->client))
        assert_true(send_steer(player, wanted));
    take_steps(player);
}

throng_vec3 predicted(const stand_player *player)
{
    return throng_value_vector(throng_client_predicted(player->client), "position");
}

throng_vec3 drawn(const stand_player *viewer, const stand_player *other)
{
    double tick = throng_client_draw_tick(viewer->client);
    return throng_client_pose(viewer->client, avatar_of(other), tick).position;
}

int main(void)
{
    return run_prediction_tests() + run_rewind_tests();
}

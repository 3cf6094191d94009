#include "trial.h"

trial_record trial;
static loaded_game *game;

static const void *load(throng_loader *loader)
{
    double *gravity = throng_loader_allocate(loader, sizeof *gravity);
    *gravity = throng_loader_setting(loader, "gravity", 0);
    return gravity;
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    trial.world_starts += !area;
    if (!area || strcmp(area, "cave") != 0)
        return;
    trial.instance_starts++;
    trial.cave_rock = trial_rock_spawn(world, (throng_place){{52, 50, 0}, instance})->id;
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    trial.joins++;
    trial_player_set_name(trial_player_edit(world, avatar), name);
}

static void leave(throng_world *world, throng_id avatar)
{
    trial.leaves += trial_player_edit(world, avatar) != NULL;
}

static void input(throng_world *world, const throng_event *event)
{
    (void)world;
    trial.order = trial_order_read(event);
}

static void record(throng_world *world, const throng_event *event, bool returned)
{
    g_assert(trial.event_count < COUNT_OF(trial.events));
    uint32_t number = event->type == TRIAL_NOTE ? trial_note_read(event).number : 0;
    trial.events[trial.event_count++] =
        (heard_event){event->type, number, event->to, event->from, throng_tick(world), returned};
}

static void event(throng_world *world, const throng_event *event)
{
    record(world, event, false);
    if (event->type == TRIAL_PARCEL)
        trial_chest_set_all(trial_chest_edit(world, event->to), trial_parcel_read(event).all);
}

static void returned(throng_world *world, const throng_event *event)
{
    record(world, event, true);
}

static void tick(throng_world *world)
{
    TRIAL_EACH_PLAYER (world, player)
        trial.unjoined_ticks += !*trial_player_name(player);
}

static void keep_line(uint32_t shard, uint64_t at_tick, const char *line)
{
    (void)shard;
    (void)at_tick;
    trial.line_count++;
    g_strlcpy(trial.line, line, sizeof trial.line);
}

void trial_start_with(stand_options options)
{
    static const throng_game callbacks = {
        sizeof callbacks, 0, load, start, join, leave, input, event, returned, tick};
    trial_tear_down(NULL);
    game = game_load_with(SOURCE_DIR "/tests/cluster/shard/world", NULL, &callbacks, NULL);
    assert_non_null(game);
    options.zones = 2;
    options.nodes = 2;
    options.log = keep_line;
    trial.stand = debugger_start(game, options);
}

void trial_start(uint64_t seed)
{
    trial_start_with((stand_options){.seed = seed});
}

int trial_set_up(void **state)
{
    (void)state;
    trial_start(1);
    return 0;
}

int trial_tear_down(void **state)
{
    (void)state;
    debugger_stop();
    game_free(g_steal_pointer(&game));
    trial = (trial_record){0};
    return 0;
}

void teleport(throng_id entity, throng_place place)
{
    assert_true(throng_teleport(on_owner(entity), entity, place));
    run_ticks(SETTLE_TICKS);
}

stand_player *join_at(const char *account, float x, float y)
{
    stand_player *player = join_as(account);
    teleport(avatar_of(player), at(x, y));
    return player;
}

throng_id make_badge(void)
{
    return trial_badge_spawn(on_shard(HOME_SHARD))->id;
}

uint32_t next_note(const stand_player *player)
{
    return (uint32_t)throng_value_number(throng_client_next_event(player->client), "number");
}

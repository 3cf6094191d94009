#include "parade.h"

#include "base/random.h"
#include "parade_schema.h"

parade_controls parade;

enum { SPIES = 40 };
static throng_id spies[SPIES];

static throng_id spawn_between(throng_world *world, float least, float most)
{
    float x = throng_random(world, least, most);
    float y = throng_random(world, least, most);
    parade_marcher *marcher = parade_marcher_spawn(world, (throng_place){{x, y, 0}});
    parade_marcher_set_facing(marcher, throng_random(world, 0, 6));
    return marcher->id;
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    for (int count = 0; count < MARCHERS - PARTY_MEMBERS - 1; count++)
        spawn_between(world, 20, 80);
    parade.target = spawn_between(world, 75, 80);
    throng_id party = parade_party_spawn(world)->id;
    throng_set_name(world, party, "party");
    for (int member = 0; member < PARTY_MEMBERS; member++) {
        parade.party[member] = spawn_between(world, 75, 80);
        throng_group_add(world, party, parade.party[member]);
    }
    for (int spy = 0; spy < SPIES; spy++) {
        spies[spy] = spawn_between(world, 20, 80);
        throng_set_seen_by(world, spies[spy], spies[spy]);
    }
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    throng_teleport(world, avatar, (throng_place){{30, 30, 0}});
    const throng_id important[] = {parade.target, throng_find_name(world, "party"), spies[0]};
    throng_set_important(world, avatar, important, COUNT_OF(important));
}

static bool is_spy(const parade_marcher *marcher)
{
    return marcher->id >= spies[0] && marcher->id <= spies[SPIES - 1];
}

/* In a wobbly circle. */
static void march(throng_world *world, parade_marcher *marcher)
{
    float facing = parade_marcher_facing(marcher) + throng_random(world, -0.1F, 0.3F);
    parade_marcher_set_facing(marcher, facing);
    throng_move(world, marcher->id, throng_vec3_polar(facing, parade_stride));
    if (throng_random_below(world, 200) == 0)
        parade_marcher_set_health(marcher, parade_marcher_health(marcher) + 1);
}

/* Draws nothing from the world's own random numbers, so that all else stays the same. */
static void change_secrets(const throng_world *world, parade_marcher *marcher)
{
    rng random = random_stream(parade.secret_seed, marcher->id + throng_tick(world));
    if (random_chance(&random, 0.05) && !throng_account(world, marcher->id))
        parade_marcher_set_secret(marcher, (uint32_t)random_next(&random));
    if (is_spy(marcher))
        parade_marcher_set_position(marcher, (throng_vec3){random_between(&random, 25, 35), 30, 0});
}

static void paint_banners(throng_world *world)
{
    uint8_t pattern[1500];
    memset(pattern, parade.colour, sizeof pattern);
    int count = 0;
    PARADE_EACH_BANNER(world, banner)
    {
        parade_banner_set_pattern(banner, (throng_bytes){pattern, sizeof pattern});
        count++;
    }
    for (; count < BANNERS; count++)
        parade_banner_spawn(world, (throng_place){{70, 70, 0}});
}

static void tick(throng_world *world)
{
    if (parade.colour && parade_marcher_edit(world, parade.target))
        paint_banners(world);
    PARADE_EACH_MARCHER(world, marcher)
    {
        if (!parade.halted && !is_spy(marcher))
            march(world, marcher);
        change_secrets(world, marcher);
        if (parade.shouting)
            throng_tell_nearby(world, marcher->id, 150,
                               parade_shout(.at = parade_marcher_position(marcher)));
        if (parade.shouting && marcher->id == parade.target)
            throng_tell_nearby(world, marcher->id, 150, parade_horn());
    }
}

loaded_game *parade_load(void)
{
    parade = (parade_controls){0};
    const throng_game callbacks = {.start = start, .join = join, .tick = tick};
    throng_error error;
    loaded_game *game =
        game_load_with(SOURCE_DIR "/tests/cluster/mirror/parade", "", &callbacks, &error);
    if (!game)
        g_error("%s", error.message);
    return game;
}

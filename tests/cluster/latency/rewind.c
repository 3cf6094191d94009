/* Queries that look at the past. */
#include "duel.h"

enum { SHOTS = 40, STEPS_A_SHOT = 9 };

/* Ada aims straight at Bob as she sees him, while he runs to and fro. Returns how many hit. */
static uint32_t shoot_at_runner(const char *settings, link_faults link, bool over_the_border)
{
    duel_start(settings, 1, link);
    for (uint32_t index = 0; index < duel.stand->processes.count; index++)
        duel.stand->processes.items[index]->log_delay_us = 10000;
    for (int tick = 0; tick < SHOTS * STEPS_A_SHOT + 30; tick++) {
        float way = tick / 50 % 2 ? -1 : 1;
        play(duel.bob, (intent){.x = over_the_border ? -0.6F * way : 0, .y = way});
        float aim = throng_vec3_bearing(predicted(duel.ada), drawn(duel.ada, duel.bob));
        play(duel.ada,
             (intent){.aim = aim, .firing = tick >= 10 && tick < 10 + SHOTS * STEPS_A_SHOT});
        run_ticks(1);
    }
    return duel.hits;
}

TEST(a_shot_at_a_moving_shadow_hits)
{
    assert_int_equal(shoot_at_runner(NULL, BAD_LINK, false), SHOTS);
    assert_in_range(shoot_at_runner("rewind_ms=0", BAD_LINK, false), 0, SHOTS / 4);
}

TEST(a_shot_hits_a_target_that_is_changing_shard)
{
    assert_int_equal(shoot_at_runner(NULL, BAD_LINK, true), SHOTS);
}

TEST(a_link_slower_than_the_bound_misses)
{
    assert_in_range(shoot_at_runner("rewind_ms=100", BAD_LINK, false), 0, SHOTS / 4);
}

/* Sends an input from a clock that is wrong by so much. */
static void claim(double seconds_off)
{
    throng_client *client = duel.ada->client;
    double honest = throng_client_draw_tick(client);
    throng_client_set_time(client, 0);
    throng_client_set_time(client, (honest - throng_client_draw_tick(client)) * 0.04 + seconds_off);
    assert_true(send_steer(duel.ada, (intent){0}));
    run_ticks(3);
}

TEST(a_claim_of_what_was_seen_is_bounded)
{
    duel_start(QUICK_WELCOME, 1, (link_faults){0});
    run_ticks(100);
    claim(-3);
    assert_float_equal(duel.ticks_back, 12.5, 1e-9);
    claim(3);
    assert_in_range(duel.ticks_back, 1, 2);
    double latest = duel.seen_tick;
    claim(-0.3);
    assert_float_equal(duel.seen_tick, latest, 1e-9);

    claim(3);
    latest = duel.seen_tick;
    stand_leave(duel.ada);
    duel.ada->wants_to_play = true;
    run_ticks(4);
    claim(-3);
    assert_true(duel.seen_tick > latest);
}

enum { MONSTERS = 60, TICKS = 60 };

typedef struct herd {
    throng_id ids[MONSTERS];
    throng_vec3 places[TICKS][MONSTERS];
    int teleported[MONSTERS];
    uint64_t first_tick;
} herd;

static throng_place random_place(rng *random)
{
    float x = random_between(random, 215, 235);
    return at(x, random_between(random, 60, 160));
}

/* Some rest, some dash, and some teleport. */
static void stir(throng_world *world, rng *random, herd *all, int tick)
{
    for (int index = 0; index < MONSTERS; index++) {
        if (tick == 0)
            all->ids[index] = realm_monster_spawn(world, random_place(random))->id;
        throng_id id = all->ids[index];
        if (random_chance(random, 0.02)) {
            throng_teleport(world, id, random_place(random));
            all->teleported[index] = tick;
        }
        while (random_chance(random, index % 3 * 0.25))
            throng_move(world, id, (throng_vec3){0, index % 2 ? 1 : -1, 0});
        all->places[tick][index] = throng_where(world, id).position;
    }
}

/* Returns how many the query found. */
static uint32_t check_past(throng_world *world, rng *random, const herd *all, int now)
{
    double asked = now - random_between(random, 0, 20);
    throng_place centre = random_place(random);
    throng_id found[MONSTERS];
    double tick = (double)all->first_tick + asked;
    uint32_t count = throng_query_radius_at(world, tick, centre, 9, REALM_MONSTER, found, MONSTERS);
    uint32_t within = 0;
    for (int index = 0; index < MONSTERS; index++) {
        double when = fmax(fmax(asked, now - 12.5), all->teleported[index]);
        throng_vec3 from = all->places[(int)when][index];
        throng_vec3 step = throng_vec3_sub(all->places[(int)ceil(when)][index], from);
        throng_vec3 was = throng_vec3_add(from, throng_vec3_scale(step, (float)fmod(when, 1)));
        throng_vec3 given = throng_where_at(world, tick, all->ids[index]).position;
        assert_float_equal(throng_vec3_distance(given, was), 0, 1e-3);
        within += throng_vec3_distance(given, centre.position) <= 9;
    }
    assert_int_equal(count, within);
    return count;
}

TEST(queries_agree_with_a_record_of_the_past)
{
    duel_start(NULL, 1, (link_faults){0});
    rng random = random_stream(1, 0);
    herd all = {0};
    uint32_t found = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        throng_world *world = on_zone(100, 100);
        all.first_tick = throng_tick(world) - tick;
        stir(world, &random, &all, tick);
        for (int query = 0; query < 10; query++)
            found += check_past(world, &random, &all, tick);
    }
    assert_true(found > 1000);
}

TEST(a_shadow_has_its_owners_past_however_late_its_frames_come)
{
    duel_start(NULL, 1, (link_faults){0});
    throng_id bob = avatar_of(duel.bob);
    uint32_t shard = shard_of(on_owner(avatar_of(duel.ada)));
    run_ticks(1);
    stand_node_of(duel.stand, shard)->log_delay_us = 60000;
    uint64_t last_tick = 0;
    for (int step = 0; step < 12; step++) {
        throng_world *world = on_owner(bob);
        throng_move(world, bob, (throng_vec3){0, 1, 0});
        last_tick = throng_tick(world);
    }
    run_ticks(4);
    const throng_world *world = on_shard(shard);
    for (int back = 0; back < 6; back++)
        assert_float_equal(throng_where_at(world, (double)(last_tick - back), bob).position.y,
                           104 - back, 1e-3);
}

int run_rewind_tests(void)
{
    const struct CMUnitTest tests[] = {
        DUEL(a_shot_at_a_moving_shadow_hits),
        DUEL(a_shot_hits_a_target_that_is_changing_shard),
        DUEL(a_link_slower_than_the_bound_misses),
        DUEL(a_claim_of_what_was_seen_is_bounded),
        DUEL(queries_agree_with_a_record_of_the_past),
        DUEL(a_shadow_has_its_owners_past_however_late_its_frames_come),
    };
    return cmocka_run_group_tests_name("rewind", tests, NULL, NULL);
}

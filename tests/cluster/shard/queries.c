/* Queries by radius and by ray. */
#include "trial.h"

enum { ROCKS = 200 };

static throng_place random_place(rng *random)
{
    float x = random_between(random, 40, 120);
    float y = random_between(random, 40, 120);
    return (throng_place){{x, y, random_between(random, -10, 10)}};
}

/* Some rocks drift, some jump, and some are replaced. */
static void stir(throng_world *world, rng *random, throng_id *rocks)
{
    for (int count = 0; count < 12; count++) {
        throng_id *rock = &rocks[random_below(random, ROCKS)];
        if (count < 9) {
            throng_move(world, *rock, throng_vec3_polar(random_between(random, 0, 7), 1.5F));
        } else if (count < 11) {
            throng_teleport(world, *rock, random_place(random));
        } else {
            throng_destroy(world, *rock);
            *rock = trial_rock_spawn(world, random_place(random))->id;
        }
    }
}

static float squared_distance(const throng_world *world, throng_id id, throng_place from)
{
    throng_vec3 offset = throng_vec3_sub(throng_where(world, id).position, from.position);
    return throng_vec3_dot(offset, offset);
}

static uint32_t check_radius(throng_world *world, rng *random, const throng_id *rocks)
{
    throng_place centre = random_place(random);
    float radius = random_between(random, 0, 40);
    uint32_t capacity = random_below(random, 40);
    throng_id found[40];
    uint32_t count = throng_query_radius(world, centre, radius, TRIAL_ROCK, found, capacity);
    uint32_t within = 0;
    for (int index = 0; index < ROCKS; index++)
        within += squared_distance(world, rocks[index], centre) <= radius * radius;
    assert_int_equal(count, MIN(within, capacity));
    for (uint32_t rank = 0; rank < count; rank++) {
        float own = squared_distance(world, found[rank], centre);
        uint32_t nearer = 0;
        for (int index = 0; index < ROCKS; index++) {
            float other = squared_distance(world, rocks[index], centre);
            nearer += other < own || (other == own && rocks[index] < found[rank]);
        }
        assert_int_equal(nearer, rank);
    }
    return count;
}

/* How near the segment comes to a rock's centre. */
static float clearance(const throng_world *world, throng_id rock, throng_vec3 from, throng_vec3 to)
{
    throng_vec3 step = throng_vec3_sub(to, from);
    throng_vec3 offset = throng_vec3_sub(throng_where(world, rock).position, from);
    float along = throng_vec3_dot(offset, step) / fmaxf(throng_vec3_dot(step, step), 1e-9F);
    return throng_vec3_distance(offset, throng_vec3_scale(step, CLAMP(along, 0, 1)));
}

static bool check_ray(throng_world *world, rng *random, const throng_id *rocks)
{
    throng_place from = random_place(random);
    throng_vec3 to = random_place(random).position;
    throng_hit hit = throng_query_ray(world, from, to, 0);
    bool began_inside = throng_vec3_distance(hit.point, from.position) == 0;
    for (int index = 0; !began_inside && index < ROCKS; index++)
        assert_true(clearance(world, rocks[index], from.position, hit.point) > 0.999F);
    if (hit.hit)
        assert_true(squared_distance(world, hit.entity, (throng_place){hit.point}) < 1.002F);
    else
        assert_true(throng_vec3_distance(hit.point, to) < 0.001F);
    return hit.hit;
}

TEST(queries_agree_with_brute_force_while_things_move)
{
    rng random = random_stream(1, 0);
    throng_id rocks[ROCKS];
    throng_world *world = on_zone(50, 50);
    for (int index = 0; index < ROCKS; index++)
        rocks[index] = trial_rock_spawn(world, random_place(&random))->id;
    uint32_t found = 0;
    uint32_t hits = 0;
    for (int round = 0; round < 400; round++) {
        world = round % 5 ? world : on_zone(50, 50);
        stir(world, &random, rocks);
        found += check_radius(world, &random, rocks);
        hits += check_ray(world, &random, rocks);
    }
    assert_true(found > 2000);
    assert_in_range(hits, 40, 360);
}

TEST(a_query_keeps_to_its_type_and_instance)
{
    throng_world *world = on_zone(50, 50);
    throng_id rock = trial_rock_spawn(world, at(2, 0))->id;
    throng_id beacon = trial_beacon_spawn(world, at(1, 0))->id;
    trial_rock_spawn(world, (throng_place){.instance = 99});
    trial_badge_spawn(world);
    throng_set_seen_by(world, rock, rock);
    throng_id found[4];
    assert_int_equal(throng_query_radius(world, at(0, 0), INFINITY, THRONG_ANY_TYPE, found, 4), 2);
    assert_true(found[0] == beacon && found[1] == rock);
    assert_int_equal(throng_query_radius(world, at(0, 0), 5, TRIAL_BADGE, found, 4), 0);
    assert_int_equal(throng_query_radius(world, at(0, 0), -1.5F, TRIAL_BEACON, found, 4), 0);
    assert_int_equal(throng_query_radius(world, at(NAN, 0), 5, TRIAL_ROCK, found, 4), 0);
}

TEST(a_ray_stops_at_a_wall_and_passes_whom_it_ignores)
{
    throng_world *world = on_zone(50, 50);
    throng_id shooter = trial_rock_spawn(world, at(10, 290))->id;
    trial_beacon_spawn(world, at(15, 290));
    trial_rock_spawn(world, at(30, 290));
    throng_hit hit = throng_query_ray(world, at(10, 290), at(50, 290).position, shooter);
    assert_true(hit.hit && hit.entity == 0 && hit.point.x == 20);
    assert_int_equal(throng_query_ray(world, at(10, 290), at(50, 290).position, 0).entity, shooter);
}

TEST(a_long_ray_is_as_precise_as_a_short_one)
{
    throng_world *world = on_zone(50, 50);
    throng_id rock = trial_rock_spawn(world, at(50, 50))->id;
    for (int distance = 100; distance < 5000; distance += 137) {
        throng_hit graze =
            throng_query_ray(world, at(50.99F, -distance), at(50.99F, 99).position, 0);
        throng_hit miss =
            throng_query_ray(world, at(51.01F, -distance), at(51.01F, 99).position, 0);
        assert_int_equal(graze.entity, rock);
        assert_false(miss.hit);
    }
}

int run_query_tests(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(queries_agree_with_brute_force_while_things_move),
        TRIAL(a_query_keeps_to_its_type_and_instance),
        TRIAL(a_ray_stops_at_a_wall_and_passes_whom_it_ignores),
        TRIAL(a_long_ray_is_as_precise_as_a_short_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

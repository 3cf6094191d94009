/* The overlay's parts, each alone. */
#include "overlay/delaunay.h"
#include "overlay/donut.h"
#include "overlay/qhull.h"
#include "overlay/sim/population.h"
#include "test.h"

TEST(rings_match_qhull_and_run_anticlockwise)
{
    enum { COUNT = 60 };
    for (uint64_t seed = 0; seed < 20; seed++) {
        rng random = random_stream(seed, 0);
        site sites[COUNT];
        for (int index = 0; index < COUNT; index++) {
            sites[index].x = (int32_t)random_below(&random, SITE_SPAN);
            sites[index].y = (int32_t)random_below(&random, SITE_SPAN);
        }
        bool *joined = qhull_neighbours(sites, COUNT);
        for (int centre = 0; centre < COUNT; centre++) {
            uint32_t ring[COUNT];
            uint32_t size = delaunay_ring(sites[centre], sites, COUNT, ring);
            bool found[COUNT] = {0};
            for (uint32_t place = 0; place < size; place++)
                found[ring[place]] = true;
            assert_memory_equal(found, joined + centre * COUNT, COUNT);
            for (uint32_t place = 1; place < size; place++)
                assert_true(site_side(sites[centre], sites[ring[place - 1]], sites[ring[place]]) >
                            0);
        }
        free(joined);
    }
}

TEST(on_a_line_the_neighbours_are_the_nearest_on_each_side)
{
    site line[] = {{0, 0}, {90, 90}, {30, 30}, {50, 50}, {60, 60}, {60, 60}};
    uint32_t ring[6];
    assert_int_equal(delaunay_ring((site){50, 50}, line, 6, ring), 2);
    assert_int_equal(line[ring[0]].x, 60);
    assert_int_equal(line[ring[1]].x, 30);
    assert_int_equal(delaunay_ring((site){0, 0}, line, 6, ring), 1);
}

TEST(a_square_as_large_as_the_world_has_no_diagonal)
{
    enum { FAR = SITE_SPAN - 1 };
    site corners[] = {{0, 0}, {FAR, FAR}, {FAR, 0}, {0, FAR}};
    uint32_t ring[4];
    for (int corner = 0; corner < 4; corner++)
        assert_int_equal(delaunay_ring(corners[corner], corners, 4, ring), 2);
}

static motion_state state_after_steps(double metres_per_second, double turn_per_step)
{
    enum { METRE = 100000 };
    site place = {SITE_SPAN / 2, SITE_SPAN / 2};
    motion watched;
    motion_reset(&watched, place, 0);
    for (int step = 1; step <= 12; step++) {
        place.x += (int32_t)(cos(step * turn_per_step) * metres_per_second * METRE / 4);
        place.y += (int32_t)(sin(step * turn_per_step) * metres_per_second * METRE / 4);
        motion_observe(&watched, place, 32 * METRE, step * 250);
    }
    return watched.state;
}

TEST(only_fast_and_straight_movement_is_travel)
{
    assert_int_equal(state_after_steps(0, 0), MOTION_HALTED);
    assert_int_equal(state_after_steps(1.5, 0), MOTION_EXPLORING);
    assert_int_equal(state_after_steps(16, 1.5), MOTION_EXPLORING);
    assert_int_equal(state_after_steps(16, 0), MOTION_TRAVELLING);
}

/* Readings from all over a world whose western half is a hundred times as crowded. */
static density_map lopsided_map(void)
{
    density_map map = {0};
    rng random = {1};
    for (uint32_t second = 1; second <= 400; second++) {
        for (int each = 0; each < 5; each++) {
            point drawn = crowd_draw(&(crowd){0}, &random);
            site place = site_at(drawn.x * SITE_SPAN, drawn.y * SITE_SPAN);
            density_map_add(&map, (reading){place, drawn.x < 0.5 ? 10000 : 100, second});
        }
        density_map_tidy(&map, second);
    }
    return map;
}

TEST(the_map_counts_the_crowd_and_the_hops_through_it)
{
    density_map map = lopsided_map();
    assert_in_range((int)map.population, 4800, 5300);
    site middle = {SITE_SPAN / 2, SITE_SPAN / 3};
    double west = donut_estimate_hops(&map, 1, middle, (site){0, middle.y});
    double east = donut_estimate_hops(&map, 1, middle, (site){SITE_SPAN - 1, middle.y});
    assert_in_range((int)west, 38, 45);
    assert_in_range((int)round(west / east), 9, 11);
    density_map_free(&map);
}

TEST(the_map_prefers_new_readings_and_forgets_old_ones)
{
    density_map map = {0};
    site place = {5, 5};
    density_map_add(&map, (reading){place, 8, 100});
    density_map_add(&map, (reading){place, 2, 99});
    assert_int_equal((int)density_map_at(&map, place), 8);
    density_map_add(&map, (reading){place, 2, 300});
    assert_int_equal((int)density_map_at(&map, place), 2);
    density_map_tidy(&map, 1000);
    assert_null(density_map_pick(&map, &(rng){1}));
    density_map_free(&map);
}

TEST(a_message_may_be_overtaken_but_is_never_taken_twice)
{
    recent_set set = {0};
    for (uint32_t serial = 1000; serial > 0; serial--)
        assert_true(recent_add(&set, 1 + serial % 50, serial, RECENT_MS - 1));
    for (uint64_t now_ms = RECENT_MS; now_ms < 10 * RECENT_MS; now_ms += RECENT_MS) {
        for (uint32_t serial = 1; serial <= 1000; serial++)
            assert_false(recent_add(&set, 1 + serial % 50, serial, now_ms));
    }
    assert_true(recent_add(&set, 1, 1002, 10 * RECENT_MS));
    assert_true(recent_add(&set, 1, 1001, 11 * RECENT_MS));
    assert_true(recent_add(&set, 51, 1, 11 * RECENT_MS));
    recent_free(&set);
}

/* Peers in a crowd have many more links, so a plain random walk would favour them. */
TEST(oscars_walks_sample_peers_evenly)
{
    enum { PEERS = 200, WALKS = 20000 };
    scenario plan = {.seed = 1, .peers = PEERS, .strategy = STRATEGY_RANDOM, .view = 32};
    crowd_make_hot_spots(&plan.crowd, 1);
    latency_make_plane(&plan.latency, 1);
    population *world = memory_new(1, sizeof *world);
    population_open(world, &plan);
    for (int step = 0; step < 100; step++) {
        population_step(world);
        swarm_run(&world->swarm, POPULATION_STEP_MS);
    }
    oscar walker = {&world->swarm};
    graph_refresh(&walker.links, &world->swarm, true);
    int visits[PEERS] = {0};
    rng random = {1};
    for (int walk = 0; walk < WALKS; walk++)
        visits[oscar_walk(&walker, 0, (point){0}, INFINITY, &random)]++;
    for (int index = 0; index < PEERS; index++)
        assert_in_range(visits[index], 60, 140);
    oscar_free(&walker);
    population_close(world);
    free(world);
    scenario_free(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rings_match_qhull_and_run_anticlockwise),
        cmocka_unit_test(on_a_line_the_neighbours_are_the_nearest_on_each_side),
        cmocka_unit_test(a_square_as_large_as_the_world_has_no_diagonal),
        cmocka_unit_test(only_fast_and_straight_movement_is_travel),
        cmocka_unit_test(the_map_counts_the_crowd_and_the_hops_through_it),
        cmocka_unit_test(the_map_prefers_new_readings_and_forgets_old_ones),
        cmocka_unit_test(a_message_may_be_overtaken_but_is_never_taken_twice),
        cmocka_unit_test(oscars_walks_sample_peers_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Repair at full size, judged by qhull. */
#include "overlay/scene.h"
#include "overlay/sim/population.h"
#include "test.h"

TEST(survivors_match_qhull_ten_seconds_after_a_crash)
{
    scenario plan = {.seed = 1,
                     .peers = 2500,
                     .strategy = STRATEGY_DONUT,
                     .prefetch = true,
                     .view = 32,
                     .churn = churn_of_mean(1800),
                     .mobility = MOBILITY_THREE_STATE};
    crowd_make_hot_spots(&plan.crowd, plan.seed);
    latency_make_plane(&plan.latency, plan.seed);
    population *world = memory_new(1, sizeof *world);
    population_open(world, &plan);
    while (world->swarm.now_ms < 25000) {
        population_step(world);
        swarm_run(&world->swarm, POPULATION_STEP_MS);
    }
    population_crash(world, 0.3);
    assert_true(count_wrong_rings(&world->swarm) > 1400);
    swarm_run(&world->swarm, 10000);
    assert_int_equal(count_wrong_rings(&world->swarm), 0);
    population_close(world);
    free(world);
    scenario_free(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(survivors_match_qhull_ten_seconds_after_a_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

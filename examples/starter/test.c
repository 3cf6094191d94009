/* `throng test` runs this: the whole world in one thread, on virtual time. */
#include "schema.h"

#include <throng/test.h>

static void step_on_a_coin(throng_world *world, throng_id player, void *place)
{
    throng_teleport(world, player, (throng_place){.position = *(throng_vec3 *)place});
}

static uint32_t score_of(const throng_test *test, throng_id player)
{
    return starter_player_score(throng_test_entity(test, STARTER_PLAYER, player));
}

static void a_player_runs(throng_test *test)
{
    throng_id ada = throng_test_join(test, "ada");
    float before = starter_player_position(throng_test_entity(test, STARTER_PLAYER, ada)).x;

    THRONG_TEST_SEND(test, "ada", starter_steer(.x = 1));
    throng_test_advance(test, 0.5);

    float after = starter_player_position(throng_test_entity(test, STARTER_PLAYER, ada)).x;
    THRONG_TEST_CHECK(test, after > before);
}

static void a_coin_scores_and_the_score_lasts(throng_test *test)
{
    throng_id bo = throng_test_join(test, "bo");
    throng_test_advance(test, 1);
    uint32_t before = score_of(test, bo);
    throng_vec3 coin = starter_coin_position(throng_test_entity_at(test, STARTER_COIN, 0));

    throng_test_call(test, bo, step_on_a_coin, &coin);
    throng_test_advance(test, 1);

    uint32_t score = score_of(test, bo);
    THRONG_TEST_CHECK(test, score > before);
    throng_value seen = throng_client_entity(throng_test_client(test, "bo"), bo);
    THRONG_TEST_CHECK(test, throng_value_number(seen, "score") == score);

    throng_test_kill_node(test, throng_test_shard(test, bo));
    throng_test_advance(test, 60);
    throng_test_save(test);
    throng_test_restart(test);
    THRONG_TEST_CHECK(test, score_of(test, bo) == score);
}

int main(void)
{
    for (uint32_t shards = 1; shards <= 4; shards *= 2) {
        const throng_test_options options = {.size = sizeof options, .shards = shards};
        throng_test *test = throng_test_create(".", &options);
        a_player_runs(test);
        a_coin_scores_and_the_score_lasts(test);
        throng_test_destroy(test);
    }
}

/* throng/test.h, linked as a studio links it. */
#include "test.h"

#include "schema.h"

#include <throng/test.h>

#include <stdio.h>

#define MINT BUILD_DIR "/worlds/mint"

static jmp_buf on_failure;
static char failure[1200];

static void note_failure(const char *message)
{
    snprintf(failure, sizeof failure, "%s", message);
    longjmp(on_failure, 1);
}

#define assert_fails(call, complaint)                                                              \
    do {                                                                                           \
        *failure = 0;                                                                              \
        if (!setjmp(on_failure))                                                                   \
            (call);                                                                                \
        assert_contains(failure, complaint);                                                       \
    } while (0)

static throng_test *open_mint(uint32_t shards, const char *settings)
{
    return throng_test_create(
        MINT, &(throng_test_options){sizeof(throng_test_options), shards, .settings = settings});
}

static const mint_client *client_of(const throng_test *test, throng_id id)
{
    return throng_test_entity(test, MINT_CLIENT, id);
}

static void teleport(throng_world *world, throng_id entity, void *position)
{
    throng_teleport(world, entity, (throng_place){.position = *(throng_vec3 *)position});
}

static throng_id join_at(throng_test *test, const char *account, float x, float y)
{
    throng_id id = throng_test_join(test, account);
    throng_test_call(test, id, teleport, &(throng_vec3){x, y, 0});
    throng_test_advance(test, 0.5);
    return id;
}

TEST(a_payment_crosses_shards_while_a_node_dies)
{
    throng_test *test = open_mint(4, NULL);
    throng_id ada = join_at(test, "ada", 10, 10);
    throng_id bob = join_at(test, "bob", 90, 90);
    assert_int_not_equal(throng_test_shard(test, ada), throng_test_shard(test, bob));

    assert_true(throng_test_kill_node(test, throng_test_shard(test, bob)));
    assert_false(throng_test_kill_node(test, throng_test_shard(test, bob)));
    THRONG_TEST_SEND(test, "ada", mint_pay(.to = bob, .gold = 200));
    throng_test_advance(test, 0.4);
    assert_int_equal(throng_test_count(test, MINT_PAYMENT), 1);
    assert_int_equal(throng_test_event_at(test, MINT_PAYMENT, 0)->to, bob);
    assert_int_equal(mint_client_gold(client_of(test, bob)), 100);

    throng_test_advance(test, 3);
    assert_null(throng_test_event_at(test, MINT_PAYMENT, 0));
    assert_int_equal(mint_client_gold(client_of(test, bob)), 109);
    throng_test_destroy(test);
}

TEST(a_player_sees_only_their_view_even_after_a_long_wait)
{
    throng_test *test = open_mint(1, NULL);
    throng_id ada = join_at(test, "ada", 10, 10);
    throng_id bob = join_at(test, "bob", 20, 10);
    throng_id cy = join_at(test, "cy", 90, 90);
    uint64_t began = throng_test_tick(test);
    THRONG_TEST_SEND(test, "ada", mint_shout(.text = "hello"));
    THRONG_TEST_SEND(test, "ada", mint_walk(.x = -0.5F));
    throng_test_advance(test, 60);

    assert_int_equal(throng_test_tick(test) - began, 60 * 25);
    throng_client *client = throng_test_client(test, "ada");
    assert_in_range(throng_test_tick(test) - throng_client_tick(client), 0, 1);
    assert_true(throng_value_number(throng_client_entity(client, ada), "position.x") == 9.5);
    assert_true(throng_value_number(throng_client_entity(client, ada), "gold") == 100);
    assert_non_null(throng_client_entity(client, bob).field);
    assert_true(throng_value_number(throng_client_entity(client, bob), "gold") == 0);
    assert_null(throng_client_entity(client, cy).field);
    assert_string_equal(throng_value_text(throng_client_next_event(client), "text"), "hello");
    throng_test_destroy(test);
}

TEST(an_input_just_before_leaving_is_applied)
{
    throng_test *test = open_mint(1, NULL);
    throng_id ada = join_at(test, "ada", 10, 10);
    THRONG_TEST_SEND(test, "ada", mint_walk(.x = -0.5F));
    throng_test_leave(test, "ada");
    throng_test_advance(test, 0.5);
    assert_true(mint_client_position(client_of(test, ada)).x == 9.5F);
    throng_test_destroy(test);
}

TEST(an_avatar_that_is_away_is_read_and_gets_what_waited)
{
    throng_test *test = open_mint(2, NULL);
    throng_id ada = throng_test_join(test, "ada");
    throng_test_leave(test, "ada");
    throng_test_advance(test, 3);
    throng_test_deliver(test, "ada", mint_gift(.gold = 5));
    throng_test_save(test);
    assert_int_equal(throng_test_shard(test, ada), 0);
    assert_int_equal(mint_client_gold(client_of(test, ada)), 100);
    assert_int_equal(throng_test_count(test, MINT_GIFT), 1);

    throng_test_ban(test, "ada");
    assert_int_equal(throng_test_join(test, "ada"), 0);
    throng_test_unban(test, "ada");
    assert_int_equal(throng_test_join(test, "ada"), ada);
    throng_test_deliver_to(test, ada, mint_gift(.gold = 1));
    throng_test_advance(test, 1);
    assert_int_equal(mint_client_gold(client_of(test, ada)), 106);

    assert_true(throng_test_kick(test, "ada"));
    throng_test_advance(test, 0.5);
    assert_int_equal(throng_client_state(throng_test_client(test, "ada")), THRONG_CLIENT_REFUSED);
    assert_false(throng_test_kick(test, "ada"));
    throng_test_destroy(test);
}

TEST(a_restart_goes_back_to_the_last_save)
{
    throng_test *test = open_mint(2, "save_seconds=600");
    throng_id ada = throng_test_join(test, "ada");
    THRONG_TEST_SEND(test, "ada", mint_put_by(.gold = 7));
    throng_test_advance(test, 0.5);
    throng_test_save(test);
    THRONG_TEST_SEND(test, "ada", mint_shout(.text = "unsaved"));
    throng_test_advance(test, 5);
    assert_int_equal(mint_client_shouts(client_of(test, ada)), 1);

    throng_test_restart(test);
    assert_int_equal(throng_client_avatar(throng_test_client(test, "ada")), ada);
    assert_int_equal(mint_client_shouts(client_of(test, ada)), 0);
    assert_int_equal(mint_client_gold(client_of(test, ada)), 93);
    throng_test_advance(test, 3);
    assert_int_equal(mint_client_gold(client_of(test, ada)), 100);
    throng_test_destroy(test);
}

TEST(an_input_keeps_to_its_own_rate_and_none_is_lost)
{
    throng_test *test = open_mint(1, NULL);
    throng_id ada = throng_test_join(test, "ada");
    throng_id bob = throng_test_join(test, "bob");
    throng_test_advance(test, 5);
    for (int count = 0; count < 10; count++) {
        THRONG_TEST_SEND(test, "ada", mint_shout(.text = "flood"));
        THRONG_TEST_SEND(test, "bob", mint_pay(.to = ada, .gold = 1));
    }
    THRONG_TEST_SEND(test, "bob", mint_shout(.text = "once"));
    throng_test_advance(test, 0.4);
    assert_int_equal(mint_client_shouts(client_of(test, ada)), 2);
    assert_int_equal(mint_client_shouts(client_of(test, bob)), 1);
    assert_int_equal(mint_client_gold(client_of(test, bob)), 90);
    throng_test_advance(test, 2);
    assert_int_equal(mint_client_shouts(client_of(test, ada)), 6);
    throng_test_advance(test, 2);
    assert_int_equal(mint_client_shouts(client_of(test, ada)), 10);
    throng_test_destroy(test);
}

TEST(mistakes_fail_the_test_and_name_their_cause)
{
    throng_test_options options = {sizeof options, .settings = "bug=1", .fail = note_failure};
    assert_fails(throng_test_create(MINT "/nowhere", &options), "nowhere/world.yaml");
    throng_test *test = throng_test_create(MINT, &options);
    assert_fails(THRONG_TEST_SEND(test, "ada", mint_walk(.x = 1)), "'ada' has not joined");
    assert_fails(throng_test_entity_at(test, MINT_GIFT, 0), "gift is an event, and not an entity");
    assert_fails(throng_test_deliver_to(test, 99, mint_gift(.gold = 1)), "no such entity");
    assert_fails(throng_test_kill_node(test, 0), "there is no shard 0");
    assert_fails(throng_test_call(test, 99, teleport, NULL), "waited 30 seconds");
    assert_fails(throng_test_advance(test, -1), "cannot advance by -1");
    assert_fails(THRONG_TEST_CHECK(test, throng_test_tick(test) == 0), "expected throng_test_tick");

    throng_test_join(test, "ada");
    THRONG_TEST_SEND(test, "ada", mint_pay(.to = 99, .gold = 3));
    assert_fails(throng_test_advance(test, 5), "invariant is broken: 3 gold is missing");
    throng_test_destroy(test);
}

static void read_date(throng_world *world, __attribute__((unused)) throng_id entity, void *date)
{
    *(double *)date = throng_unix_time(world);
}

TEST(the_date_can_be_set_and_goes_on_across_a_power_cut)
{
    throng_test *test = open_mint(1, "save_seconds=3600");
    double date;
    throng_test_set_date(test, 2e9);
    throng_test_advance(test, 10);
    throng_test_restart(test);
    throng_test_call(test, 0, read_date, &date);
    assert_in_range(date, 2e9 + 10, 2e9 + 12);
    throng_test_destroy(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payment_crosses_shards_while_a_node_dies),
        cmocka_unit_test(a_player_sees_only_their_view_even_after_a_long_wait),
        cmocka_unit_test(an_input_just_before_leaving_is_applied),
        cmocka_unit_test(an_avatar_that_is_away_is_read_and_gets_what_waited),
        cmocka_unit_test(a_restart_goes_back_to_the_last_save),
        cmocka_unit_test(an_input_keeps_to_its_own_rate_and_none_is_lost),
        cmocka_unit_test(the_date_can_be_set_and_goes_on_across_a_power_cut),
        cmocka_unit_test(mistakes_fail_the_test_and_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

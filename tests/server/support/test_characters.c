/* Characters and erasure on virtual time, with a crash at each moment in turn. */
#include "test.h"

#include "schema.h"

#include <throng/test.h>

static throng_test *open_inn(void)
{
    const char *settings = "accounts={characters: 2, unique_names: true}\ndirectory_shards=2";
    return throng_test_create(
        BUILD_DIR "/worlds/inn",
        &(throng_test_options){sizeof(throng_test_options), .settings = settings});
}

static const inn_lodger *lodger(const throng_test *test, throng_id id)
{
    const inn_lodger *found = throng_test_entity(test, INN_LODGER, id);
    assert_non_null(found);
    return found;
}

TEST(each_character_keeps_its_own_avatar_and_the_account_its_grants)
{
    throng_test *test = open_inn();
    throng_test_grant(test, "ada", "tester\nmoderator", "passport");
    throng_id first = throng_test_join_as(test, "ada", "Ada");
    throng_test_deliver(test, "ada", inn_gift(.gold = 5));
    throng_test_advance(test, 0.3);
    throng_id second = throng_test_join_as(test, "ada", "Bo");
    assert_int_equal(throng_test_join_as(test, "ada", "Cy"), 0);
    assert_int_equal(throng_test_join_as(test, "eve", "ADA"), 0);
    assert_true(second && !throng_test_shard(test, first));
    assert_true(inn_lodger_is_moderator(lodger(test, second)));
    assert_false(inn_lodger_has_pass(lodger(test, second)));

    throng_test_save(test);
    throng_test_restart(test);
    assert_int_equal(throng_test_join_as(test, "ada", "Ada"), first);
    assert_int_equal(inn_lodger_gold(lodger(test, first)), 5);
    assert_int_equal(inn_lodger_gold(lodger(test, second)), 0);
    assert_string_equal(inn_lodger_name(lodger(test, second)), "Bo");
    throng_test_destroy(test);
}

TEST(an_erasure_finishes_and_is_told_once_whenever_the_world_crashes)
{
    for (uint32_t ticks = 0; ticks < 24; ticks += 3) {
        throng_test *test = open_inn();
        throng_test_join_as(test, "ada", "Ada");
        throng_test_join_as(test, "ada", "Bo");
        throng_test_save(test);
        throng_test_erase(test, "ada");
        throng_test_advance_ticks(test, ticks);
        throng_test_restart(test);
        throng_test_advance(test, 2);
        const inn_register *told = throng_test_entity_at(test, INN_REGISTER, 0);
        assert_int_equal(inn_register_characters(told), 2);
        assert_int_equal(inn_register_accounts(told), 1);
        assert_int_equal(throng_test_count(test, INN_LODGER), 0);
        assert_int_equal(throng_test_count(test, INN_TRUNK), 0);
        assert_int_equal(inn_lodger_visits(lodger(test, throng_test_join_as(test, "ada", "Bo"))),
                         1);
        throng_test_destroy(test);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_character_keeps_its_own_avatar_and_the_account_its_grants),
        cmocka_unit_test(an_erasure_finishes_and_is_told_once_whenever_the_world_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

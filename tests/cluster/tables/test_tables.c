/* Tables in a whole world: desks, the porter and saves. */
#include "test.h"

#include "cluster/keeper/accounts.h"
#include "schema.h"
#include "sim/kit.h"

enum {
    BUSY = DEPOT_TABLE_STATUS_BUSY,
    DONE = DEPOT_TABLE_STATUS_DONE,
    MISSING = DEPOT_TABLE_STATUS_MISSING,
    EXISTS = DEPOT_TABLE_STATUS_EXISTS,
};

static throng_test *test;
static throng_id ada;

static void open_depot(const char *settings)
{
    const throng_test_options options = {sizeof options, .shards = 2, .settings = settings};
    test = throng_test_create(BUILD_DIR "/worlds/depot", &options);
    ada = throng_test_join(test, "ada");
}

static const depot_visitor *visitor(void)
{
    return throng_test_entity(test, DEPOT_VISITOR, ada);
}

#define assert_heard(...)                                                                          \
    assert_statuses((uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__})

static void assert_statuses(const uint32_t *statuses, size_t size)
{
    assert_int_equal(depot_visitor_heard_count(visitor()), size / sizeof *statuses);
    for (uint32_t index = 0; index < size / sizeof *statuses; index++)
        assert_int_equal(depot_visitor_heard_at(visitor(), index), statuses[index]);
}

static void insert(throng_world *world, throng_id from, void *crate)
{
    depot_crate_insert(world, from, *(depot_crate *)crate, 0);
}

static void take(throng_world *world, throng_id from, void *crate)
{
    depot_crate_take(world, from, *(depot_crate *)crate, 0);
}

static void run_sql(const char *sql)
{
    store *kept = test->stand->options.kept;
    store_begin(kept, STORE_WRITE);
    store_script(kept, sql);
    assert_true(store_commit(kept, NULL));
}

static void ask_many(throng_world *world, throng_id from, G_GNUC_UNUSED void *unused)
{
    depot_crate_update(world, from, (depot_crate){.shelf = 1, .gold = 1}, 0);
    depot_crate_insert(world, from, (depot_crate){.shelf = 1, .gold = 2}, 0);
    depot_crate_insert(world, from, (depot_crate){.shelf = 1, .gold = 3}, 0);
    depot_crate_put(world, from, (depot_crate){.shelf = 2, .gold = 40}, 0);
    depot_crate_put(world, from, (depot_crate){.shelf = 3, .gold = 5}, 0);
    depot_crate_delete(world, from, (depot_crate){.shelf = 2}, 0);
    depot_crate_get(world, from, (depot_crate){.shelf = 2}, 0);
    depot_crate_find(world, from, (depot_crate_query){.index = DEPOT_CRATE_INDEX_BY_GOLD}, 0);
}

TEST(requests_take_effect_in_order_within_five_ticks_and_a_query_sees_them)
{
    open_depot("traders=0\ndirectory_shards=3");
    throng_test_call(test, ada, ask_many, NULL);
    throng_test_advance_ticks(test, 5);
    assert_heard(MISSING, DONE, EXISTS, DONE, DONE, DONE, MISSING, DONE);
    assert_int_equal(depot_visitor_count(visitor()), 2);
    assert_int_equal(depot_visitor_gold(visitor()), 5);
    throng_test_destroy(test);
}

static void pause_directors(uint64_t for_us)
{
    for (uint32_t index = 0; index < test->stand->processes.count; index++) {
        stand_process *process = test->stand->processes.items[index];
        if (process->director)
            process->paused_until_us = test->stand->now_us + for_us;
    }
}

TEST(a_silent_store_gives_the_row_back)
{
    open_depot("traders=0");
    pause_directors(7000000);
    throng_test_call(test, ada, insert, &(depot_crate){.shelf = 1, .gold = 9});
    throng_test_advance(test, 4);
    assert_int_equal(depot_visitor_heard_count(visitor()), 0);
    throng_test_advance(test, 5);
    assert_heard(BUSY);
    assert_int_equal(depot_visitor_gold(visitor()), 9);
    assert_null(throng_test_row_at(test, DEPOT_CRATE_ANSWER, 0));
    throng_test_destroy(test);
}

TEST(what_an_avatar_took_as_it_left_waits_for_it_across_a_restart)
{
    open_depot("traders=0\ngrace_seconds=0");
    throng_test_call(test, 0, insert, &(depot_crate){.shelf = 1, .gold = 9});
    throng_test_advance(test, 2);
    pause_directors(2000000);
    throng_test_call(test, ada, take, &(depot_crate){.shelf = 1});
    throng_test_leave(test, "ada");
    throng_test_advance(test, 4);
    assert_int_equal(throng_test_shard(test, ada), 0);
    assert_null(throng_test_row_at(test, DEPOT_CRATE_ANSWER, 0));
    throng_test_save(test);
    throng_test_restart(test);
    throng_test_join(test, "ada");
    throng_test_advance(test, 1);
    assert_heard(DONE);
    assert_int_equal(depot_visitor_gold(visitor()), 9);
    throng_test_destroy(test);
}

/* In rows, and in the answers that carry one. */
static uint32_t gold_in(const throng_event *(*at)(const throng_test *, uint32_t, uint32_t))
{
    uint32_t gold = 0;
    const throng_event *each;
    for (uint32_t index = 0; (each = at(test, DEPOT_CRATE_ANSWER, index)); index++) {
        depot_crate_answer answer = depot_crate_answer_read(each);
        gold += answer.carries_row ? answer.row.gold : 0;
    }
    return gold;
}

static void advance_with_gold(uint32_t ticks, uint32_t gold)
{
    for (; ticks; ticks--) {
        assert_int_equal(gold_in(throng_test_row_at) + gold_in(throng_test_event_at), gold);
        throng_test_advance_ticks(test, 1);
    }
}

static void stock_shelf(const char *settings)
{
    open_depot(settings);
    throng_test_call(test, 0, insert, &(depot_crate){.shelf = 1, .gold = 9});
    throng_test_advance(test, 0.5);
    throng_test_save(test);
}

static void destroy(throng_world *world, throng_id entity, G_GNUC_UNUSED void *unused)
{
    throng_destroy(world, entity);
}

static void take_and_die(throng_world *world, throng_id from, G_GNUC_UNUSED void *unused)
{
    take(world, from, &(depot_crate){.shelf = 1});
    throng_destroy(world, from);
}

TEST(what_a_destroyed_entity_took_goes_back_once_whatever_fails)
{
    for (uint32_t when = 0; when < 16; when += 3) {
        stock_shelf("traders=0\nsave_seconds=0.2\ndirectory_shards=2");
        throng_test_call(test, ada, take_and_die, NULL);
        advance_with_gold(when, 9);
        if (when % 2)
            throng_test_restart(test);
        else
            throng_test_kill_node(test, HOME_SHARD);
        advance_with_gold(75, 9);
        assert_int_equal(gold_in(throng_test_row_at), 9);
        throng_test_destroy(test);
    }
}

TEST(a_write_that_was_busy_is_made_though_its_entity_is_destroyed)
{
    open_depot("traders=0");
    pause_directors(7000000);
    throng_test_call(test, ada, insert, &(depot_crate){.shelf = 1, .gold = 9});
    throng_test_call(test, ada, destroy, NULL);
    throng_test_advance(test, 11);
    assert_int_equal(gold_in(throng_test_row_at), 9);
    assert_int_equal(gold_in(throng_test_event_at), 0);
    throng_test_destroy(test);
}

static void cancel_gift(void)
{
    throng_test_deliver(test, "cy", depot_turn());
    throng_keeper *keeper = stand_keeper(test->stand);
    keeper_begin(keeper, STORE_WRITE);
    json_auto_t *waiting = keeper_list_waiting(keeper, "cy", 0, 1);
    assert_true(keeper_cancel_waiting(
        keeper, "cy", json_integer_value(json_object_get(json_array_get(waiting, 0), "number"))));
    assert_true(keeper_commit(keeper, NULL));
}

static void clear(throng_world *world, throng_id from, void *crate)
{
    depot_crate_delete(world, from, *(depot_crate *)crate, 0);
}

TEST(a_row_whose_key_is_taken_meanwhile_is_kept_until_a_retry)
{
    stock_shelf("traders=0");
    cancel_gift();
    throng_test_call(test, ada, take_and_die, NULL);
    throng_test_advance_ticks(test, 5);
    throng_test_call(test, 0, insert, &(depot_crate){.shelf = 1, .gold = 20});
    advance_with_gold(100, 29);
    assert_int_equal(gold_in(throng_test_row_at), 20);
    json_auto_t *faults = keeper_list_faults(stand_keeper(test->stand), INT64_MAX, 10, NULL);
    assert_int_equal(json_array_size(faults), 1);
    const json_t *fault = json_array_get(faults, 0);
    assert_string_equal(json_string_value(json_object_get(fault, "state")), "kept");
    /* The cancelled event has nothing to do with it. */
    assert_true(json_is_null(json_object_get(fault, "event_id")));

    throng_test_call(test, 0, clear, &(depot_crate){.shelf = 1});
    throng_test_advance(test, 0.5);
    assert_true(
        keeper_judge_faults(stand_keeper(test->stand), 0, FAULT_RETRIED, &(int64_t){0}, NULL));
    advance_with_gold(25, 9);
    assert_int_equal(gold_in(throng_test_row_at), 9);
    throng_test_destroy(test);
}

TEST(what_an_erased_character_took_goes_back)
{
    stock_shelf("traders=0\ngrace_seconds=0");
    throng_test_advance(test, 1);
    pause_directors(2000000);
    throng_test_call(test, ada, take, &(depot_crate){.shelf = 1});
    throng_test_leave(test, "ada");
    throng_test_advance(test, 5);
    assert_int_equal(gold_in(throng_test_event_at), 9);
    throng_test_erase(test, "ada");
    advance_with_gold(75, 9);
    assert_int_equal(gold_in(throng_test_row_at), 9);
    throng_test_destroy(test);
}

static void adopt(throng_world *world, throng_id parent, void *child)
{
    *(throng_id *)child = depot_visitor_spawn(world, throng_where(world, parent))->id;
    throng_set_parent(world, *(throng_id *)child, parent);
}

TEST(what_the_destroyed_child_of_an_avatar_took_goes_back)
{
    stock_shelf("traders=0\ngrace_seconds=0");
    throng_id child;
    throng_test_call(test, ada, adopt, &child);
    /* The store goes on listing it as one of the avatar's family. */
    throng_test_leave(test, "ada");
    throng_test_advance(test, 2);
    throng_test_join(test, "ada");
    throng_test_call(test, child, take_and_die, NULL);
    advance_with_gold(75, 9);
    assert_int_equal(gold_in(throng_test_row_at), 9);
    throng_test_destroy(test);
}

static size_t count_rows_of(const char *account)
{
    store *kept = test->stand->options.kept;
    store_begin(kept, STORE_READ);
    json_t *rows = keeper_list_rows(stand_keeper(test->stand), account);
    assert_true(store_commit(kept, NULL));
    size_t count = json_array_size(json_object_get(rows, "crate"));
    json_decref(rows);
    return count;
}

static bool erase_rows_of(const char *account)
{
    store *kept = test->stand->options.kept;
    store_begin(kept, STORE_READ);
    bool are_gone = keeper_erase_rows(stand_keeper(test->stand), account);
    assert_true(store_commit(kept, NULL));
    return are_gone;
}

static void insert_for_nobody(throng_world *world, G_GNUC_UNUSED throng_id from, void *crate)
{
    insert(world, 0, crate);
}

static void hand_to_bob(throng_world *world, G_GNUC_UNUSED throng_id from, G_GNUC_UNUSED void *user)
{
    depot_crate_put(world, 0, (depot_crate){.shelf = 1, .owner = "bob"}, 0);
}

TEST(an_accounts_rows_are_listed_and_erased_whether_saved_or_not)
{
    open_depot("traders=0\nsave_seconds=3600");
    for (uint32_t shelf = 1; shelf <= 4; shelf++) {
        throng_test_call(test, ada, insert_for_nobody,
                         &(depot_crate){.shelf = shelf, .owner = shelf == 2 ? "adam" : "ada"});
        throng_test_advance(test, 0.3);
        if (shelf == 3)
            throng_test_save(test);
    }
    assert_int_equal(count_rows_of("ada"), 3);

    /* One changes hands just as the keeper asks. */
    throng_test_call(test, 0, hand_to_bob, NULL);
    int turns = 0;
    for (; !erase_rows_of("ada"); throng_test_advance(test, 1))
        assert_true(++turns <= 2);
    throng_test_restart(test);
    assert_int_equal(count_rows_of("ada"), 0);
    assert_int_equal(count_rows_of("adam") + count_rows_of("bob"), 2);
    throng_test_destroy(test);
}

TEST(a_damaged_table_is_reported_and_keeps_nobody_out)
{
    open_depot("traders=0");
    throng_test_call(test, ada, insert, &(depot_crate){.shelf = 1});
    throng_test_advance(test, 2);
    run_sql("UPDATE world_depot__crate___order SET node = x'01ff'");
    test->invariant = NULL;
    throng_test_call(test, ada, ask_many, NULL);
    assert_int_not_equal(throng_test_join(test, "bob"), 0);
    throng_test_advance(test, 1);
    assert_contains(keeper_get_status(stand_keeper(test->stand))->damage.message,
                    "the table crate");
    throng_test_destroy(test);
}

TEST(traders_keep_their_gold_when_the_desks_node_dies)
{
    open_depot("save_seconds=3600");
    for (int turn = 0; turn < 2; turn++) {
        throng_test_advance(test, 1.5);
        throng_test_kill_node(test, HOME_SHARD);
        throng_test_advance(test, 2);
    }
    assert_true(depot_trader_takes(throng_test_entity_at(test, DEPOT_TRADER, 0)) > 0);
    throng_test_destroy(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_take_effect_in_order_within_five_ticks_and_a_query_sees_them),
        cmocka_unit_test(a_silent_store_gives_the_row_back),
        cmocka_unit_test(what_an_avatar_took_as_it_left_waits_for_it_across_a_restart),
        cmocka_unit_test(what_a_destroyed_entity_took_goes_back_once_whatever_fails),
        cmocka_unit_test(a_write_that_was_busy_is_made_though_its_entity_is_destroyed),
        cmocka_unit_test(a_row_whose_key_is_taken_meanwhile_is_kept_until_a_retry),
        cmocka_unit_test(what_an_erased_character_took_goes_back),
        cmocka_unit_test(what_the_destroyed_child_of_an_avatar_took_goes_back),
        cmocka_unit_test(an_accounts_rows_are_listed_and_erased_whether_saved_or_not),
        cmocka_unit_test(a_damaged_table_is_reported_and_keeps_nobody_out),
        cmocka_unit_test(traders_keep_their_gold_when_the_desks_node_dies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Steering with real shards, mirrors and clients, on the simulated stand. No processor time is
   measured there, so loads follow from the limits on players. */
#include "cluster/steering/scheduler.h"
#include "cluster/steering/state.h"
#include "sim/stand.h"
#include "test.h"

static struct {
    loaded_game *game;
    steering_policy policy;
    test_stand *stand;
    steering *steerer;
    GString *actions;
    double clock_error_s;
} scene;

static void keep_line(const char *line)
{
    g_string_append_printf(scene.actions, "%s\n", line);
}

static void begin_with(loaded_game *game, uint32_t mirrors)
{
    throng_error error;
    scene.actions = g_string_new(NULL);
    scene.game = game;
    assert_non_null(game);
    if (!policy_read(scene.game, &scene.policy, &error))
        fail_msg("%s", error.message);
    scene.stand = stand_create(&(stand_options){scene.game, 1, 1, 2, mirrors});
    scene.steerer =
        steering_create(&scene.policy, scene.game, stand_director(scene.stand), 1, keep_line);
}

static void begin(const char *world, const char *settings, uint32_t mirrors)
{
    begin_with(game_load_bundled(world, settings, NULL), mirrors);
}

static int end(void **state)
{
    (void)state;
    steering_destroy(scene.steerer);
    stand_destroy(scene.stand);
    game_free(scene.game);
    g_string_free(scene.actions, TRUE);
    return 0;
}

static void run_for(uint32_t seconds)
{
    for (uint32_t done = 0; done < seconds; done++) {
        stand_run_ticks(scene.stand, 25);
        double now_s = (double)scene.stand->now_us / 1e6;
        steering_step(scene.steerer, now_s - 1.8e9, now_s + scene.clock_error_s);
        /* The wall clock leaps an hour to and fro, which must decide nothing. */
        scene.clock_error_s = scene.clock_error_s ? 0 : 3600;
    }
}

static void join(uint32_t count, join_contract contract)
{
    for (uint32_t index = 0; index < count; index++) {
        g_autofree char *account = g_strdup_printf("%u", scene.stand->players.count);
        stand_join(scene.stand, account, NULL)->ticket.contract = contract;
    }
}

static uint32_t count_open(shard_role role)
{
    const layout *plan = director_get_layout(stand_director(scene.stand));
    uint32_t count = 0;
    for (uint32_t index = 0; index < plan->shards.count; index++)
        count += plan->shards.items[index].role == role && !plan->shards.items[index].closing;
    return count;
}

static json_int_t contracts(const char *key)
{
    json_t *described = steering_describe(scene.steerer);
    json_int_t value =
        json_integer_value(json_object_get(json_object_get(described, "contracts"), key));
    json_decref(described);
    return value;
}

#define SMALL_SHARDS "steering={players_per_shard: 20, calm_seconds: 5, hosters: {}"

TEST(a_spread_crowd_is_split_and_merged_when_it_leaves)
{
    begin("views", "bounds=[0, 0, 1000, 1000]\n" SMALL_SHARDS "}", 1);
    join(40, (join_contract){0});
    run_for(20);
    assert_in_range(count_open(SHARD_ZONE), 3, 6);
    assert_null(strstr(scene.actions->str, "replica"));
    assert_contains(scene.actions->str, "no hoster has a server to offer");
    for (uint32_t index = 0; index < 38; index++) {
        assert_int_equal(scene.stand->players.items[index]->connections, 1);
        stand_leave(scene.stand->players.items[index]);
    }
    run_for(30);
    assert_int_equal(count_open(SHARD_ZONE), 1);
}

TEST(no_node_is_asked_for_while_the_first_may_be_starting)
{
    begin("views", SMALL_SHARDS "}", 1);
    ((layout *)director_get_layout(stand_director(scene.stand)))->nodes.count = 0;
    steering_step(scene.steerer, 1, 1.8e9);
    assert_string_equal(scene.actions->str, "");
    steering_step(scene.steerer, 4, 1.8e9);
    assert_contains(scene.actions->str, "there are 0");
}

static void join_an_area(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    throng_vec3 spot = {throng_random(world, 0, 200), throng_random(world, 0, 200)};
    throng_enter(world, avatar, *throng_account(world, avatar) == '0' ? "town" : "field", 0, spot);
}

TEST(a_busy_area_is_set_apart_and_split_and_shares_again_when_quiet)
{
    static const throng_game callbacks = {sizeof callbacks, .join = join_an_area};
    begin_with(game_load_with(SOURCE_DIR "/tests/cluster/shard/lands",
                              "grace_seconds=1\n" SMALL_SHARDS "}", &callbacks, NULL),
               1);
    join(24, (join_contract){0});
    run_for(18);
    assert_contains(scene.actions->str, "give field the zone 4: field has 96% of its crowd");
    assert_contains(scene.actions->str, "split zone 4 at");
    for (uint32_t index = 2; index < 24; index++)
        stand_leave(scene.stand->players.items[index]);
    run_for(25);
    assert_int_equal(count_open(SHARD_ZONE), 2);
    assert_int_equal(scene.stand->players.items[1]->connections, 1);
}

TEST(a_dense_crowd_gets_replicas)
{
    begin("bank", SMALL_SHARDS "}", 1);
    join(30, (join_contract){0});
    run_for(10);
    assert_contains(scene.actions->str,
                    "give zone 2 the replica 3: its 30 players are close together");
    for (uint32_t index = 0; index < 30; index++)
        stand_leave(scene.stand->players.items[index]);
    run_for(20);
    assert_int_equal(count_open(SHARD_ZONE), 1);
}

TEST(a_rule_can_only_log)
{
    begin("bank", SMALL_SHARDS ", rules: {dense_crowd: log}}", 1);
    join(30, (join_contract){0});
    run_for(10);
    assert_contains(scene.actions->str, "only noted: its 30 players");
    assert_int_equal(count_open(SHARD_ZONE), 1);
}

TEST(a_busy_instance_takes_no_more)
{
    begin("bank",
          "restless=1\ninstances={vault: {capacity: 1000}}\nsteering={players_per_shard: 2, "
          "hosters: {}, "
          "rules: {spread_crowd: nothing, dense_crowd: nothing}}",
          1);
    join(60, (join_contract){0});
    run_for(20);
    assert_contains(scene.actions->str, "give an instance the zone");
    assert_contains(scene.actions->str, "open another instance");
}

TEST(players_move_off_a_full_mirror_and_no_further)
{
    begin("bank", "steering={players_per_mirror: 20, hosters: {}}", 1);
    join(30, (join_contract){0});
    run_for(2);
    const stand_process *added = stand_add(scene.stand, PROCESS_MIRROR);
    run_for(6);
    assert_in_range(mirror_get_status(added->mirror)->players, 10, 14);
    for (uint32_t index = 0; index < 30; index++)
        assert_int_equal(throng_client_state(scene.stand->players.items[index]->client),
                         THRONG_CLIENT_PLAYING);
}

TEST(contracts_are_watched_while_players_stay)
{
    begin("bank", "steering={hosters: {}}", 1);
    join(3, (join_contract){true, 100, 25});
    scene.stand->players.items[1]->down.least_delay_us = 90000;
    run_for(8);
    assert_int_equal(contracts("open"), 3);
    assert_int_equal(contracts("too_far") + contracts("too_slow"), 0);

    scene.stand->players.items[0]->down.least_delay_us = 300000;
    run_for(6);
    assert_int_equal(contracts("too_far"), 1);
    assert_contains(scene.actions->str, "1 have too much latency");

    json_int_t most = 0;
    for (int second = 0; second < 4; second++) {
        stand_node_of(scene.stand, 2)->paused_until_us = scene.stand->now_us + 500000;
        run_for(1);
        most = MAX(most, contracts("too_slow"));
    }
    assert_int_equal(most, 3);
}

static void split_by_hand(double hold_s)
{
    manual_change change = {.kind = CHANGE_SPLIT, .id = 2, .author = "ada", .hold_s = hold_s};
    assert_true(director_split(stand_director(scene.stand), 2, &change.added, NULL));
    steering_note_change(scene.steerer, &change);
}

TEST(a_split_by_hand_holds_for_its_time_and_for_the_next_director)
{
    begin("views", SMALL_SHARDS "}", 1);
    run_for(2);
    split_by_hand(40);
    assert_contains(scene.actions->str, "split zone 2, adding 3: it holds for 40s (by ada)");
    run_for(1);
    buffer saved = {0};
    steering_save(scene.steerer, &saved);
    steering_destroy(scene.steerer);
    scene.steerer =
        steering_create(&scene.policy, scene.game, stand_director(scene.stand), 1, keep_line);
    run_for(2);
    for (int twice = 0; twice < 2; twice++)
        assert_true(steering_load(scene.steerer, cursor_over(saved.items, saved.count), NULL));
    free(saved.items);
    run_for(30);
    assert_int_equal(count_open(SHARD_ZONE), 2);
    json_auto_t *described = steering_describe(scene.steerer);
    assert_int_equal(json_array_size(json_object_get(described, "holds")), 1);
    assert_int_equal(json_array_size(json_object_get(described, "actions")), 1);
    run_for(15);
    assert_int_equal(count_open(SHARD_ZONE), 1);
    assert_contains(scene.actions->str, "(by steering)");
}

TEST(a_merge_by_hand_holds_against_a_crowd_until_it_is_released)
{
    begin("views", "bounds=[0, 0, 1000, 1000]\n" SMALL_SHARDS "}", 1);
    run_for(2);
    split_by_hand(600);
    run_for(1);
    assert_true(director_merge(stand_director(scene.stand), 2, 3, NULL));
    steering_note_change(scene.steerer, &(manual_change){CHANGE_MERGE, 2, 3, 0, "bo", 600});
    join(30, (join_contract){0});
    run_for(15);
    assert_int_equal(count_open(SHARD_ZONE), 1);
    assert_contains(scene.actions->str, "leave zone 2 whole, as bo holds it");
    assert_int_equal(steering_release(scene.steerer, 2, "cy"), 1);
    run_for(2);
    assert_int_equal(count_open(SHARD_ZONE), 2);
}

TEST(a_hold_past_the_limit_is_refused_and_ends_no_other)
{
    begin("views", SMALL_SHARDS "}", 1);
    run_for(2);
    for (uint32_t shard = 1000; shard < 2000; shard++)
        *ARRAY_PUSH(scene.steerer->holds) =
            (operator_hold){.kind = HOLD_IN_PLACE, .shard = shard, .until_s = 1e11};
    split_by_hand(40);
    assert_contains(scene.actions->str, "split zone 2, adding 3: it does not hold");
    assert_int_equal(steering_release(scene.steerer, 1000, "ada"), 1);
}

TEST(a_shard_that_was_moved_by_hand_stays_on_a_full_node)
{
    begin("views",
          "steering={players_per_shard: 20, hosters: {}, rules: {spread_crowd: nothing, "
          "dense_crowd: nothing}}",
          1);
    run_for(2);
    split_by_hand(600);
    throng_director *director = stand_director(scene.stand);
    const layout *plan = director_get_layout(director);
    uint32_t node = plan->nodes.items[0].id;
    for (uint32_t shard = 2; shard <= 3; shard++) {
        assert_true(director_move(director, shard, node, NULL));
        steering_note_change(scene.steerer, &(manual_change){CHANGE_MOVE, shard, 0, 0, "bo", 20});
    }
    join(30, (join_contract){0});
    run_for(15);
    assert_int_equal(layout_find_shard(plan, 2)->node, layout_find_shard(plan, 3)->node);
    run_for(10);
    assert_int_not_equal(layout_find_shard(plan, 2)->node, layout_find_shard(plan, 3)->node);
}

TEST(a_contract_counts_the_way_to_the_log)
{
    begin("bank", "steering={hosters: {}}", 1);
    run_for(2);
    steering_note_leg(scene.steerer, DEFAULT_REGION, 60);
    join_requirements needs = {
        .is_stated = true, .latency_ms = 100, .pings = {{DEFAULT_REGION, 50}}, .ping_count = 1};
    assert_int_equal(scheduler_match(scene.steerer, &needs, NULL, 0, 1).kind, JOIN_UNMET);
    needs.pings[0].ms = 30;
    join_verdict verdict = scheduler_match(scene.steerer, &needs, NULL, 0, 1);
    assert_int_equal(verdict.kind, JOIN_ADMITTED);
    assert_int_equal(verdict.contract.latency_ms, 40);
}

/* The mirror's own load would never make it shed here, so its status is changed before each step.
 */
TEST(a_mirror_that_sheds_detail_loses_players)
{
    begin("bank", "steering={hosters: {}}", 1);
    join(40, (join_contract){0});
    run_for(2);
    uint32_t first = director_get_layout(stand_director(scene.stand))->mirrors.items[0].id;
    const stand_process *added = stand_add(scene.stand, PROCESS_MIRROR);
    run_for(4);
    assert_int_equal(mirror_get_status(added->mirror)->players, 0);
    for (int second = 0; second < 3; second++) {
        stand_run_ticks(scene.stand, 25);
        ((process_status *)director_status_of(stand_director(scene.stand), first))
            ->quality.shed_percent = 30;
        steering_step(scene.steerer, (double)scene.stand->now_us / 1e6 - 1.8e9, 0);
    }
    run_for(5);
    assert_contains(scene.actions->str, "sheds detail");
    assert_in_range(mirror_get_status(added->mirror)->players, 6, 16);
}

/* Steps as if each directory shard had always used this share of its ticks. */
static void run_with_busy_directories(double share, uint32_t seconds)
{
    throng_director *director = stand_director(scene.stand);
    const layout *plan = director_get_layout(director);
    for (uint32_t done = 0; done < seconds; done++) {
        stand_run_ticks(scene.stand, 25);
        for (uint32_t index = 0; index < plan->directories; index++) {
            const layout_shard *shard = layout_find_shard(plan, plan->first_directory + index);
            shard_status *status = (shard_status *)director_shard_status(director, shard);
            if (status)
                status->ticks.cpu_us =
                    (uint64_t)(share * scene.game->tick_us) * status->ticks.wall.count;
        }
        steering_step(scene.steerer, (double)scene.stand->now_us / 1e6 - 1.8e9, 0);
    }
}

TEST(busy_directory_shards_are_parted_and_never_divided)
{
    begin("bank", "directory_shards=2\nsteering={hosters: {}}", 1);
    run_for(2);
    throng_director *director = stand_director(scene.stand);
    const layout *plan = director_get_layout(director);
    uint32_t first = plan->first_directory;
    uint32_t node = layout_find_shard(plan, first)->node;
    if (layout_find_shard(plan, first + 1)->node != node)
        assert_true(director_move(director, first + 1, node, NULL));
    run_with_busy_directories(0.6, 12);
    assert_int_not_equal(layout_find_shard(plan, first)->node,
                         layout_find_shard(plan, first + 1)->node);
    assert_contains(scene.actions->str, "raise directory_shards");
    assert_int_equal(count_open(SHARD_DIRECTORY), 2);
}

#define SCENE(name) cmocka_unit_test_teardown(name, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE(a_spread_crowd_is_split_and_merged_when_it_leaves),
        SCENE(a_busy_area_is_set_apart_and_split_and_shares_again_when_quiet),
        SCENE(a_dense_crowd_gets_replicas),
        SCENE(no_node_is_asked_for_while_the_first_may_be_starting),
        SCENE(a_rule_can_only_log),
        SCENE(a_busy_instance_takes_no_more),
        SCENE(players_move_off_a_full_mirror_and_no_further),
        SCENE(contracts_are_watched_while_players_stay),
        SCENE(a_split_by_hand_holds_for_its_time_and_for_the_next_director),
        SCENE(a_merge_by_hand_holds_against_a_crowd_until_it_is_released),
        SCENE(a_hold_past_the_limit_is_refused_and_ends_no_other),
        SCENE(a_shard_that_was_moved_by_hand_stays_on_a_full_node),
        SCENE(a_contract_counts_the_way_to_the_log),
        SCENE(a_mirror_that_sheds_detail_loses_players),
        SCENE(busy_directory_shards_are_parted_and_never_divided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

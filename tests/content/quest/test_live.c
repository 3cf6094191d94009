/* The example's quests, on four zones that meet in the middle of its town. The hub is in the
   south-west zone and the hero in the south-east, and the camp's monsters in the north-west. */
#include "cluster/shard/debugger.h"
#include "schema.h"

#include <throng/quest.h>

#include <dlfcn.h>

enum { KILLS = 4, POINTS = KILLS + 10, HEATH = 1 };

static loaded_game *game;
static test_stand *stand;
static stand_player *ada;

static void put(const stand_player *player, throng_place place)
{
    throng_teleport(on_owner(avatar_of(player)), avatar_of(player), place);
    run_ticks(4);
}

static void go_to_hub(const stand_player *player)
{
    put(player, at(241, 249));
}

static void send_input(const stand_player *player, const char *type)
{
    throng_client_begin_input(player->client, type);
    throng_client_send_input(player->client);
}

static double own(const stand_player *player, const char *path)
{
    return throng_value_number(seen(player, avatar_of(player)), path);
}

static throng_value journal_of(const stand_player *player)
{
    return seen(player, throng_value_id(seen(player, avatar_of(player)), "journal"));
}

static double in_journal(const stand_player *player, const char *path)
{
    return throng_value_number(journal_of(player), path);
}

static throng_quest_camp camp_on_board(uint32_t camp)
{
    throng_world *world = on_shard(HOME_SHARD);
    throng_bytes bytes = realm_quest_board_state(
        realm_quest_board_see(world, throng_find_name(world, "quest board")));
    throng_quest_board board = {0};
    memcpy(&board, bytes.data, bytes.size);
    run_ticks(1);
    return board.camps[camp - 1];
}

/* The first `most` monsters of the heath's camp get a fatal blow. Returns how many there were. */
static int strike(throng_id attacker, int most)
{
    throng_world *world = on_zone(130, 210);
    int count = 0;
    REALM_EACH_MONSTER (world, monster) {
        if (realm_monster_camp(monster) == HEATH && count++ < most)
            throng_send(world, 0, monster->id, realm_damage(.amount = 255, .attacker = attacker));
    }
    run_ticks(1);
    return count;
}

static void begin(void)
{
    stand = debugger_start(game, (stand_options){.seed = 1, .zones = 4, .nodes = 5});
    ada = join_as("ada");
    run_ticks(4);
    go_to_hub(ada);
}

static void take_quests(void)
{
    begin();
    send_input(ada, "visit_hub");
    run_ticks(35);
    assert_int_equal(in_journal(ada, "entries.0.camp"), HEATH);
}

static throng_value camp_seen_by(const stand_player *player)
{
    throng_id id;
    for (uint32_t index = 0; (id = throng_client_entity_at(player->client, index)); index++) {
        if (strcmp(throng_value_name(seen(player, id)), "camp") == 0)
            return seen(player, id);
    }
    return (throng_value){0};
}

TEST(a_hero_defeats_a_camp_for_good_and_the_next_is_sent_elsewhere)
{
    take_quests();
    assert_string_equal(
        throng_value_text(journal_of(ada), "entries.0.text"),
        "Bog slimes are fouling the wells. Burst 4 of them in the western half of the "
        "Heath.");
    assert_int_equal(strike(avatar_of(ada), KILLS), 7);
    run_ticks(40);
    assert_int_equal(strike(0, 0), 0);
    put(ada, at(120, 218));
    send_input(ada, "visit_hub");
    run_ticks(8);
    assert_string_equal(throng_value_text(camp_seen_by(ada), "state"), "defeated");
    assert_string_equal(throng_value_text(journal_of(ada), "entries.0.state"), "complete");

    stand_player *bob = join_as("bob");
    go_to_hub(bob);
    go_to_hub(ada);
    send_input(bob, "visit_hub");
    send_input(ada, "visit_hub");
    run_ticks(10);
    assert_int_equal(own(ada, "score"), POINTS);
    assert_int_equal(own(ada, "bag.0.count"), 3);
    assert_string_equal(throng_value_text(journal_of(ada), "entries.1.title"), "Lost lambs");
    assert_string_equal(throng_value_text(journal_of(bob), "entries.0.text"),
                        "Sour slimes are fouling the wells. Burst 4 of them in the western half of "
                        "the Barley Fields.");
    assert_null(seen(bob, throng_value_id(seen(ada, avatar_of(ada)), "journal")).field);
    assert_int_equal(camp_on_board(HEATH).state, THRONG_QUEST_DEFEATED);
}

TEST(a_camp_outlasts_bystanders_while_a_hero_needs_it)
{
    take_quests();
    put(ada, at(120, 240.5F)); /* In the next zone. */
    strike(0, 7);
    run_ticks(110);
    throng_quest_camp camp = camp_on_board(HEATH);
    assert_true(camp.strength == 3 && camp.visitors == 1 && strike(0, 0) > 0);
    assert_int_equal(in_journal(ada, "entries.0.kills"), 0);
}

TEST(a_shelved_quest_frees_its_camp_and_keeps_its_kills)
{
    take_quests();
    strike(avatar_of(ada), 2);
    run_ticks(6);
    send_input(ada, "shelve_quest");
    run_ticks(8);
    assert_int_equal(camp_on_board(HEATH).claims, 0);
    send_input(ada, "visit_hub");
    run_ticks(8);
    assert_true(in_journal(ada, "entries.0.camp") && in_journal(ada, "entries.0.kills") == 2);
}

TEST(a_hunt_gets_a_camp_again_after_the_board_has_started_afresh)
{
    take_quests();
    strike(avatar_of(ada), 2);
    run_ticks(6);
    /* As a deploy of other sites and its rollback leave it. */
    throng_world *world = on_shard(HOME_SHARD);
    realm_quest_board_set_state(
        realm_quest_board_edit(world, throng_find_name(world, "quest board")), (throng_bytes){""});
    run_ticks(30);
    send_input(ada, "visit_hub");
    run_ticks(8);
    assert_int_equal(in_journal(ada, "entries.0.kills"), 2);
    assert_int_equal(camp_on_board((uint32_t)in_journal(ada, "entries.0.camp")).claims, 1);
}

TEST(a_ward_leaves_the_journal_alone)
{
    take_quests();
    throng_send(on_shard(HOME_SHARD), 0, avatar_of(ada),
                realm_grant(.item = {REALM_ITEM_KIND_WARD, 1}));
    run_ticks(4);
    throng_value_set_number(throng_client_begin_input(ada->client, "use"), "slot", 2);
    throng_client_send_input(ada->client);
    run_ticks(6);
    assert_int_equal(own(ada, "bag.2.count"), 0);
    assert_int_equal(in_journal(ada, "entries.0.camp"), HEATH);
}

typedef enum victim { BOARD, HUB, HERO, MOB, VICTIMS } victim;

enum { QUEST_TICKS = 44 };

/* The hero asks at every tick, from taking the quest until well after its reward. */
static void quest_with_crash(victim which, int when)
{
    begin();
    const uint32_t shards[] = {HOME_SHARD, shard_of(on_zone(233, 249)),
                               shard_of(on_owner(avatar_of(ada))), shard_of(on_zone(130, 210))};
    assert_true(shards[HUB] != shards[HERO] && shards[MOB] != shards[HERO] &&
                shards[MOB] != shards[HUB]);
    run_ticks(1);
    int calm_from = 0;
    bool struck = false;
    for (int tick = 0; tick < calm_from + 10 || !in_journal(ada, "turned_in"); tick++) {
        assert_true(tick < 300);
        /* So the crashes do cover every step. */
        if (tick == when && when == QUEST_TICKS)
            assert_int_equal(in_journal(ada, "turned_in"), 1);
        if (tick == when)
            stand_crash(stand_node_of(stand, shards[which]));
        if (tick <= when || !in_journal(ada, "turned_in"))
            calm_from = tick + (tick == when ? 40 : 0);
        send_input(ada, "visit_hub");
        bool recovering = tick >= when && tick < when + 35;
        if (!struck && !recovering && in_journal(ada, "entries.0.camp") == HEATH)
            struck = strike(avatar_of(ada), KILLS) >= KILLS;
        else
            run_ticks(1);
    }
    run_ticks(45);
    throng_quest_camp camp = camp_on_board(HEATH);
    if (own(ada, "score") != POINTS || own(ada, "bag.0.count") != 3 || camp.claims ||
        camp.state != THRONG_QUEST_DEFEATED || strike(0, 0))
        fail_msg("a crash of %d at tick %d left %g points, %g potions and %u claims", which, when,
                 own(ada, "score"), own(ada, "bag.0.count"), camp.claims);
}

TEST(a_reward_is_paid_once_though_its_shard_dies)
{
    quest_with_crash(HERO, 30);
}

TEST(a_reward_is_paid_once_whenever_any_node_dies)
{
    for (victim which = 0; which < VICTIMS; which++) {
        for (int when = 0; when <= QUEST_TICKS; when++)
            quest_with_crash(which, when);
    }
}

TEST(no_claim_is_left_whenever_a_player_logs_out)
{
    for (int when = 0; when < 6; when++) {
        begin();
        send_input(ada, "visit_hub");
        run_ticks(2 + when);
        stand_leave(ada);
        run_ticks(35);
        throng_quest_camp camp = camp_on_board(HEATH);
        assert_true(camp.state == THRONG_QUEST_OPEN && camp.claims == 0);
    }
}

TEST(no_claim_is_left_by_a_hero_who_goes_while_the_board_is_slow)
{
    begin();
    stand_node_of(stand, HOME_SHARD)->paused_until_us = stand->now_us + 600000;
    send_input(ada, "visit_hub");
    run_ticks(5);
    throng_destroy(on_owner(avatar_of(ada)), avatar_of(ada));
    run_ticks(25);
    throng_quest_camp camp = camp_on_board(HEATH);
    assert_true(camp.state == THRONG_QUEST_OPEN && camp.claims == 0);
}

TEST(a_bot_goes_questing)
{
    throng_bot bot;
    void *library = module_open(game->bots_path, "throng_bot_module", &bot, sizeof bot, NULL);
    assert_non_null(library);
    g_autofree void *memory = g_malloc0(bot.memory_size);
    begin();
    for (int tick = 0; in_journal(ada, "turned_in") < 4; tick++) {
        assert_true(tick < 25 * 1200);
        bot.think(ada->client, memory, 0, 1);
        run_ticks(1);
    }
    dlclose(library);
}

int main(int argc, __attribute__((unused)) char **argv)
{
    throng_error error;
    game = game_load(BUILD_DIR "/worlds/realm", "grace_seconds=0", &error);
    if (!game)
        g_error("%s", error.message);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hero_defeats_a_camp_for_good_and_the_next_is_sent_elsewhere),
        cmocka_unit_test(a_camp_outlasts_bystanders_while_a_hero_needs_it),
        cmocka_unit_test(a_shelved_quest_frees_its_camp_and_keeps_its_kills),
        cmocka_unit_test(a_hunt_gets_a_camp_again_after_the_board_has_started_afresh),
        cmocka_unit_test(a_ward_leaves_the_journal_alone),
        cmocka_unit_test(a_reward_is_paid_once_though_its_shard_dies),
    };
    const struct CMUnitTest sweeps[] = {
        cmocka_unit_test(a_reward_is_paid_once_whenever_any_node_dies),
        cmocka_unit_test(no_claim_is_left_whenever_a_player_logs_out),
        cmocka_unit_test(no_claim_is_left_by_a_hero_who_goes_while_the_board_is_slow),
        cmocka_unit_test(a_bot_goes_questing),
    };
    int failures = argc > 1 ? cmocka_run_group_tests(sweeps, NULL, NULL)
                            : cmocka_run_group_tests(tests, NULL, NULL);
    debugger_stop();
    game_free(game);
    return failures;
}

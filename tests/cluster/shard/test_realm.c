/* The example game's own module, on four zones that meet in the middle of its town. */
#include "debugger.h"
#include "schema.h"

static loaded_game *game;
static test_stand *stand;
static stand_player *ada, *bob;

static void put(const stand_player *player, throng_place place)
{
    throng_teleport(on_owner(avatar_of(player)), avatar_of(player), place);
}

/* Two heroes stand in town, in different zones. */
static void begin(void)
{
    stand = debugger_start(game, (stand_options){.seed = 1, .zones = 4, .nodes = 4});
    ada = join_as("ada");
    bob = join_as("bob");
    put(ada, at(232, 230));
    put(bob, at(248, 230));
    run_ticks(6);
}

static throng_value own(const stand_player *player)
{
    return seen(player, avatar_of(player));
}

static throng_value first_seen(const stand_player *player, const char *type)
{
    throng_id id;
    for (uint32_t index = 0; (id = throng_client_entity_at(player->client, index)); index++) {
        if (strcmp(throng_value_name(seen(player, id)), type) == 0)
            return seen(player, id);
    }
    return (throng_value){0};
}

static void send_number(const stand_player *player, const char *type, const char *field,
                        double number)
{
    throng_value_set_number(throng_client_begin_input(player->client, type), field, number);
    throng_client_send_input(player->client);
}

static void send_about(const stand_player *player, const char *type, const stand_player *other)
{
    throng_value_set_id(throng_client_begin_input(player->client, type), "hero", avatar_of(other));
    throng_client_send_input(player->client);
}

static void form_party(void)
{
    send_about(ada, "invite", bob);
    run_ticks(8);
    send_number(bob, "answer_invite", "accept", 1);
    run_ticks(8);
}

TEST(every_zone_has_the_same_clock)
{
    begin();
    put(bob, at(260, 250));
    run_ticks(75);
    double hour = throng_value_number(first_seen(ada, "sky"), "hour");
    double seconds = throng_client_tick(ada->client) * 0.04;
    assert_float_equal(hour, 9 + seconds * 24 / 480, 0.06);
    assert_true(throng_value_number(first_seen(bob, "sky"), "hour") == hour);
    throng_world *world = on_zone(400, 400);
    assert_float_equal(realm_sky_hour(realm_sky_see(world, throng_find_name(world, "sky"))), hour,
                       0.06);
}

TEST(party_chat_reaches_a_distant_mate_and_nobody_else)
{
    begin();
    stand_player *eve = join_as("eve");
    form_party();
    put(bob, at(400, 100));
    throng_value say = throng_client_begin_input(ada->client, "say");
    throng_value_set_text(say, "channel", "party");
    throng_value_set_text(say, "text", "where are you?");
    throng_client_send_input(ada->client);
    run_ticks(35);
    assert_string_equal(throng_value_text(throng_client_next_event(bob->client), "text"),
                        "where are you?");
    assert_null(throng_client_next_event(eve->client).field);
    assert_true(throng_value_number(first_seen(ada, "party"), "mates.1.value.at.x") == 400);
    assert_null(first_seen(eve, "party").field);
}

TEST(the_leaderboard_ranks_heroes_of_all_zones)
{
    begin();
    throng_world *world = on_shard(HOME_SHARD);
    throng_send(world, 0, avatar_of(ada), realm_killed("slime", 2));
    throng_send(world, 0, avatar_of(bob), realm_killed("wolf", 3));
    run_ticks(8);
    assert_int_equal(throng_value_id(first_seen(ada, "leaderboard"), "ranks.0.hero"),
                     avatar_of(bob));
    stand_leave(bob);
    run_ticks(10);
    assert_int_equal(throng_value_count(first_seen(ada, "leaderboard"), "ranks"), 1);
    assert_int_equal(throng_value_number(first_seen(ada, "leaderboard"), "ranks.0.score"), 2);
}

static throng_id instance_of(const stand_player *player)
{
    return throng_where(on_owner(avatar_of(player)), avatar_of(player)).instance;
}

/* The map's gates: the one within the dungeon's corner leads out. */
static void walk_into_gate(const stand_player *player, bool way_out)
{
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(game->geometry, index)); index++) {
        if (strcmp(box->material, "gate") == 0 && (box->min.x > 384 && box->min.y > 384) == way_out)
            break;
    }
    assert_non_null(box);
    put(player, (throng_place){{box->min.x + 2, box->min.y + 2, 0}, instance_of(player)});
    run_ticks(25);
}

TEST(a_party_has_a_dungeon_to_itself_until_it_leaves)
{
    begin();
    stand_player *eve = join_as("eve");
    form_party();
    stand_player *const all[] = {ada, bob, eve};
    for (size_t index = 0; index < COUNT_OF(all); index++)
        walk_into_gate(all[index], false);
    assert_true(instance_of(ada) && instance_of(ada) == instance_of(bob));
    assert_true(instance_of(eve) && instance_of(eve) != instance_of(ada));
    assert_true(throng_value_number(own(ada), "in_dungeon") == 1);
    assert_non_null(first_seen(ada, "monster").field);
    assert_null(seen(ada, avatar_of(eve)).field);

    for (size_t index = 0; index < COUNT_OF(all); index++)
        walk_into_gate(all[index], true);
    run_ticks(75);
    assert_int_equal(instance_of(ada), 0);
    assert_int_equal(director_get_layout(stand_director(stand))->shards.count, 5);
}

/* Ada offers her potions and Bob his coins, each as soon as they can. */
static void bargain(stand_player *player, int *steps_done)
{
    throng_value trade = first_seen(player, "trade");
    if (player->wants_to_play && throng_value_id(own(player), "trade_request.hero")) {
        throng_value answer = throng_client_begin_input(player->client, "answer_trade");
        throng_value_set_id(answer, "hero", throng_value_id(own(player), "trade_request.hero"));
        throng_value_set_number(answer, "accept", true);
        throng_client_send_input(player->client);
    }
    if (!player->wants_to_play || !trade.field || !throng_value_id(own(player), "trade"))
        return;
    if (*steps_done == 0) {
        send_number(player, "offer_item", "slot", player == bob);
        ++*steps_done;
    } else if (*steps_done == 1 && throng_value_number(trade, "revision") == 2) {
        send_number(player, "accept_trade", "revision", 2);
        ++*steps_done;
    }
}

typedef struct wealth {
    uint32_t potions, coins;
} wealth;

static void add_item(wealth *total, realm_item item)
{
    *(item.kind == REALM_ITEM_KIND_COIN ? &total->coins : &total->potions) += item.count;
}

static void add_bag(wealth *total, const realm_hero *hero)
{
    for (uint32_t slot = 0; slot < realm_hero_bag_count(hero); slot++)
        add_item(total, realm_hero_bag_at(hero, slot));
}

/* These worlds have no store, so the test stands in for it. */
static wealth stored;
static void (*realm_leave)(throng_world *world, throng_id avatar);

static void leave_and_store(throng_world *world, throng_id avatar)
{
    realm_leave(world, avatar);
    add_bag(&stored, realm_hero_see(world, avatar));
}

static wealth count_everywhere(void)
{
    wealth total = stored;
    for (uint32_t shard = HOME_SHARD; shard <= 5; shard++) {
        throng_world *world = on_shard(shard);
        REALM_EACH_HERO (world, hero)
            add_bag(&total, hero);
        REALM_EACH_LOOT (world, loot)
            add_item(&total, realm_loot_item(loot));
    }
    return total;
}

typedef enum mishap { HOME_DIES, ADAS_ZONE_DIES, BOBS_ZONE_DIES, ADA_LEAVES, BOB_LEAVES } mishap;

enum { TRADE_TICKS = 22 };

static void trade_with_mishap(mishap what, int when)
{
    begin();
    stored = (wealth){0};
    const uint32_t shards[] = {HOME_SHARD, shard_of(on_owner(avatar_of(ada))),
                               shard_of(on_owner(avatar_of(bob)))};
    assert_int_not_equal(shards[1], shards[2]);
    run_ticks(1);
    send_about(ada, "open_trade", bob);
    int steps_done[2] = {0};
    for (int tick = 0; tick < (what < ADA_LEAVES ? 76 : 36); tick++) {
        /* So the mishaps do cover every step. */
        if (tick == when && when == TRADE_TICKS)
            assert_true(steps_done[0] == 2 && !throng_value_id(own(ada), "trade"));
        if (tick == when && what < ADA_LEAVES)
            stand_crash(stand_node_of(stand, shards[what]));
        else if (tick == when)
            stand_leave(what == ADA_LEAVES ? ada : bob);
        bargain(ada, &steps_done[0]);
        bargain(bob, &steps_done[1]);
        run_ticks(1);
    }
    wealth total = count_everywhere();
    if (total.potions != 4 || total.coins != 20)
        fail_msg("mishap %d at tick %d left %u potions and %u coins", what, when, total.potions,
                 total.coins);
    assert_int_equal(throng_value_id(own(what == ADA_LEAVES ? bob : ada), "trade"), 0);
    if (what < ADA_LEAVES) {
        assert_int_equal(throng_value_number(own(ada), "bag.0.count"), 20);
        assert_int_equal(throng_value_number(own(bob), "bag.0.count"), 4);
    }
}

TEST(a_trade_completes_whenever_a_node_dies)
{
    for (mishap what = HOME_DIES; what <= BOBS_ZONE_DIES; what++) {
        for (int when = 0; when <= TRADE_TICKS; when++)
            trade_with_mishap(what, when);
    }
}

TEST(a_trade_conserves_items_whenever_a_player_logs_out)
{
    for (mishap what = ADA_LEAVES; what <= BOB_LEAVES; what++) {
        for (int when = 0; when <= TRADE_TICKS; when++)
            trade_with_mishap(what, when);
    }
}

int main(void)
{
    throng_error error;
    game = game_load(BUILD_DIR "/worlds/realm", "grace_seconds=0", &error);
    if (!game)
        g_error("%s", error.message);
    realm_leave = game->callbacks.leave;
    game->callbacks.leave = leave_and_store;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_zone_has_the_same_clock),
        cmocka_unit_test(party_chat_reaches_a_distant_mate_and_nobody_else),
        cmocka_unit_test(the_leaderboard_ranks_heroes_of_all_zones),
        cmocka_unit_test(a_party_has_a_dungeon_to_itself_until_it_leaves),
        cmocka_unit_test(a_trade_completes_whenever_a_node_dies),
        cmocka_unit_test(a_trade_conserves_items_whenever_a_player_logs_out),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    debugger_stop();
    game_free(game);
    return failures;
}

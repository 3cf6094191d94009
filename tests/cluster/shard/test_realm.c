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

static throng_id instance_of(const stand_player *player)
{
    return throng_where(on_owner(avatar_of(player)), avatar_of(player)).instance;
}

static void walk_into_gate(const stand_player *player)
{
    throng_id instance = instance_of(player);
    const throng_map *map = throng_map_at(on_owner(avatar_of(player)), instance);
    put(player, (throng_place){throng_map_find(map, "gate")->middle, instance});
    run_ticks(25);
}

/* The ruin in the south-east has a wall at x = 412 to 416, with a gap at y = 432 to 436. */
TEST(wolves_come_round_a_wall)
{
    begin();
    run_ticks(100);
    put(ada, at(423, 423));
    run_ticks(15);
    put(ada, at(410, 424));
    run_ticks(10);
    double health = throng_value_number(own(ada), "health");
    for (int waited = 0; throng_value_number(own(ada), "health") >= health; waited++) {
        assert_true(waited < 150);
        run_ticks(1);
    }
}

static bool can_reach_treasure(void)
{
    throng_place here = throng_where(on_owner(avatar_of(ada)), avatar_of(ada));
    const throng_map *map = throng_map_at(on_owner(avatar_of(ada)), here.instance);
    throng_vec3 treasure = throng_map_find(map, "treasure")->middle;
    return throng_path(map, here.position, treasure, 0.7F, NULL, 0).status == THRONG_PATH_FOUND;
}

TEST(a_solved_puzzle_opens_the_vault)
{
    begin();
    walk_into_gate(ada);
    for (int solved = 0; solved < 2; solved++) {
        assert_false(can_reach_treasure());
        throng_world *world = on_owner(avatar_of(ada));
        realm_hero_set_riddle(realm_hero_edit(world, avatar_of(ada)), (realm_riddle){.attempt = 5});
        throng_send(world, 0, avatar_of(ada), realm_puzzle_judged(.attempt = 5, .solved = solved));
        run_ticks(12);
    }
    assert_true(can_reach_treasure());
}

TEST(water_stops_feet_and_not_shots)
{
    const throng_vec3 lake = {350, 2, 0};
    assert_false(throng_geometry_fits(game->geometry, lake, 0.7F));
    assert_true(throng_geometry_ray(game->geometry, lake, (throng_vec3){360, 2, 0}) == 1);
}

TEST(a_party_has_a_dungeon_to_itself_until_it_leaves)
{
    begin();
    stand_player *eve = join_as("eve");
    form_party();
    stand_player *const all[] = {ada, bob, eve};
    for (size_t index = 0; index < COUNT_OF(all); index++)
        walk_into_gate(all[index]);
    assert_true(instance_of(ada) && instance_of(ada) == instance_of(bob));
    assert_true(instance_of(eve) && instance_of(eve) != instance_of(ada));
    assert_true(throng_value_number(own(ada), "in_dungeon") == 1);
    assert_string_equal(throng_client_area(ada->client), "dungeon");
    assert_non_null(first_seen(ada, "monster").field);
    assert_null(seen(ada, avatar_of(eve)).field);

    for (size_t index = 0; index < COUNT_OF(all); index++)
        walk_into_gate(all[index]);
    run_ticks(75);
    assert_int_equal(instance_of(ada), 0);
    assert_int_equal(director_get_layout(stand_director(stand))->shards.count, 5);
}

/* Ada offers her potions and Bob his coins, each as soon as they can. */
static void bargain(stand_player *player, int *steps_done)
{
    throng_value trade = first_seen(player, "trade");
    if (throng_value_id(own(player), "trade_request.hero")) {
        throng_value answer = throng_client_begin_input(player->client, "answer_trade");
        throng_value_set_id(answer, "hero", throng_value_id(own(player), "trade_request.hero"));
        throng_value_set_number(answer, "accept", true);
        throng_client_send_input(player->client);
    }
    if (!trade.field || !throng_value_id(own(player), "trade"))
        return;
    if (*steps_done == 0) {
        send_number(player, "offer_item", "slot", player == bob);
        ++*steps_done;
    } else if (*steps_done == 1 && throng_value_number(trade, "revision") == 2) {
        send_number(player, "accept_trade", "revision", 2);
        ++*steps_done;
    }
}

enum { TRADE_TICKS = 22 };

/* tests/examples/realm/departures.mjs has the players leave instead, which takes a store. */
static void trade_through_crash(uint32_t whose, int when)
{
    begin();
    const uint32_t shards[] = {HOME_SHARD, shard_of(on_owner(avatar_of(ada))),
                               shard_of(on_owner(avatar_of(bob)))};
    assert_int_not_equal(shards[1], shards[2]);
    run_ticks(1);
    send_about(ada, "open_trade", bob);
    int steps_done[2] = {0};
    for (int tick = 0; tick < TRADE_TICKS + 54; tick++) {
        /* So the crashes do cover every step. */
        if (tick == when && when == TRADE_TICKS)
            assert_true(steps_done[0] == 2 && !throng_value_id(own(ada), "trade"));
        if (tick == when)
            stand_crash(stand_node_of(stand, shards[whose]));
        bargain(ada, &steps_done[0]);
        bargain(bob, &steps_done[1]);
        run_ticks(1);
    }
    assert_int_equal(throng_value_id(own(ada), "trade"), 0);
    assert_int_equal(throng_value_count(own(ada), "bag"), 1);
    assert_int_equal(throng_value_count(own(bob), "bag"), 1);
    assert_int_equal(throng_value_number(own(ada), "bag.0.count"), 20);
    assert_int_equal(throng_value_number(own(bob), "bag.0.count"), 4);
    assert_null(first_seen(ada, "loot").field);
}

TEST(a_trade_completes_whenever_a_node_dies)
{
    for (uint32_t whose = 0; whose < 3; whose++) {
        for (int when = 0; when <= TRADE_TICKS; when++)
            trade_through_crash(whose, when);
    }
}

int main(void)
{
    throng_error error;
    game = game_load(BUILD_DIR "/worlds/realm", "grace_seconds=0", &error);
    if (!game)
        g_error("%s", error.message);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_zone_has_the_same_clock),
        cmocka_unit_test(party_chat_reaches_a_distant_mate_and_nobody_else),
        cmocka_unit_test(wolves_come_round_a_wall),
        cmocka_unit_test(a_solved_puzzle_opens_the_vault),
        cmocka_unit_test(water_stops_feet_and_not_shots),
        cmocka_unit_test(a_party_has_a_dungeon_to_itself_until_it_leaves),
        cmocka_unit_test(a_trade_completes_whenever_a_node_dies),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    debugger_stop();
    game_free(game);
    return failures;
}

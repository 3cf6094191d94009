/* What keeps any one role from growing with the world: scopes, desks, saves of what changed, and
   shared shards for instances. */
#include "debugger.h"
#include "spread_schema.h"

#include "cluster/shard/world.h"
#include "model/entities/listing.h"

enum { SETTLE_TICKS = 12, AWAY_TICKS = 50, ROCKS = 4000 };

static loaded_game *game;
static store *kept;
static test_stand *stand;

static void event(throng_world *world, const throng_event *gift)
{
    spread_player *player = spread_player_edit(world, gift->to);
    spread_player_set_coins(player, spread_player_coins(player) + spread_gift_read(gift).coins);
}

/* From the last save, if there is one. */
static void begin(uint32_t keepers)
{
    stand = debugger_start(
        game, (stand_options){.seed = 1, .zones = 4, .nodes = 2, .kept = kept, .keepers = keepers});
    run_ticks(SETTLE_TICKS);
}

static int set_up(void **state)
{
    (void)state;
    static const throng_game callbacks = {sizeof callbacks, .event = event};
    throng_error error;
    game = game_load_with(SOURCE_DIR "/tests/cluster/shard/spread", NULL, &callbacks, &error);
    if (!game)
        fail_msg("%s", error.message);
    kept = stand_open_store(NULL);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    debugger_stop();
    store_close(kept);
    game_free(game);
    return 0;
}

static const keeper_status *saving(void)
{
    return keeper_get_status(stand_keeper(stand));
}

/* Returns when the next save has been made. */
static uint64_t await_save(void)
{
    for (uint64_t before = saving()->saves, ticks = 0; saving()->saves == before; ticks++) {
        assert_true(ticks < 500);
        run_ticks(1);
    }
    return saving()->saved_bytes;
}

static void save_all(void)
{
    await_save();
    await_save();
}

static void teleport(const stand_player *player, float x, float y)
{
    assert_true(throng_teleport(on_owner(avatar_of(player)), avatar_of(player), at(x, y)));
    run_ticks(SETTLE_TICKS);
}

static stand_player *join_at(const char *account, float x, float y)
{
    stand_player *player = join_as(account);
    teleport(player, x, y);
    return player;
}

static void go_away(stand_player *player)
{
    stand_leave(player);
    run_ticks(AWAY_TICKS);
}

/* Scopes --------------------------------------------------------------------------------------- */

static throng_id found_guild(uint32_t motto)
{
    spread_guild *guild = spread_guild_spawn(on_shard(HOME_SHARD));
    spread_guild_set_motto(guild, motto);
    throng_id id = guild->id;
    run_ticks(SETTLE_TICKS);
    return id;
}

static void set_motto(throng_id guild, uint32_t motto)
{
    spread_guild_set_motto(spread_guild_edit(on_owner(guild), guild), motto);
    run_ticks(SETTLE_TICKS);
}

/* As the player has it, or 0. Their shard must agree. */
static uint32_t motto_for(const stand_player *player, throng_id guild)
{
    const spread_guild *read = spread_guild_see(on_owner(avatar_of(player)), guild);
    uint32_t motto = read ? spread_guild_motto(read) : 0;
    assert_int_equal(throng_value_number(seen(player, guild), "motto"), motto);
    return motto;
}

static void only_members_have_a_scoped_entity(void **state)
{
    (void)state;
    begin(0);
    stand_player *member = join_at("member", 100, 100);
    stand_player *stranger = join_at("stranger", 1900, 1900);
    throng_id guild = found_guild(1);
    assert_int_equal(motto_for(member, guild), 0);
    throng_group_add(on_owner(avatar_of(member)), guild, avatar_of(member));
    run_ticks(SETTLE_TICKS);
    assert_int_equal(motto_for(member, guild), 1);
    set_motto(guild, 2);
    assert_int_equal(motto_for(member, guild), 2);
    assert_int_equal(motto_for(stranger, guild), 0);

    teleport(member, 1900, 100);
    assert_int_equal(motto_for(member, guild), 2);
    assert_false(throng_exists(on_zone(100, 100), guild));

    throng_group_remove(on_owner(avatar_of(stranger)), guild, avatar_of(member));
    run_ticks(SETTLE_TICKS);
    assert_int_equal(motto_for(member, guild), 0);
}

static void a_stranger_on_a_members_shard_is_sent_nothing(void **state)
{
    (void)state;
    begin(0);
    stand_player *member = join_at("member", 100, 100);
    stand_player *stranger = join_at("stranger", 101, 100);
    throng_id guild = found_guild(1);
    throng_group_add(on_owner(guild), guild, avatar_of(member));
    run_ticks(SETTLE_TICKS);
    assert_non_null(seen(member, guild).field);
    assert_null(seen(stranger, guild).field);
    throng_destroy(on_owner(guild), guild);
    run_ticks(SETTLE_TICKS);
    assert_int_equal(motto_for(member, guild), 0);
}

static void scoped_entities_spread_over_the_directory_shards(void **state)
{
    (void)state;
    begin(0);
    id_map shards = {0};
    for (int count = 0; count < 12; count++)
        id_map_put(&shards, shard_of(on_owner(found_guild(1))), &shards);
    assert_int_equal(shards.count, 2);
    assert_null(id_map_get(&shards, HOME_SHARD));
    free(shards.entries);
}

static void an_owner_who_was_away_has_it_on_returning(void **state)
{
    (void)state;
    begin(0);
    stand_player *owner = join_at("owner", 100, 100);
    throng_id avatar = avatar_of(owner);
    throng_id earlier = found_guild(1);
    throng_set_owner(on_owner(earlier), earlier, avatar);
    run_ticks(SETTLE_TICKS);
    go_away(owner);
    set_motto(earlier, 2);
    throng_id later = found_guild(3);
    throng_set_owner(on_owner(later), later, avatar);
    run_ticks(SETTLE_TICKS);
    save_all();

    begin(0);
    owner = join_as("owner");
    run_ticks(AWAY_TICKS);
    assert_int_equal(motto_for(owner, earlier), 2);
    assert_int_equal(motto_for(owner, later), 3);
}

static void members_and_names_have_limits(void **state)
{
    (void)state;
    begin(0);
    throng_id guild = found_guild(1);
    throng_world *world = on_owner(guild);
    for (int count = 0; count < 300; count++)
        assert_int_equal(throng_group_add(world, guild, spread_rock_spawn(world, at(5, 5))->id),
                         count < 256);
    assert_int_equal(throng_group_size(world, guild), 256);
    assert_true(throng_group_add(world, guild, throng_group_member(world, guild, 0)));

    world = on_shard(HOME_SHARD);
    entity_attach_number(table_find(&world->table, DIRECTORY_ID), ATTACHED_COUNTER, COUNTER_NAMES,
                         99999);
    assert_true(throng_set_name(world, spread_rock_spawn(world, at(5, 5))->id, "last"));
    run_ticks(SETTLE_TICKS);
    world = on_zone(5, 5);
    assert_false(throng_set_name(world, spread_rock_spawn(world, at(5, 5))->id, "one more"));
}

/* Accounts ------------------------------------------------------------------------------------- */

static void give(const char *account, uint32_t coins)
{
    assert_true(throng_send_account(on_zone(1900, 1900), 0, account, spread_gift(.coins = coins)));
}

static uint32_t coins_of(const stand_player *player)
{
    run_ticks(AWAY_TICKS);
    return (uint32_t)throng_value_number(seen(player, avatar_of(player)), "coins");
}

static void an_event_for_an_account_waits_for_its_player(void **state)
{
    (void)state;
    begin(0);
    give("friend", 1);
    run_ticks(AWAY_TICKS);
    stand_player *friend = join_at("friend", 100, 100);
    give("friend", 10);
    assert_int_equal(coins_of(friend), 11);
    go_away(friend);
    give("friend", 100);
    run_ticks(SETTLE_TICKS);
    save_all();

    begin(0);
    assert_int_equal(coins_of(join_as("friend")), 111);
    assert_false(throng_send_account(on_shard(HOME_SHARD), 0, "", spread_gift(.coins = 1)));
}

/* One is sent in every tick, so some meet each moment of leaving and of coming back. */
static void events_for_an_account_arrive_once_through_departures_and_crashes(void **state)
{
    (void)state;
    begin(1);
    stand_player *friend = join_at("friend", 100, 100);
    enum { GIFTS = 240 };
    for (uint32_t count = 1; count <= GIFTS; count++) {
        give("friend", 1);
        if (count % 40 != 0 && count % 40 != 5 + count / 16)
            continue;
        run_ticks(2);
        if (count % 40 == 0)
            stand_leave(friend);
        throng_client_restart(friend->client);
        friend->wants_to_play = count % 40 != 0;
        if (count % 80 == 40) {
            stand_crash(stand_node_of(stand, HOME_SHARD));
            stand_add(stand, PROCESS_NODE);
        }
    }
    run_ticks(AWAY_TICKS);
    assert_int_equal(coins_of(join_as("friend")), GIFTS);
}

/* Saving --------------------------------------------------------------------------------------- */

static void scatter_rocks(throng_id *rocks)
{
    throng_world *world = on_shard(HOME_SHARD);
    for (int index = 0; index < ROCKS; index++) {
        throng_place place = at(throng_random(world, 0, 2000), throng_random(world, 0, 2000));
        rocks[index] = spread_rock_spawn(world, place)->id;
    }
    run_ticks(SETTLE_TICKS);
}

/* Adds a mark to every hundredth, counting from this one. */
static void mark_rocks(const throng_id *rocks, int first)
{
    for (int corner = 0; corner < 4; corner++) {
        throng_world *world = on_zone(corner & 1 ? 1900 : 100, corner & 2 ? 1900 : 100);
        for (int index = first; index < ROCKS; index += 100) {
            spread_rock *rock = spread_rock_edit(world, rocks[index]);
            if (rock)
                spread_rock_set_marks(rock, spread_rock_marks(rock) + 1);
        }
    }
}

/* Each rock counts as one, and each mark as a million. */
static uint64_t count_rocks(void)
{
    uint64_t count = 0;
    for (int corner = 0; corner < 4; corner++) {
        throng_world *world = on_zone(corner & 1 ? 1900 : 100, corner & 2 ? 1900 : 100);
        SPREAD_EACH_ROCK(world, rock)
        count += 1 + spread_rock_marks(rock) * UINT64_C(1000000);
    }
    return count;
}

static uint64_t stored_bytes(void)
{
    store_begin(kept, STORE_READ);
    store_rows *row = STORE_QUERY(
        kept, "SELECT SUM(LENGTH(bytes)) FROM world_save_rows WHERE 0 = $1", sql_integer(0));
    uint64_t bytes = store_next(row) ? (uint64_t)store_integer(row, 0) : 0;
    assert_true(store_commit(kept, NULL));
    return bytes;
}

static void a_save_costs_what_changed_and_the_store_stays_small(void **state)
{
    (void)state;
    enum { ROUNDS = 150 };
    throng_id rocks[ROCKS];
    begin(0);
    scatter_rocks(rocks);
    save_all();
    begin(0);
    save_all();
    uint64_t whole = stored_bytes();
    for (int round = 0; round < ROUNDS; round++) {
        mark_rocks(rocks, round % 100);
        assert_true(await_save() < whole / 10);
    }
    save_all();
    assert_true(stored_bytes() < 4 * whole);
    begin(0);
    assert_int_equal(count_rocks(), ROCKS + ROUNDS * ROCKS / 100 * UINT64_C(1000000));
}

static void saving_goes_on_when_a_keeper_dies(void **state)
{
    (void)state;
    throng_id rocks[ROCKS];
    begin(2);
    scatter_rocks(rocks);
    for (int round = 0; round < 2; round++) {
        save_all();
        assert_int_equal(director_get_layout(stand_director(stand))->keepers.count, 2 - round);
        mark_rocks(rocks, round);
        run_ticks(1);
        for (uint32_t index = 0; index < stand->processes.count; index++) {
            if (stand->processes.items[index]->deputy) {
                stand_crash(stand->processes.items[index]);
                break;
            }
        }
    }
    save_all();
    join_as("newcomer");
    begin(0);
    assert_int_equal(count_rocks(), ROCKS + 2 * ROCKS / 100 * UINT64_C(1000000));
}

/* Instances ------------------------------------------------------------------------------------ */

static void instances_come_and_go_with_no_new_layout_and_saves_go_on(void **state)
{
    (void)state;
    enum { TRIPS = 60 };
    begin(0);
    stand_player *player = join_at("explorer", 100, 100);
    throng_id avatar = avatar_of(player);
    const layout *plan = director_get_layout(stand_director(stand));
    const keeper_status before = *saving();
    uint64_t revision = plan->revision;
    id_map instances = {0};
    for (throng_id party = 1; party <= TRIPS; party++) {
        throng_enter(on_owner(avatar), avatar, "cave", party, (throng_vec3){5, 5, 0});
        run_ticks(10);
        id_map_put(&instances, throng_where(on_owner(avatar), avatar).instance, &instances);
    }
    assert_int_equal(instances.count, TRIPS);
    assert_int_equal(plan->revision, revision);
    assert_true(saving()->saves - before.saves >= TRIPS / 2);
    assert_int_equal(saving()->abandoned_cuts, before.abandoned_cuts);
    free(instances.entries);
}

static void a_change_of_layout_abandons_no_save(void **state)
{
    (void)state;
    begin(1);
    save_all();
    const keeper_status before = *saving();
    uint32_t zone = shard_of(on_zone(100, 100));
    for (uint32_t round = 0; round < 12; round++) {
        uint32_t half;
        run_ticks(20 + round);
        assert_true(director_split(stand_director(stand), zone, &half, NULL));
        run_ticks(20 + round);
        assert_true(director_merge(stand_director(stand), zone, half, NULL));
    }
    assert_true(saving()->saves - before.saves >= 24);
    assert_int_equal(saving()->abandoned_cuts, before.abandoned_cuts);
}

static uint64_t tail_of(uint64_t nonce, uint32_t shard)
{
    log_link *link = stand->log->open(stand->log, (log_waker){0});
    log_news_list news = {0};
    link->log->enter(link, nonce);
    link->log->peek(link, shard);
    link->log->poll(link, &news);
    uint64_t tail = news.items->number;
    log_news_release(&news);
    link->log->close(link);
    return tail;
}

static void a_merge_leaves_no_stream_though_its_director_dies(void **state)
{
    (void)state;
    begin(0);
    stand_process *director = stand->processes.items[0];
    uint64_t nonce = director_get_layout(director->director)->nonce;
    uint32_t added;
    assert_true(director_split(director->director, 2, &added, NULL));
    run_ticks(AWAY_TICKS);
    assert_true(director_merge(director->director, 2, added, NULL));
    while (layout_find_shard(director_get_layout(director->director), added))
        stand_step(stand);
    stand_crash(director);
    run_ticks(SETTLE_TICKS);
    assert_true(tail_of(nonce, added) > 0);

    stand_add(stand, PROCESS_DIRECTOR);
    run_ticks(4 * AWAY_TICKS);
    assert_int_equal(tail_of(nonce, added), 0);
}

#define SPREAD(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPREAD(only_members_have_a_scoped_entity),
        SPREAD(a_stranger_on_a_members_shard_is_sent_nothing),
        SPREAD(scoped_entities_spread_over_the_directory_shards),
        SPREAD(an_owner_who_was_away_has_it_on_returning),
        SPREAD(members_and_names_have_limits),
        SPREAD(an_event_for_an_account_waits_for_its_player),
        SPREAD(events_for_an_account_arrive_once_through_departures_and_crashes),
        SPREAD(a_save_costs_what_changed_and_the_store_stays_small),
        SPREAD(saving_goes_on_when_a_keeper_dies),
        SPREAD(instances_come_and_go_with_no_new_layout_and_saves_go_on),
        SPREAD(a_change_of_layout_abandons_no_save),
        SPREAD(a_merge_leaves_no_stream_though_its_director_dies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

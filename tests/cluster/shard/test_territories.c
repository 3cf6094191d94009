/* Mirrors that keep to territories, and follow only the squares that their players can see. */
#include "debugger.h"
#include "spread_schema.h"

#include "cluster/mirror/state.h"

enum { SETTLE_TICKS = 12, LINGER_TICKS = 7 * 25, RESIDENTS = 32, ROW = 50, ROCKS = ROW * ROW };
static const float spacing = 40, view_radius = 40;

static loaded_game *game;
static test_stand *stand;
static throng_id rocks[ROCKS];
static uint32_t leaves;

static void leave(throng_world *world, throng_id avatar)
{
    (void)world;
    (void)avatar;
    leaves++;
}

static void teleport(const stand_player *player, float x, float y)
{
    assert_true(throng_teleport(on_owner(avatar_of(player)), avatar_of(player), at(x, y)));
    run_ticks(SETTLE_TICKS);
}

static throng_place place_of_rock(int index)
{
    int row = index / ROW;
    return at(((float)(index % ROW) + 0.5F) * spacing, ((float)row + 0.5F) * spacing);
}

/* Four mirrors, each with a crowd in one of four zones, among rocks everywhere. */
static int set_up(void **settings)
{
    static const throng_game callbacks = {sizeof callbacks, .leave = leave};
    leaves = 0;
    game = game_load_with(SOURCE_DIR "/tests/cluster/shard/spread", *settings, &callbacks, NULL);
    assert_non_null(game);
    stand = debugger_start(game, (stand_options){.seed = 1, .zones = 4, .nodes = 2, .mirrors = 4});
    run_ticks(SETTLE_TICKS);
    throng_world *home = on_shard(HOME_SHARD);
    for (int index = 0; index < ROCKS; index++)
        rocks[index] = spread_rock_spawn(home, place_of_rock(index))->id;
    for (int index = 0; index < RESIDENTS; index++) {
        g_autofree char *account = g_strdup_printf("%d", index);
        teleport(join_as(account), (index & 1 ? 1500 : 500) + (float)index, index & 2 ? 1500 : 500);
    }
    run_ticks(25 * 25);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    debugger_stop();
    game_free(game);
    return 0;
}

/* Returns how many. */
static uint32_t expect_rocks_within(const stand_player *player, throng_vec3 eye, float radius)
{
    uint32_t count = 0;
    for (int index = 0; index < ROCKS; index++) {
        if (throng_vec3_distance(place_of_rock(index).position, eye) >= radius)
            continue;
        if (!seen(player, rocks[index]).field)
            fail_msg("rock %d is not seen from %.0f, %.0f", index, eye.x, eye.y);
        count++;
    }
    return count;
}

static uint32_t count_followed(const stand_player *player)
{
    return player->mirror->mirror->table.by_id.count;
}

static void players_gather_on_the_mirror_of_their_place(void **state)
{
    (void)state;
    for (uint32_t index = 0; index < RESIDENTS; index++) {
        const stand_player *player = stand->players.items[index];
        const stand_player *neighbour = stand->players.items[index % 4];
        assert_ptr_equal(player->mirror, neighbour->mirror);
        assert_non_null(seen(player, avatar_of(neighbour)).field);
        /* Home, and a small part of one zone. */
        assert_int_equal(mirror_get_status(player->mirror->mirror)->streams, 2);
        assert_in_range(count_followed(player), 8, ROCKS / 4 / 8);
    }
    assert_int_equal(leaves, 0); /* Although this world has no grace period. */
}

static void a_traveller_sees_all_along_the_way_and_leaves_no_trace(void **state)
{
    (void)state;
    const stand_player *traveller = stand->players.items[0];
    const stand_player *stayer = stand->players.items[4];
    for (uint32_t index = 0; index < stand->processes.count; index++)
        stand->processes.items[index]->push_loss = 0.1;
    throng_id avatar = avatar_of(traveller);
    for (int step = 0; step < 900; step++) {
        throng_move(on_owner(avatar), avatar, (throng_vec3){1, 0.25F, 0});
        assert_non_null(seen(traveller, avatar).field);
        throng_vec3 eye = throng_value_vector(seen(traveller, avatar), "position");
        assert_true(expect_rocks_within(traveller, eye, view_radius - 1));
        run_ticks(1);
    }
    assert_ptr_not_equal(traveller->mirror, stayer->mirror);
    run_ticks(LINGER_TICKS);
    assert_in_range(count_followed(stayer), 8, ROCKS / 4 / 8);
}

static void one_who_lands_far_from_anyone_sees_what_is_there(void **state)
{
    (void)state;
    const stand_player *player = stand->players.items[0];
    teleport(player, 100, 100);
    assert_int_equal(expect_rocks_within(player, at(100, 100).position, view_radius - 1), 1);
    spread_rock_set_marks(spread_rock_edit(on_zone(100, 100), rocks[2 * ROW + 2]), 7);
    run_ticks(SETTLE_TICKS);
    assert_int_equal(throng_value_number(seen(player, rocks[2 * ROW + 2]), "marks"), 7);
}

static void a_very_wide_view_has_whole_zones_while_it_lasts(void **state)
{
    (void)state;
    const stand_player *player = stand->players.items[0];
    throng_set_view_radius(on_owner(avatar_of(player)), avatar_of(player), 1000);
    run_ticks(LINGER_TICKS);
    assert_true(expect_rocks_within(player, at(500, 500).position, 999) > ROCKS / 3);
    throng_set_view_radius(on_owner(avatar_of(player)), avatar_of(player), 0);
    run_ticks(LINGER_TICKS);
    assert_true(expect_rocks_within(player, at(500, 500).position, 249));
    assert_in_range(count_followed(player), 8, ROCKS / 4 / 2);
}

static void a_far_child_is_seen_with_its_parent(void **state)
{
    (void)state;
    const stand_player *player = stand->players.items[0];
    throng_id child = rocks[0];
    assert_true(throng_set_parent(on_zone(500, 500), child, rocks[12 * ROW + 12]));
    run_ticks(LINGER_TICKS);
    spread_rock_set_marks(spread_rock_edit(on_zone(500, 500), child), 7);
    run_ticks(SETTLE_TICKS);
    assert_int_equal(throng_value_number(seen(player, child), "marks"), 7);
}

static void nothing_leaves_a_view_as_zones_merge_and_split(void **state)
{
    (void)state;
    uint32_t west = shard_of(on_zone(500, 500));
    uint32_t other = shard_of(on_zone(1500, 500));
    run_ticks(1);
    if (!director_merge(stand_director(stand), west, other, NULL))
        assert_true(
            director_merge(stand_director(stand), west, shard_of(on_zone(500, 1500)), NULL));
    for (int tick = 0; tick < 2 * LINGER_TICKS; tick++) {
        run_ticks(1);
        if (tick == LINGER_TICKS)
            assert_true(director_split(stand_director(stand), west, &other, NULL));
        for (int index = 0; index < 4; index++)
            assert_true(expect_rocks_within(
                stand->players.items[index],
                at(index & 1 ? 1500 : 500, index & 2 ? 1500 : 500).position, view_radius - 4));
    }
}

#define TERRITORIES(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TERRITORIES(players_gather_on_the_mirror_of_their_place),
        TERRITORIES(a_traveller_sees_all_along_the_way_and_leaves_no_trace),
        TERRITORIES(one_who_lands_far_from_anyone_sees_what_is_there),
        cmocka_unit_test_prestate_setup_teardown(a_very_wide_view_has_whole_zones_while_it_lasts,
                                                 set_up, tear_down, "view_radius=250"),
        TERRITORIES(a_far_child_is_seen_with_its_parent),
        TERRITORIES(nothing_leaves_a_view_as_zones_merge_and_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

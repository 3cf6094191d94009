/* Lasting areas, instances with maps of their own, doors and chases, in the world of lands/. */
#include "trial.h"

#include "cluster/shard/world.h"

enum { SHARED_SHARD = 3, PACK = 30 };

static struct {
    loaded_game *game;
    test_stand *stand;
    char starts[128];
    throng_id statue; /* In the field. */
    throng_id quarry, pack[PACK];
    throng_vec3 memories[PACK];
    uint32_t statuses[PACK], searches;
} lands;

static throng_place place_in(const char *area, float x, float y)
{
    return (throng_place){{x, y, 0}, area_id(area)};
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    const throng_event *payload = throng_start_payload(world);
    g_autofree char *note =
        payload ? g_strdup_printf("%s(%u, %d) ", area, trial_note_read(payload).number,
                                  (int)throng_instance_party(world, instance))
                : g_strdup_printf("%s ", area ? area : "world");
    g_strlcat(lands.starts, note, sizeof lands.starts);
    if (instance && instance == throng_area(world, "field"))
        lands.statue = trial_rock_spawn(world, place_in("field", 12, 10))->id;
}

static void tick(throng_world *world)
{
    for (int index = 0; lands.quarry && index < PACK; index++) {
        if (trial_rock_edit(world, lands.pack[index]))
            lands.statuses[index] = throng_chase(world, lands.pack[index], lands.quarry, 6,
                                                 TRIAL_ROCK, &lands.memories[index]);
    }
    lands.searches += world->trails.count;
}

static int set_up(void **state)
{
    (void)state;
    static const throng_game callbacks = {sizeof callbacks, .start = start, .tick = tick};
    throng_error error;
    lands.game = game_load_with(SOURCE_DIR "/tests/cluster/shard/lands", NULL, &callbacks, &error);
    if (!lands.game)
        fail_msg("%s", error.message);
    lands.stand = debugger_start(lands.game, (stand_options){.seed = 1, .nodes = 2});
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    debugger_stop();
    game_free(lands.game);
    memset(&lands, 0, sizeof lands);
    return 0;
}

static stand_player *join_in(const char *account, const char *area, float x, float y)
{
    stand_player *player = join_as(account);
    teleport(avatar_of(player), place_in(area, x, y));
    return player;
}

/* Where a push of 100 m to the east would leave them. The client must agree with the server. */
static float farthest_east(const stand_player *player)
{
    throng_id avatar = avatar_of(player);
    throng_world *world = on_owner(avatar);
    throng_place from = throng_where(world, avatar);
    const throng_vec3 step = {100, 0, 0};
    throng_move(world, avatar, step);
    float x = throng_where(world, avatar).position.x;
    throng_teleport(world, avatar, from);
    assert_true(
        throng_geometry_move(throng_client_geometry(player->client), from.position, step, 0.5F).x ==
        x);
    return roundf(x * 2) / 2;
}

static void set_gate(throng_id instance, bool is_open)
{
    throng_world *world = on_shard(instance_is_copy(instance) ? SHARED_SHARD : 2);
    const throng_object *gate = throng_map_find(throng_map_at(world, instance), "gate");
    assert_true(throng_set_door(world, instance, gate, is_open));
    run_ticks(SETTLE_TICKS);
}

TEST(each_area_has_its_own_map_and_entities)
{
    stand_player *ada = join_in("ada", "town", 10, 10);
    assert_string_equal(lands.starts, "world field mine town ");
    assert_string_equal(throng_client_area(ada->client), "town");
    assert_true(farthest_east(ada) == 29.5F);
    assert_null(seen(ada, lands.statue).field);

    throng_world *world = on_owner(avatar_of(ada));
    assert_int_equal(shard_of(world), SHARED_SHARD);
    assert_false(throng_query_ray(world, place_in("mine", 1, 1), (throng_vec3){35, 1}, 0).hit);
    assert_true(throng_query_ray(world, place_in("town", 1, 1), (throng_vec3){35, 1}, 0).hit);
    assert_true(throng_enter(world, avatar_of(ada), "field", 0, (throng_vec3){10, 20}));
    run_ticks(SETTLE_TICKS);
    assert_true(farthest_east(ada) == 59.5F);
    assert_non_null(seen(ada, lands.statue).field);

    teleport(avatar_of(ada), at(10, 10));
    assert_string_equal(throng_client_area(ada->client), "");
    assert_true(farthest_east(ada) == 110);
    assert_int_equal(ada->connections, 1);
}

static uint32_t towns_sent;

static void count_towns(stand_player *to, const uint8_t *payload, size_t size)
{
    (void)to;
    /* Of the three maps, only the town's and the crypt's have this material. */
    towns_sent += memmem(payload, size, "\4door", 5) != NULL;
}

TEST(a_map_is_sent_only_to_those_in_it_and_once)
{
    lands.stand->wiretap = count_towns;
    stand_player *ada = join_in("ada", "field", 10, 20);
    assert_int_equal(towns_sent, 0);
    for (int visit = 0; visit < 3; visit++) {
        teleport(avatar_of(ada), place_in("town", 10, 10));
        assert_true(farthest_east(ada) == 29.5F);
        teleport(avatar_of(ada), place_in("field", 10, 20));
    }
    assert_int_equal(towns_sent, 1);

    teleport(avatar_of(ada), place_in("town", 10, 10));
    stand_restart_client(ada);
    ada->wants_to_play = true;
    run_ticks(4 * SETTLE_TICKS);
    assert_string_equal(throng_client_area(ada->client), "town");
    assert_true(farthest_east(ada) == 29.5F);
}

static uint32_t owner_of(const stand_player *player)
{
    return shard_of(on_owner(avatar_of(player)));
}

static void run_in_sight(const stand_player *first, const stand_player *second)
{
    for (int count = 0; count < 40; count++) {
        run_ticks(1);
        assert_non_null(seen(first, avatar_of(second)).field);
    }
}

TEST(an_area_gets_zones_of_its_own_and_goes_back)
{
    stand_player *ada = join_in("ada", "field", 95, 50);
    stand_player *bob = join_in("bob", "field", 105, 50);
    stand_player *cy = join_in("cy", "town", 95, 50);
    throng_director *director = stand_director(lands.stand);
    uint32_t west;
    uint32_t east;
    assert_true(director_split(director, SHARED_SHARD, &west, NULL));
    run_in_sight(ada, bob);
    assert_true(director_split(director, west, &east, NULL));
    run_in_sight(ada, bob);
    assert_int_equal(owner_of(ada), west);
    assert_int_equal(owner_of(bob), east);
    assert_int_equal(owner_of(cy), SHARED_SHARD);
    assert_true(throng_exists(on_shard(west), avatar_of(bob)));
    assert_false(throng_exists(on_shard(2), avatar_of(bob)));

    run_ticks(1);
    assert_false(director_merge(director, SHARED_SHARD, east, NULL));
    assert_false(director_merge(director, 2, east, NULL));
    assert_true(director_merge(director, west, east, NULL));
    run_in_sight(ada, bob);
    assert_true(director_merge(director, SHARED_SHARD, west, NULL));
    run_in_sight(ada, bob);
    assert_int_equal(owner_of(bob), SHARED_SHARD);

    /* Replicas take whole areas. */
    for (int count = 0; count < 3; count++) {
        run_ticks(1);
        assert_true(director_add_replica(director, SHARED_SHARD, &east, NULL));
        run_in_sight(ada, bob);
        assert_int_equal(owner_of(ada), owner_of(bob));
    }
    assert_true(owner_of(ada) != SHARED_SHARD || owner_of(cy) != SHARED_SHARD);
}

TEST(an_area_starts_once_whatever_crashes)
{
    stand_player *ada = join_in("ada", "town", 10, 29.5F);
    set_gate(area_id("town"), true);
    stand_crash(stand_node_of(lands.stand, HOME_SHARD));
    run_ticks(100);
    assert_true(farthest_east(ada) == 99.5F);
    assert_string_equal(lands.starts, "world field mine town ");
}

static throng_id enter_crypt(const stand_player *player, throng_id party, uint32_t difficulty)
{
    throng_id avatar = avatar_of(player);
    assert_true(throng_enter_with(on_owner(avatar), avatar, "crypt", party, (throng_vec3){2, 2},
                                  trial_note(.number = difficulty)));
    run_ticks(4 * SETTLE_TICKS);
    return throng_where(on_owner(avatar), avatar).instance;
}

TEST(an_instance_has_its_own_map_doors_and_payload_and_lingers)
{
    stand_player *ada = join_as("ada");
    stand_player *bob = join_as("bob");
    throng_id first = enter_crypt(ada, 7, 3);
    enter_crypt(bob, 8, 5);
    assert_string_equal(lands.starts, "world field mine town crypt(3, 7) crypt(5, 8) ");
    assert_string_equal(throng_client_area(ada->client), "crypt");
    set_gate(first, true);
    assert_true(farthest_east(ada) == 19.5F);
    assert_true(farthest_east(bob) == 9.5F);

    teleport(avatar_of(ada), at(10, 10));
    run_ticks(8 * 25);
    assert_int_equal(enter_crypt(ada, 7, 4), first);
    teleport(avatar_of(ada), at(10, 10));
    run_ticks(11 * 25);
    assert_int_not_equal(enter_crypt(ada, 7, 4), first);
    assert_true(farthest_east(ada) == 9.5F);
}

TEST(an_avatar_whose_instance_is_gone_comes_out_where_it_fits)
{
    throng_id avatar = avatar_of(join_as("ada"));
    throng_world *world = on_owner(avatar);
    throng_id gone = throng_new_id(world);
    throng_teleport(world, avatar, (throng_place){{430, 20}, gone});
    run_ticks(8 * SETTLE_TICKS);
    throng_place out = throng_where(on_owner(avatar), avatar);
    assert_true(!out.instance && out.position.x == 399.5F && out.position.y == 20);
}

static bool can_cross_town(void)
{
    throng_world *world = on_shard(SHARED_SHARD);
    throng_place from = place_in("town", 20, 29.5F);
    const throng_vec3 to = {40, 29.5F};
    const throng_map *map = throng_map_at(world, from.instance);
    bool has_way = throng_path(map, from.position, to, 0.5F, NULL, 0).status == THRONG_PATH_FOUND;
    assert_int_equal(throng_query_ray(world, from, to, 0).hit, !has_way);
    assert_int_equal(throng_door_is_open(world, from.instance, throng_map_find(map, "gate")),
                     has_way);
    assert_false(throng_set_door(world, from.instance, throng_map_find(map, "wall"), true));
    return has_way;
}

TEST(a_door_changes_paths_movement_and_rays)
{
    stand_player *ada = join_in("ada", "town", 10, 29.5F);
    for (int turn = 0; turn < 4; turn++) {
        set_gate(area_id("town"), turn % 2);
        assert_int_equal(can_cross_town(), turn % 2);
        assert_true(farthest_east(ada) == (turn % 2 ? 99.5F : 29.5F));
    }
}

TEST(one_on_whom_a_door_shuts_walks_out_of_it)
{
    join_in("ada", "town", 10, 10);
    throng_world *world = on_shard(SHARED_SHARD);
    throng_id rock = trial_rock_spawn(world, place_in("town", 30.4F, 29.5F))->id;
    throng_vec3 memory = {0};
    for (int tick = 0;
         throng_walk(world, rock, (throng_vec3){20, 20}, 10, &memory) != THRONG_PATH_ARRIVED;
         tick++)
        assert_true(tick < 100);
    assert_true(throng_where(world, rock).position.x == 20);
}

/* Returns how many are within that distance of the quarry. */
static int check_pack(float distance)
{
    throng_world *world = on_shard(SHARED_SHARD);
    int near = 0;
    for (int index = 0; index < PACK; index++) {
        throng_vec3 own = throng_where(world, lands.pack[index]).position;
        near += throng_vec3_distance(own, throng_where(world, lands.quarry).position) < distance;
        for (int other = 0; other < index; other++)
            assert_true(
                throng_vec3_distance(own, throng_where(world, lands.pack[other]).position) >= 2);
    }
    return near;
}

TEST(a_pack_comes_through_a_narrow_door_and_keeps_apart)
{
    throng_id quarry = avatar_of(join_in("ada", "town", 60, 30));
    throng_world *world = on_shard(SHARED_SHARD);
    for (int index = 0; index < PACK; index++)
        lands.pack[index] = trial_rock_spawn(world, place_in("town", 12, 12))->id;
    lands.quarry = quarry;
    run_ticks(150);
    assert_int_equal(lands.statuses[0], THRONG_PATH_NONE);
    assert_int_equal(check_pack(12), 0);

    set_gate(area_id("town"), true);
    assert_in_range(lands.searches, 1, PACK / 3);
    for (int count = 0; count < 25 * 25; count++)
        check_pack(12);
    assert_int_equal(check_pack(16), PACK);
    int arrived = 0;
    for (int index = 0; index < PACK; index++)
        arrived += lands.statuses[index] == THRONG_PATH_ARRIVED;
    assert_in_range(arrived, 2, 4);
}

#define IN_LANDS(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int run_area_tests(void)
{
    const struct CMUnitTest tests[] = {
        IN_LANDS(each_area_has_its_own_map_and_entities),
        IN_LANDS(a_map_is_sent_only_to_those_in_it_and_once),
        IN_LANDS(an_area_gets_zones_of_its_own_and_goes_back),
        IN_LANDS(an_area_starts_once_whatever_crashes),
        IN_LANDS(an_instance_has_its_own_map_doors_and_payload_and_lingers),
        IN_LANDS(an_avatar_whose_instance_is_gone_comes_out_where_it_fits),
        IN_LANDS(a_door_changes_paths_movement_and_rays),
        IN_LANDS(one_on_whom_a_door_shuts_walks_out_of_it),
        IN_LANDS(a_pack_comes_through_a_narrow_door_and_keeps_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

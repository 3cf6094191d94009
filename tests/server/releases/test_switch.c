/* A running world takes up a new schema and version, with players in it and in the store. */
#include "cluster/keeper/survey.h"
#include "sim/stand.h"
#include "test.h"

#include <glib/gstdio.h>
#include <throng/generated.h>

#define HERO(fields) "name: saga\nentities: {hero: {fields: {position: position, " fields "}}}\n"

static const char first_schema[] = HERO("hp: u16, silver: u32");
static const char second_schema[] = HERO(
    "mana: {type: u8, default: 50}, gold: u32, health: u32") "renamed: {hero.hp: health}\ndropped: "
                                                             "[hero.silver]\n";

static struct {
    char *folder;
    loaded_game *first;
    store *kept;
    test_stand *stand;
    stand_player *here;
    GString *calls;
} scene;

static void set(throng_world *world, throng_id id, const char *name, uint32_t value)
{
    throng_entity *hero = throng_entity_edit(world, 0, id);
    throng_entity_write(hero, schema_find_child(&hero->type->root, name, strlen(name))->offset,
                        &value, 1);
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    set(world, avatar, "hp", 300);
    set(world, avatar, "silver", 1200);
}

static void migrate(throng_world *world, throng_id entity, const throng_former *former)
{
    g_string_append_printf(scene.calls, "%s:%u ", throng_account(world, entity),
                           throng_former_version(former));
    if (throng_former_has(former, "silver"))
        set(world, entity, "gold", (uint32_t)throng_former_number(former, "silver") / 100);
}

static void upgraded(throng_world *world, uint32_t from_version)
{
    (void)world;
    g_string_append_printf(scene.calls, "world:%u ", from_version);
}

static void write_file(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(scene.folder, name, NULL);
    if (text)
        g_file_set_contents(path, text, -1, NULL);
    else
        g_remove(path);
}

static loaded_game *load(const char *schema_text, const char *settings)
{
    static const throng_game callbacks = {sizeof callbacks, .join = join, .migrate = migrate,
                                          .upgraded = upgraded};
    write_file("schema.yaml", schema_text);
    throng_error error;
    loaded_game *game = game_load_with(scene.folder, settings, &callbacks, &error);
    if (!game)
        fail_msg("%s", error.message);
    return game;
}

static void deploy(const char *schema_text, const char *settings, bool is_rollback)
{
    loaded_game *game = load(schema_text, settings);
    assert_true(stand_deploy(scene.stand, game, is_rollback));
    stand_run_ticks(scene.stand, 40);
    assert_ptr_equal(scene.stand->running, game);
    assert_true(director_release_is_everywhere(stand_director(scene.stand)));
}

static double own(const stand_player *player, const char *field)
{
    return throng_value_number(
        throng_client_entity(player->client, throng_client_avatar(player->client)), field);
}

static stand_player *come_back(void)
{
    stand_player *away = stand_join(scene.stand, "away", NULL);
    stand_run_ticks(scene.stand, 20);
    return away;
}

static int set_up(void **state)
{
    (void)state;
    scene.folder = g_dir_make_tmp("throng-switch-XXXXXX", NULL);
    scene.calls = g_string_new(NULL);
    scene.kept = stand_open_store(NULL);
    write_file("world.yaml", "avatar: hero\n");
    scene.first = load(first_schema, NULL);
    scene.stand = stand_create(
        &(stand_options){scene.first, .zones = 2, .nodes = 2, .kept = scene.kept, .keepers = 1});
    scene.here = stand_join(scene.stand, "here", NULL);
    come_back();
    assert_true(keeper_kick(stand_keeper(scene.stand), "away", "go"));
    stand_run_ticks(scene.stand, 20);
    keeper_save_soon(stand_keeper(scene.stand));
    stand_run_ticks(scene.stand, 20);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    stand_destroy(scene.stand);
    game_free(scene.first);
    store_close(scene.kept);
    write_file("schema.yaml", NULL);
    write_file("world.yaml", NULL);
    g_remove(scene.folder);
    g_free(scene.folder);
    g_string_free(scene.calls, TRUE);
    return 0;
}

static void assert_second(const stand_player *player)
{
    assert_int_equal(own(player, "mana"), 50);
    assert_int_equal(own(player, "gold"), 12);
    assert_int_equal(own(player, "health"), 300);
    assert_int_equal(own(player, "hp"), 300);
    assert_int_equal(player->connections, 1);
}

static void assert_calls(const char *const *expected)
{
    size_t length = 0;
    for (; *expected; expected++) {
        assert_contains(scene.calls->str, *expected);
        length += strlen(*expected);
    }
    assert_int_equal(scene.calls->len, length);
    g_string_truncate(scene.calls, 0);
}

TEST(each_entity_is_migrated_once_when_it_is_next_met)
{
    deploy(first_schema, NULL, false);
    assert_calls((const char *[]){NULL});
    deploy(second_schema, "game_version=2", false);
    assert_second(scene.here);
    assert_calls((const char *[]){"here:1 ", "world:1 ", NULL});

    stand_crash(stand_node_of(scene.stand, HOME_SHARD));
    stand_run_ticks(scene.stand, 60);
    deploy(second_schema, "game_version=3", false);
    assert_calls((const char *[]){"here:2 ", "world:2 ", NULL});
    assert_second(come_back());
    assert_calls((const char *[]){"away:1 ", NULL});
}

TEST(a_stopped_world_is_migrated_as_it_starts)
{
    stand_destroy(scene.stand);
    game_free(scene.first);
    scene.first = load(second_schema, "game_version=2");
    scene.stand = stand_create(&(stand_options){scene.first, .kept = scene.kept});
    assert_second(come_back());
    assert_calls((const char *[]){"here:1 ", "world:1 ", "away:1 ", NULL});
}

TEST(a_rollback_undoes_renames_and_spares_stored_avatars)
{
    deploy(second_schema, NULL, false);
    deploy(first_schema, NULL, true);
    assert_int_equal(own(scene.here, "hp"), 300);
    assert_int_equal(own(scene.here, "silver"), 0);
    assert_int_equal(own(come_back(), "silver"), 1200);
}

/* As if the value had grown after the survey. */
TEST(a_value_that_does_not_fit_is_kept_until_a_schema_holds_it)
{
    deploy(HERO("hp: u8, silver: u32"), NULL, false);
    json_auto_t *faults = keeper_list_faults(stand_keeper(scene.stand), INT64_MAX, 10, NULL);
    assert_int_equal(json_array_size(faults), 1);
    assert_string_equal(json_string_value(json_object_get(json_array_get(faults, 0), "state")),
                        "kept");
    deploy(HERO("hp: u32, silver: u32"), NULL, false);
    stand_player *again = stand_join(scene.stand, "here", NULL);
    stand_run_ticks(scene.stand, 20);
    assert_int_equal(own(again, "hp"), 300);
}

static char *survey(const char *schema_text, bool is_rollback, throng_error *error)
{
    loaded_game *game = load(schema_text, NULL);
    game->schema->undoes = is_rollback;
    stand_follow_store(game, scene.kept);
    *error = (throng_error){0};
    json_auto_t *changes = survey_store(scene.kept, game, game->schema->generation - 1, error);
    game_free(game);
    return g_strdelimit(json_dumps(changes, JSON_COMPACT), "\"", '\'');
}

TEST(a_survey_counts_the_save_and_stored_avatars)
{
    throng_error error;
    g_autofree char *fine = survey(second_schema, false, &error);
    assert_int_equal(error.code, 0);
    assert_contains(fine, "{'what':'hero.mana','change':'defaulted','values':2}");
    assert_contains(fine, "{'what':'hero.silver','change':'dropped','values':2}");
    g_autofree char *narrow = survey(HERO("hp: u8, silver: u32"), false, &error);
    assert_contains(narrow, "{'what':'hero.hp','change':'refused','values':2}");
    assert_contains(error.message, "hero.hp, with a number");

    deploy(second_schema, "game_version=2", false);
    keeper_save_soon(stand_keeper(scene.stand));
    stand_run_ticks(scene.stand, 20);
    g_autofree char *back = survey(first_schema, true, &error);
    assert_contains(back, "{'what':'hero.gold','change':'refused','values':1}");
    assert_contains(error.message, "going back would lose");
}

TEST(a_default_must_suit_its_field)
{
    const char *const cases[] = {HERO("hp: {type: u8, default: 256}"),
                                 HERO("hp: {type: bool, default: often}"),
                                 HERO("hp: {type: string, max: 2, default: long}")};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        write_file("schema.yaml", cases[index]);
        throng_error error;
        assert_null(game_load_files(scene.folder, NULL, &error));
        assert_contains(error.message, "schema.yaml:2");
        assert_contains(error.message, "default");
    }
}

#define SWITCH(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SWITCH(each_entity_is_migrated_once_when_it_is_next_met),
        SWITCH(a_stopped_world_is_migrated_as_it_starts),
        SWITCH(a_rollback_undoes_renames_and_spares_stored_avatars),
        SWITCH(a_value_that_does_not_fit_is_kept_until_a_schema_holds_it),
        SWITCH(a_survey_counts_the_save_and_stored_avatars),
        SWITCH(a_default_must_suit_its_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

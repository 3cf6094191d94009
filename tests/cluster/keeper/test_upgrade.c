/* A world is saved under one schema, and opened under another. */
#include "cluster/keeper/keeper.h"
#include "model/entities/listing.h"
#include "model/schema/json.h"
#include "sim/stand.h"
#include "test.h"

#include <glib/gstdio.h>
#include <throng/generated.h>

static const char first_schema[] =
    "name: saga\n"
    "enums: {metal: [tin, iron, gold]}\n"
    "structs: {item: {metal: metal, count: u16}}\n"
    "entities:\n"
    "  hero: {fields: {position: position, hp: i16, title: {type: string, max: 8},\n"
    "    bag: {type: list, of: item, max: 3}, prices: {type: map, key: metal, of: float, max: 3},\n"
    "    big: u64, raw: {type: bytes, max: 4}, turn: quaternion}}\n"
    "  pet: {fields: {age: u8}}\n"
    "events: {chime: {times: u8}, gift: {amount: u8}}\n";

#define HERO_START "{'position':{'x':5.0,'y':6.5,'z':0.0},"
#define HERO_END                                                                                   \
    "'big':'18446744073709551615','raw':'AP8=','turn':{'x':0.0,'y':0.0,'z':0.1,'w':1.0}"
#define HERO_MIDDLE                                                                                \
    "'title':'Zoë','bag':[{'metal':'gold','count':300},{'metal':'iron','count':1}],"              \
    "'prices':{'gold':2.5,'iron':0.1},"
#define HERO HERO_START "'hp':-300," HERO_MIDDLE HERO_END "}"

static struct {
    char *folder;
    loaded_game *game;
    store *kept;
    test_stand *stand;
    throng_keeper *keeper;
    GString *heard;
    throng_id statue; /* In the area that started last. */
} scene;

static json_t *parse(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    return json_loads(quoted, 0, NULL);
}

static void assert_json(json_t *actual, const char *expected)
{
    g_autofree char *text = json_dumps(actual, JSON_COMPACT | JSON_REAL_PRECISION(6));
    assert_string_equal(g_strdelimit(text, "\"", '\''), expected);
    json_decref(actual);
}

static void pack_seven(const void *unused, uint32_t *words)
{
    (void)unused;
    words[0] = 7;
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    const schema *described = scene.game->schema;
    const schema_field *root = &scene.game->avatar->root;
    g_autofree uint32_t *words = g_new0(uint32_t, root->words);
    json_t *hero = parse(HERO);
    assert_true(value_from_json(root, hero, words, "hero", NULL));
    json_decref(hero);
    void *entity = throng_entity_edit(world, scene.game->avatar->index, avatar);
    throng_entity_write(entity, HEAD_WORDS, words + HEAD_WORDS, root->words - HEAD_WORDS);
    throng_entity_set_position(entity, (throng_vec3){5, 6.5F, 0});
    const throng_entity *pet =
        throng_entity_spawn(world, schema_find_type(described, "pet")->index, (throng_place){0});
    throng_set_parent(world, pet->id, avatar);
    throng_timer_start(world, avatar, "chime", 6, 0,
                       (throng_payload){schema_find_type(described, "chime")->index, pack_seven});
}

static void event(throng_world *world, const throng_event *arrived)
{
    const schema_field *root = &scene.game->schema->types.items[arrived->type].root;
    json_t *fields = value_to_json(root, arrived->words);
    g_autofree char *text = json_dumps(fields, JSON_COMPACT);
    g_string_append_printf(scene.heard, "%s:%s%s@%.0f ", throng_account(world, arrived->to),
                           root->name, g_strdelimit(text, "\"", '\''), floor(throng_time(world)));
    json_decref(fields);
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    if (!area)
        return;
    g_string_append_printf(scene.heard, "%s ", area);
    scene.statue = ((const throng_entity *)throng_entity_spawn(
                        world, scene.game->avatar->index, (throng_place){.instance = instance}))
                       ->id;
}

static void run_for(double seconds)
{
    for (int step = 0; step < seconds * 1e6 / STAND_STEP_US; step++) {
        stand_step(scene.stand);
        keeper_update(scene.keeper, scene.stand->now_us, scene.stand->now_us);
    }
}

static void stop(void)
{
    g_clear_pointer(&scene.keeper, keeper_destroy);
    g_clear_pointer(&scene.stand, stand_destroy);
    g_clear_pointer(&scene.game, game_free);
}

static void write_file(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(scene.folder, name, NULL);
    if (text)
        g_file_set_contents(path, text, -1, NULL);
    else
        g_remove(path);
}

/* `edits` are pairs of what to replace in the first schema, and with what. */
static void load(const char *settings, const char *const *edits)
{
    static const throng_game callbacks = {sizeof callbacks, .start = start, .join = join,
                                          .event = event};
    stop();
    g_autoptr(GString) text = g_string_new(first_schema);
    for (; edits && *edits; edits += 2)
        assert_true(g_string_replace(text, edits[0], edits[1], 1));
    write_file("schema.yaml", text->str);
    throng_error error;
    scene.game = game_load_with(scene.folder, settings, &callbacks, &error);
    if (!scene.game)
        fail_msg("%s", error.message);
    stand_follow_store(scene.game, scene.kept);
}

static void begin(void)
{
    scene.stand = stand_create(
        &(stand_options){scene.game, .zones = 2, .kept = scene.kept, .has_own_keeper = true});
    scene.keeper = keeper_create(scene.game, scene.stand->log, scene.kept);
    run_for(0.3);
}

/* Saves a world with "here" in it, and "away" in the store with a gift waiting. */
static int set_up(void **state)
{
    (void)state;
    scene.folder = g_dir_make_tmp("throng-upgrade-XXXXXX", NULL);
    scene.heard = g_string_new(NULL);
    scene.kept = keeper_open_store(NULL, scene.folder, NULL);
    write_file("world.yaml", "avatar: hero\ngrace_seconds: 60\n");
    load(NULL, NULL);
    begin();
    /* Sessions as the first release made them, from a wall clock: this one in the year 2100. */
    scene.stand->processes.items[0]->last_session = UINT64_C(4102444800000000) * 256;
    stand_join(scene.stand, "here", NULL);
    stand_join(scene.stand, "away", NULL);
    run_for(0.5);
    assert_true(keeper_kick(scene.keeper, "away", "go"));
    run_for(0.5);
    buffer payload = {0};
    json_t *gift = parse("{'type': 'gift', 'fields': {'amount': 9}}");
    assert_true(payload_from_json(scene.game->schema, gift, &payload, NULL));
    backend_message delivery = {.account = "away",
                                .payload = cursor_over(payload.items, payload.count)};
    assert_int_equal(keeper_deliver(scene.keeper, "1", "", &delivery, NULL), DELIVERY_STORED);
    json_decref(gift);
    free(payload.items);
    keeper_save_soon(scene.keeper);
    run_for(0.1);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    stop();
    store_close(scene.kept);
    write_file("schema.yaml", NULL);
    write_file("world.yaml", NULL);
    write_file("world.db", NULL);
    g_remove(scene.folder);
    g_free(scene.folder);
    g_string_free(scene.heard, TRUE);
    return 0;
}

static void assert_heroes(const char *expected, uint32_t children)
{
    begin();
    stand_join(scene.stand, "away", NULL);
    run_for(0.5);
    for (const char *const *account = (const char *[]){"here", "away", NULL}; *account; account++) {
        throng_id id = keeper_find_listed(scene.keeper, listing_hash_account(*account));
        const throng_entity *hero = keeper_find(scene.keeper, id);
        assert_non_null(hero);
        assert_json(value_to_json(&hero->type->root, hero->words), expected);
        assert_int_equal(entity_attachments(hero, ATTACHED_CHILD).count, children);
    }
}

TEST(fields_are_added_moved_widened_and_renamed)
{
    const char *const edits[] = {
        "entities:\n",
        "entities:\n  ogre:\n",
        "hp: i16",
        "mana: u8, health: i64",
        "count: u16",
        "count: u32, worn: bool",
        "[tin, iron, gold]",
        "[lead, gold, steel, tin]",
        "max: 8",
        "max: 20",
        "pet: {",
        "beast: {",
        "chime: {",
        "bell: {loud: bool, ",
        "amount: u8",
        "amount: float",
        "events:",
        "renamed: {hero.hp: health, pet: beast, metal.iron: steel, chime: bell}\nevents:",
        NULL};
    const char *expected =
        HERO_START "'mana':0,'health':'-300','title':'Zoë','bag':[{'metal':'gold','count':300,"
                   "'worn':false},{'metal':'steel','count':1,'worn':false}],"
                   "'prices':{'gold':2.5,'steel':0.1}," HERO_END "}";
    load("tick_rate=50", edits);
    assert_heroes(expected, 1);
    run_for(5);
    assert_contains(scene.heard->str, "away:gift{'amount':9.0}@");
    assert_contains(scene.heard->str, "here:bell{'loud':false,'times':7}@6 ");
    assert_contains(scene.heard->str, "away:bell{'loud':false,'times':7}@6 ");
    load("tick_rate=50", edits);
    assert_heroes(expected, 1);
}

static void run_and_save(const char *settings)
{
    load(settings, NULL);
    begin();
    keeper_save_soon(scene.keeper);
    run_for(0.5);
}

TEST(an_area_starts_once_and_goes_only_when_dropped)
{
    run_and_save("areas={town: }");
    run_and_save("areas={mine: , town: }");
    run_and_save("areas={town: , mine: }");
    assert_string_equal(scene.heard->str, "town mine ");
    assert_non_null(keeper_find(scene.keeper, scene.statue));

    load("areas={town: }", NULL);
    throng_error error;
    assert_false(keeper_recall(scene.kept, scene.game, &(layout){0}, NULL, &error));
    assert_contains(error.message, "write 'mine: dropped'");
    run_and_save("areas={town: , mine: dropped}");
    assert_null(keeper_find(scene.keeper, scene.statue));
    run_and_save("areas={town: }");
}

TEST(a_loss_is_refused_by_name_and_changes_nothing)
{
    const char *const cases[][3] = {
        {"hp: i16, ", "", "hero.hp, which the schema lacks"},
        {"hp: i16", "hp: u16", "hero.hp, with a number"},
        {"hp: i16", "hp: entity", "hero.hp, whose values"},
        {"big: u64", "big: i64", "hero.big, with a number"},
        {"count: u16", "count: u8", "'dropped: [item.count]'"},
        {"max: 8", "max: 3", "hero.title, with a value that is longer"},
        {"item, max: 3", "item, max: 1", "hero.bag, with more items"},
        {"iron, ", "", "metal.iron, which"},
        {"  pet: {fields: {age: u8}}\n", "", "has pet, which"},
        {"chime: {times: u8}, ", "", "has chime, which"},
        {", gift: {amount: u8}", "", "has gift, which"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        load(NULL, (const char *[]){cases[index][0], cases[index][1], NULL});
        throng_error error;
        saved_world saved = {0};
        assert_false(keeper_recall(scene.kept, scene.game, &(layout){0}, &saved, &error));
        assert_contains(error.message, cases[index][2]);
        assert_int_equal(error.code, THRONG_INVALID);
        saved_world_release(&saved);
    }
    load(NULL, NULL);
    assert_heroes(HERO, 1);
}

TEST(a_loss_that_is_meant_goes_through)
{
    const char *dropped =
        "{other: {}}\ndropped: [hero.hp, hero.title, item.count, metal.iron, pet, chime, gift]";
    load(NULL, (const char *[]){"hp: i16, ", "", "max: 8", "max: 3", "count: u16", "count: u8",
                                "iron, ", "", "  pet: {fields: {age: u8}}\n", "",
                                "{chime: {times: u8}, gift: {amount: u8}}", dropped, NULL});
    assert_heroes(HERO_START "'title':'Zo','bag':[{'metal':'gold','count':255},{'metal':'tin',"
                             "'count':1}],'prices':{'gold':2.5}," HERO_END "}",
                  0);
    run_for(6);
    assert_string_equal(scene.heard->str, "");
}

TEST(a_run_that_was_replaced_saves_nothing)
{
    test_stand *old_stand = g_steal_pointer(&scene.stand);
    throng_keeper *old = g_steal_pointer(&scene.keeper);
    begin();
    uint64_t saves = keeper_get_status(old)->saves;
    keeper_save_soon(old);
    for (int step = 0; step < 10; step++) {
        stand_step(old_stand);
        keeper_update(old, old_stand->now_us, old_stand->now_us);
    }
    assert_true(keeper_get_status(old)->superseded);
    assert_int_equal(keeper_get_status(old)->saves, saves);
    keeper_destroy(old);
    stand_destroy(old_stand);
}

TEST(no_session_of_an_earlier_run_locks_an_account_out)
{
    load(NULL, NULL);
    begin();
    stand_player *players[] = {stand_join(scene.stand, "here", NULL),
                               stand_join(scene.stand, "away", NULL)};
    run_for(0.5);
    for (size_t index = 0; index < COUNT_OF(players); index++) {
        assert_int_equal(throng_client_state(players[index]->client), THRONG_CLIENT_PLAYING);
        assert_int_equal(players[index]->connections, 1);
    }
}

#define UPGRADE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        UPGRADE(fields_are_added_moved_widened_and_renamed),
        UPGRADE(an_area_starts_once_and_goes_only_when_dropped),
        UPGRADE(a_loss_is_refused_by_name_and_changes_nothing),
        UPGRADE(a_loss_that_is_meant_goes_through),
        UPGRADE(no_session_of_an_earlier_run_locks_an_account_out),
        UPGRADE(a_run_that_was_replaced_saves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

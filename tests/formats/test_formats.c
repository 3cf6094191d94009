/* The samples in v1 are what the first release stored. Every later one must read them, so never
   make them again: add a folder for a new version. */
#include "base/compress.h"
#include "cluster/keeper/accounts.h"
#include "cluster/record/crash.h"
#include "cluster/record/recording.h"
#include "content/catalog/token.h"
#include "formats/hamlet.h"
#include "model/entities/describe.h"
#include "model/entities/listing.h"
#include "model/geometry/boxes.h"
#include "model/geometry/map.h"
#include "model/schema/tools.h"
#include "overlay/host/key_file.h"
#include "test.h"

#include <glib/gstdio.h>
#include <throng/forecast.h>
#include <throng/generated.h>
#include <throng/quest.h>

#define SAMPLES SOURCE_DIR "/tests/formats/v1/"
#define UPGRADE_ADVICE "; upgrade Throng"

/* Where the version is in a file that begins with eight letters. */
enum { VERSION_AT = 8 };

static loaded_game *game;
static char *folder;
static throng_error error;

static int begin(void **state)
{
    (void)state;
    game = hamlet_load();
    folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    return 0;
}

static int end(void **state)
{
    (void)state;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
    g_free(folder);
    game_free(game);
    return 0;
}

static GString *read_file(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_string_new_len(bytes, (gssize)size);
}

/* Returns the path of the copy. With `version_at` above 0, a later release seems to have made it.
 */
static char *copy_sample(const char *name, size_t version_at)
{
    g_autofree char *sample = g_strconcat(SAMPLES, name, NULL);
    g_autoptr(GString) bytes = read_file(sample);
    if (version_at)
        bytes->str[version_at] = '9';
    char *path = g_build_filename(folder, name, NULL);
    assert_true(g_file_set_contents_full(path, bytes->str, (gssize)bytes->len, 0, 0600, NULL));
    return path;
}

static void assert_fields(const throng_entity *entity, const char *expected)
{
    assert_non_null(entity);
    json_auto_t *described = entity_to_json(entity);
    g_autofree char *text = json_dumps(json_object_get(described, "fields"), JSON_COMPACT);
    g_strdelimit(text, "\"", '\'');
    assert_string_equal(text, expected);
}

/* With the timer and the pouch that every hero gets. */
static void assert_hero(const throng_entity *hero, const char *expected)
{
    assert_fields(hero, expected);
    assert_int_equal(entity_attachments(hero, ATTACHED_TIMER).count, 1);
    attachment_span children = entity_attachments(hero, ATTACHED_CHILD);
    assert_true(children.count == 1 && children.items);
    assert_fields(table_find(hero->table, children.items->key), "{'prices':{'a':2.5},'seal':''}");
}

#define HERO(place, name, gold)                                                                    \
    "{'position':{" place ",'z':0.0},'facing':0.0,'name':'" name "','gold':" gold                  \
    ",'wares':[{'mood':'glad','count':7}],'secret':'0'}"
#define ANN HERO("'x':90.25,'y':50.5", "ann", "110")

/* The store ----------------------------------------------------------------------------------- */

static const throng_entity *kept_hero(const throng_keeper *keeper, const char *account)
{
    return keeper_find(keeper, keeper_find_listed(keeper, listing_hash_account(account)));
}

static void assert_deliveries(throng_keeper *keeper)
{
    const account_book book = keeper_begin(keeper, STORE_READ);
    const account_ban ban = accounts_read_ban(&book, "cat");
    assert_true(keeper_commit(keeper, NULL));
    assert_string_equal(ban.reason, "cheating");
    assert_int_equal(
        keeper_deliver(keeper, "gift-1", "digest", &(backend_message){.account = "bob"}, NULL),
        DELIVERY_REPEATED);
    due_requests due = {0};
    keeper_take_requests(keeper, 8, 1, &due);
    assert_int_equal(due.count, 1);
    assert_non_null(due.items);
    assert_string_equal(due.items->sent.service, "shop");
    assert_string_equal(due.items->sent.account, "ann");
    free(due.items->payload.items);
    free(due.items);
}

/* Ann was playing. Bob had left, and a gift of 25 waited for him. */
TEST(a_saved_world_goes_on)
{
    g_free(copy_sample("world.db", 0));
    store *kept = keeper_open_store(NULL, folder, &error);
    assert_non_null(kept);
    test_stand *stand = stand_create(&(stand_options){game, .kept = kept, .has_own_keeper = true});
    throng_keeper *keeper = keeper_create(game, stand->log, kept);
    stand_join(stand, "ann", NULL);
    stand_join(stand, "bob", NULL);
    for (int step = 0; step < 200; step++) {
        stand_step(stand);
        keeper_update(keeper, stand->now_us, stand->now_us);
    }
    assert_hero(kept_hero(keeper, "ann"), ANN);
    assert_hero(kept_hero(keeper, "bob"), HERO("'x':100.0,'y':50.0", "bob", "135"));
    assert_non_null(keeper_find(keeper, keeper_find_listed(keeper, listing_hash_name("guild"))));
    assert_deliveries(keeper);
    keeper_destroy(keeper);
    stand_destroy(stand);

    store_begin(kept, STORE_WRITE);
    STORE_RUN(kept, "UPDATE throng_versions SET version = 99");
    assert_true(store_commit(kept, NULL));
    store_close(kept);
    assert_null(keeper_open_store(NULL, folder, &error));
    assert_contains(error.message, "its world tables are of version 99");
}

/* Files --------------------------------------------------------------------------------------- */

TEST(a_recording_plays)
{
    recording *tape = recording_open(SAMPLES "hamlet.rec", &error);
    assert_non_null(tape);
    assert_string_equal(tape->name, "hamlet");
    assert_int_equal(tape->tick_us, 40000);
    assert_false(tape->is_cut_short);
    assert_string_equal(throng_geometry_box(tape->geometry, 0)->material, "wall");
    recording_seek(tape, 25);
    throng_id ann =
        listing_find(table_find(&tape->table, DIRECTORY_ID), listing_hash_account("ann"));
    assert_hero(table_find(&tape->table, ann), HERO("'x':100.0,'y':50.0", "ann", "100"));
    recording_seek(tape, tape->last_tick);
    assert_hero(table_find(&tape->table, ann), ANN);
    recording_close(tape);

    g_autofree char *later = copy_sample("hamlet.rec", VERSION_AT);
    assert_null(recording_open(later, &error));
    assert_contains(error.message, UPGRADE_ADVICE);
}

TEST(a_recording_has_its_areas)
{
    recording *tape = recording_open(SOURCE_DIR "/tests/formats/v2/lands.rec", &error);
    assert_non_null(tape);
    recorded_area area;
    assert_true(recording_find_area(tape, area_id("town"), &area));
    assert_string_equal(area.name, "town");
    throng_geometry *geometry = geometry_read(&area.geometry);
    assert_string_equal(throng_geometry_box(geometry, 2)->material, "door");
    geometry_free(geometry);
    recording_close(tape);
}

static uint64_t crashed_tick;

static void check_the_crashed_tick(throng_world *world)
{
    assert_int_equal(throng_tick(world), crashed_tick);
    assert_hero(throng_entity_see(world, HAMLET_HERO, throng_find_account(world, "ann")), ANN);
    hamlet_on_tick = NULL;
}

/* It is the tick in which Ann took her one step. */
static void assert_crash_runs(const char *path, uint64_t tick)
{
    crash_file file;
    assert_true(crash_read(&file, path, &error));
    assert_string_equal(file.folder, "hamlet");
    crashed_tick = tick;
    hamlet_on_tick = check_the_crashed_tick;
    assert_true(crash_run(&file, game, &(shard_hooks){0}, &error));
    assert_null(hamlet_on_tick);
    crash_release(&file);
}

TEST(a_crash_file_runs_its_tick)
{
    assert_crash_runs(SAMPLES "hamlet.crash", 35);
    assert_crash_runs(SAMPLES "../v2/hamlet.crash", 34);

    crash_file file;
    g_autofree char *later = copy_sample("hamlet.crash", VERSION_AT);
    assert_false(crash_read(&file, later, &error));
    assert_contains(error.message, UPGRADE_ADVICE);
    crash_release(&file);
}

/* The samples are compressed only to keep them small. */
static buffer read_model(const char *path)
{
    g_autoptr(GString) packed = read_file(path);
    buffer model = {0};
    assert_true(compress_expand(cursor_over(packed->str, packed->len), &model));
    assert_non_null(model.items);
    return model;
}

/* It has seen six rounds of 100, 110 and so on to 190. */
TEST(a_forecast_model_knows_its_rhythm)
{
    buffer model = read_model(SAMPLES "auto.model.zst");
    throng_forecaster *forecaster = throng_forecaster_load(model.items, model.count, &error);
    assert_non_null(forecaster);
    assert_float_equal(throng_forecaster_predict(forecaster, 60), 100, 0.5);
    assert_true(throng_forecaster_observe(forecaster, 3600, 100));
    assert_float_equal(throng_forecaster_predict(forecaster, 60), 110, 0.5);
    throng_forecaster_destroy(forecaster);

    model.items[VERSION_AT]++;
    assert_null(throng_forecaster_load(model.items, model.count, &error));
    assert_contains(error.message, UPGRADE_ADVICE);
    free(model.items);
}

/* It has seen one of its two subareas gain 10 at each step. */
TEST(a_spatial_model_knows_its_trend)
{
    buffer model = read_model(SAMPLES "spatial.model.zst");
    throng_spatial *spatial = throng_spatial_load(model.items, model.count, &error);
    assert_non_null(spatial);
    for (int step = 0; step < 3; step++)
        throng_spatial_observe_counts(spatial, (double[]){300 + 10 * step, 50});
    double counts[2];
    throng_spatial_predict(spatial, 0.5, counts);
    assert_float_equal(counts[0], 323.2, 0.5);
    assert_float_equal(counts[1], 50, 1);
    throng_spatial_destroy(spatial);

    model.items[VERSION_AT]++;
    assert_null(throng_spatial_load(model.items, model.count, &error));
    assert_contains(error.message, UPGRADE_ADVICE);
    free(model.items);
}

TEST(an_overlay_key_opens)
{
    uint8_t key[THRONG_OVERLAY_KEY_BYTES];
    assert_true(key_file_read(SAMPLES "overlay.key", key, &error));
    for (size_t index = 0; index < sizeof key; index++)
        assert_int_equal(key[index], index);

    g_autofree char *later = copy_sample("overlay.key", strlen("throng-overlay-key-"));
    assert_false(key_file_read(later, key, &error));
    assert_contains(error.message, UPGRADE_ADVICE);
}

TEST(a_puzzle_token_is_honoured)
{
    static const char *const tokens[] = {
        "p1.86f604488b5c1c02ac5ab9fec495d762321e31b4a096921de2cb5f1a80382af7.2000000000.YWRh",
        "p2.a4dc193f81abaf1f24a793a9258fc30a65d66d73ed5508187477c0a0bd3a8345.2000000000.17.YWRh"};
    for (size_t index = 0; index < COUNT_OF(tokens); index++) {
        uint64_t issued_us;
        g_autofree char *player = puzzle_token_read((uint8_t[32]){1}, tokens[index], 0, &issued_us);
        assert_non_null(player);
        assert_string_equal(player, "ada");
        assert_int_equal(issued_us, index ? 17 : 0);
    }
}

/* Files that people write. The other tests here have opened hamlet's world, schema and map. ---- */

static throng_quest_zone *read_zone(const char *text)
{
    throng_quest_zone_options options = {
        .size = sizeof options, .file = "quests.yaml", .text = text, .text_size = strlen(text)};
    return throng_quest_zone_create(&options, &error);
}

TEST(a_quest_zone_opens)
{
    g_autoptr(GString) text = read_file(SOURCE_DIR "/tests/formats/hamlet/quests.yaml");
    throng_quest_zone *zone = read_zone(text->str);
    assert_non_null(zone);
    assert_string_equal(throng_quest_at(zone, 1)->name, "crows");
    assert_int_equal(throng_quest_at(zone, 1)->count, 5);
    assert_string_equal(throng_quest_hub_at(zone, 0)->place, "the Square");
    throng_quest_zone_destroy(zone);
}

TEST(later_yaml_is_refused_for_its_version_and_not_for_its_keys)
{
    const char text[] = "novelty: 1\nversion: 2\n";
    const char advice[] = ":2: version is 2, and this release reads 1; upgrade Throng";
    g_autofree char *path = g_build_filename(folder, "world.yaml", NULL);
    assert_true(g_file_set_contents_full(path, text, -1, 0, 0600, NULL));
    assert_null(game_load(folder, NULL, &error));
    assert_contains(error.message, advice);
    assert_null(schema_load(path, &error));
    assert_contains(error.message, advice);
    assert_null(read_zone(text));
    assert_contains(error.message, advice);
    yaml_value *root = yaml_read_file(path, NULL);
    assert_false(map_parse(root, NULL, &error));
    assert_contains(error.message, advice);
    yaml_free(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_world_goes_on),
        cmocka_unit_test(a_recording_plays),
        cmocka_unit_test(a_recording_has_its_areas),
        cmocka_unit_test(a_crash_file_runs_its_tick),
        cmocka_unit_test(a_forecast_model_knows_its_rhythm),
        cmocka_unit_test(a_spatial_model_knows_its_trend),
        cmocka_unit_test(an_overlay_key_opens),
        cmocka_unit_test(a_puzzle_token_is_honoured),
        cmocka_unit_test(a_quest_zone_opens),
        cmocka_unit_test(later_yaml_is_refused_for_its_version_and_not_for_its_keys),
    };
    return cmocka_run_group_tests(tests, begin, end);
}

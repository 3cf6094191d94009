/* world.yaml, `--set`, map files, and what a module can ask for as it loads. */
#include "test.h"

#include "model/game/game.h"

#include <glib/gstdio.h>

static const throng_game no_callbacks = {sizeof no_callbacks};

typedef struct game_files {
    const char *world; /* Follows a first line that names the avatar. */
    const char *map, *set;
    const throng_game *callbacks;
} game_files;

static loaded_game *load(game_files given, throng_error *error)
{
    g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    g_autofree char *world =
        g_strconcat("avatar: hero\n", given.map ? "map: map.yaml\n" : "", given.world, NULL);
    const char *files[][2] = {
        {"world.yaml", world},
        {"schema.yaml", "name: tiny\nentities: {hero: {fields: {position: position}}, sky: }"},
        {"map.yaml", given.map ? given.map : ""},
    };
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t index = 0; index < COUNT_OF(files); index++) {
        g_ptr_array_add(paths, g_build_filename(folder, files[index][0], NULL));
        g_file_set_contents_full(paths->pdata[index], files[index][1], -1, 0, 0600, NULL);
    }
    loaded_game *game =
        game_load_with(folder, given.set, given.callbacks ? given.callbacks : &no_callbacks, error);
    for (guint index = 0; index < paths->len; index++)
        g_remove(paths->pdata[index]);
    g_rmdir(folder);
    return game;
}

static void assert_refused(game_files given, const char *complaint)
{
    throng_error error = {0};
    game_free(load(given, &error));
    assert_contains(error.message, complaint);
    assert_int_equal(error.code, THRONG_INVALID);
}

TEST(one_line_is_a_world)
{
    loaded_game *game = load((game_files){0}, NULL);
    assert_non_null(game);
    assert_string_equal(game->name, "tiny");
    assert_int_equal(game->tick_us, 40000);
    assert_false(game->guests);
    game_free(game);
}

TEST(the_default_bandwidth_suffices_at_any_tick_rate)
{
    loaded_game *game = load((game_files){"tick_rate: 240"}, NULL);
    assert_non_null(game);
    assert_int_equal(game->bandwidth, 72000);
    game_free(game);
}

TEST(mistakes_in_a_world_are_reported_by_line)
{
    assert_refused((game_files){"tickrate: 5"},
                   "world.yaml:2: unknown key 'tickrate' in the file; did you mean 'tick_rate'?");
    assert_refused((game_files){"tick_rate: 0"}, "world.yaml:2: tick_rate is 0; use 1 to 240");
    assert_refused((game_files){"reach: 30m"}, "write a plain number");
    assert_refused((game_files){"bounds: [0, 0, 5]"}, "give 4");
    assert_refused((game_files){"bounds: [9, 0, 5, 5]"}, "world.yaml:2: bounds hold nothing");
    assert_refused((game_files){"instances: {cave: {capacty: 2}}"}, "did you mean 'capacity'?");
    assert_refused((game_files){"settings: [a]"}, "world.yaml:2: settings is a list");
    assert_refused((game_files){"schema: absent.yaml"}, "absent.yaml: No such file");
}

TEST(a_missing_module_is_reported)
{
    throng_error error;
    assert_null(game_load(SOURCE_DIR "/tests/cluster/shard/world", NULL, &error));
    assert_contains(error.message, "trial.so");
    assert_contains(error.message, "build the module first");
}

static const void *load_assets(throng_loader *loader)
{
    double *numbers = throng_loader_allocate(loader, 4 * sizeof *numbers);
    size_t size = 0;
    throng_loader_read(loader, "map.yaml", &size);
    numbers[0] = throng_loader_setting(loader, "gravity", 1);
    numbers[1] = throng_loader_setting(loader, "wind", 2);
    numbers[2] = throng_loader_setting(loader, "absent", 3);
    numbers[3] = (double)size;
    if (numbers[0] < 0)
        throng_loader_fail(loader, "gravity is %g", numbers[0]);
    if (numbers[1] < 0)
        throng_loader_read(loader, "winds.txt", NULL);
    return numbers;
}

static const throng_game with_assets = {sizeof with_assets, .load = load_assets};
static const char settings[] = "settings: {gravity: 9, wind: 4}";

TEST(set_overrides_keys_and_settings)
{
    loaded_game *game =
        load((game_files){settings, "{}\n\n\n",
                          "avatar=Hero\ntick_rate=50\nwind = 7\nbounds=[0,0,8,8]\n", &with_assets},
             NULL);
    assert_non_null(game);
    assert_int_equal(game->tick_us, 20000);
    assert_true(throng_geometry_bounds(game->geometry)->max.x == 8);
    assert_memory_equal(game->assets, ((double[]){9, 7, 3, 5}), 4 * sizeof(double));
    game_free(game);
}

TEST(mistakes_in_set_are_reported)
{
    assert_refused((game_files){settings, .set = "gravty=1"}, "did you mean 'gravity'?");
    assert_refused((game_files){.set = "tick_rate"}, "--set is 'tick_rate'; write KEY=VALUE");
    assert_refused((game_files){.set = "reach=1\ntick_rate\n"}, "--set is 'tick_rate'; write KEY");
    assert_refused((game_files){.set = "tick_rate=fast"}, "--set:1: tick_rate is 'fast'");
    assert_refused((game_files){.set = "avatar=sky"}, "no entity type with a position");
    assert_refused((game_files){settings, .set = "settings={wind: 1}"}, "--set wind=");
    assert_refused((game_files){"settings: {reach: 2}"}, "world.yaml:2: 'reach' is also a key");
}

TEST(a_module_can_refuse_to_start)
{
    assert_refused((game_files){settings, NULL, "gravity=-1", &with_assets}, "gravity is -1");
    assert_refused((game_files){settings, NULL, "wind=-1", &with_assets}, "winds.txt");
    assert_refused((game_files){settings, NULL, "wind=high", &with_assets}, "wind is 'high'");
}

#define WALL "materials: {wall: {tile: '#', blocks: all, height: 2}}\n"

TEST(tiles_merge_into_boxes_from_the_least_corner)
{
    loaded_game *game = load((game_files){"bounds: [10, 20, 50, 50]",
                                          WALL "tile_size: 2\ntiles: |\n  .##\n  .##\n  #\n"},
                             NULL);
    assert_non_null(game);
    const throng_box *box = throng_geometry_box(game->geometry, 0);
    assert_memory_equal(box, ((float[]){12, 20, 0, 16, 24, 2}), 6 * sizeof(float));
    assert_string_equal(box->material, "wall");
    assert_int_equal(box->blocks, THRONG_BLOCKS_MOVEMENT | THRONG_BLOCKS_RAYS);
    assert_true(throng_geometry_box(game->geometry, 1)->min.y == 24);
    assert_null(throng_geometry_box(game->geometry, 2));
    game_free(game);
}

TEST(mistakes_in_a_map_are_reported_by_line)
{
    assert_refused((game_files){.map = WALL "tiles: |\n  ##\n  #x\n"},
                   "map.yaml:4: no material has the tile 'x' in column 2");
    assert_refused((game_files){"bounds: [0, 0, 2, 9]", WALL "tiles: |\n  ##\n  ..#\n"},
                   "map.yaml:4: the tile in column 3 lies outside");
    assert_refused((game_files){.map = WALL "boxes: [{material: wal, min: [], max: []}]"},
                   "map.yaml:2: material is 'wal'; did you mean 'wall'?");
    assert_refused((game_files){.map = WALL "boxes: [{material: wall}]"}, "needs material, min");
    assert_refused(
        (game_files){.map = WALL "boxes: [{material: wall, min: [1, 1, 1], max: [2, 0, 2]}]"},
        "swap them");
    assert_refused((game_files){.map = "materials: {a: {tile: x}, b: {tile: x}}"}, "not yet taken");
    assert_refused((game_files){.map = ""}, "map.yaml:1: the map is empty");
    assert_refused((game_files){.map = "materials:\n  wall:\n  Wall:\n"}, "map.yaml:3: ");
}

#define LANDS SOURCE_DIR "/tests/cluster/shard/lands/maps"

TEST(a_folder_gives_the_areas_that_are_not_named_otherwise)
{
    loaded_game *game = load((game_files){"map: " LANDS "/field.tmx\n"
                                          "areas:\n"
                                          "  rest: {map: {file: " LANDS ", scale: 2}}\n"
                                          "  pit: " LANDS "/mine.tmx\n"
                                          "  crypt: dropped\n"},
                             NULL);
    assert_int_equal(game->areas.all.count, 2);
    assert_true(areas_bounds(&game->areas, area_id("pit"))->max.x == 40);
    assert_true(areas_bounds(&game->areas, area_id("town"))->max.x == 200);
    game_free(game);
}

TEST(mistakes_in_areas_are_reported)
{
    assert_refused((game_files){"areas: nowhere"}, "nowhere is no folder with .tmx or .tmj maps");
    assert_refused((game_files){"areas: {town: town.tmx}"}, "town.tmx");
    assert_refused((game_files){"areas: {town: {mpa: a}}"}, "did you mean 'map'?");
    assert_refused((game_files){"areas: [town]"}, "world.yaml:2: ");
    assert_refused((game_files){"areas: " LANDS "\ninstances: {town: }"},
                   "world.yaml:2: two areas are named 'town'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_line_is_a_world),
        cmocka_unit_test(the_default_bandwidth_suffices_at_any_tick_rate),
        cmocka_unit_test(mistakes_in_a_world_are_reported_by_line),
        cmocka_unit_test(a_folder_gives_the_areas_that_are_not_named_otherwise),
        cmocka_unit_test(mistakes_in_areas_are_reported),
        cmocka_unit_test(a_missing_module_is_reported),
        cmocka_unit_test(set_overrides_keys_and_settings),
        cmocka_unit_test(mistakes_in_set_are_reported),
        cmocka_unit_test(a_module_can_refuse_to_start),
        cmocka_unit_test(tiles_merge_into_boxes_from_the_least_corner),
        cmocka_unit_test(mistakes_in_a_map_are_reported_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Maps from Tiled, as a game gets them. tests/cli/map.mjs has the encodings and the mistakes. */
#include "test.h"

#include "base/random.h"
#include "model/game/game.h"
#include "model/map/loaded_map.h"

static const void *keep_map(throng_loader *loader)
{
    return throng_loader_map(loader);
}

static loaded_game *load_town(const char *ending)
{
    g_autofree char *set =
        g_strdup_printf("map={file: maps/town.%s, scale: 2, collision: [WATER]}", ending);
    throng_game callbacks = {sizeof callbacks, .load = keep_map};
    throng_error error;
    loaded_game *game = game_load_with(SOURCE_DIR "/tests/model/town", set, &callbacks, &error);
    if (!game)
        fail_msg("%s", error.message);
    assert_non_null(game);
    return game;
}

static void assert_at(throng_vec3 point, float x, float y)
{
    assert_float_equal(point.x, x, 1e-4);
    assert_float_equal(point.y, y, 1e-4);
}

static void assert_boxes(const throng_map *map, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(throng_map_geometry(map), index)); index++)
        g_string_append_printf(text, "[%g %g %g %g]", box->min.x + 0.0, box->min.y + 0.0,
                               box->max.x, box->max.y);
    assert_string_equal(text->str, expected);
}

static void assert_camp(const throng_object *camp)
{
    assert_non_null(camp);
    assert_string_equal(camp->class_name, "spawn");
    assert_string_equal(camp->layer, "Things");
    assert_int_equal(camp->shape, THRONG_SHAPE_RECTANGLE);
    assert_at(camp->position, 4, 2);
    assert_at(camp->middle, 6, 3);
    assert_int_equal(camp->property_count, 7);
    assert_int_equal(throng_object_property(camp, "count")->type, THRONG_PROPERTY_INT);
    assert_int_equal(throng_object_property(camp, "guards")->type, THRONG_PROPERTY_OBJECT);
    assert_true(throng_object_number(camp, "rate", 0) == 0.45);
    assert_true(throng_object_number(camp, "tint", 0) == 0x80ff0000);
    assert_true(throng_object_number(camp, "level", 0) == 12);
    assert_true(throng_object_number(camp, "sign", -1) == -1);
    assert_true(throng_object_number(camp, "boss.health", 0) == 90);
    assert_string_equal(throng_object_text(camp, "sign", ""), "Two\nlines & {more}");
    assert_string_equal(throng_object_text(camp, "absent", "none"), "none");
}

TEST(both_formats_give_the_same_town)
{
    for (int format = 0; format < 2; format++) {
        loaded_game *game = load_town(format ? "tmj" : "tmx");
        const throng_map *map = game->assets;
        assert_at(throng_geometry_bounds(game->geometry)->max, 16, 6);
        /* A post's shape flipped five ways, a solid tile, the lamp's shape, and the water. */
        assert_boxes(map, "[0 0 1 0.5][3 0 4 0.5][4 1.5 5 2][6 0 6.5 1][9.5 0 10 1]"
                          "[10 0 12 3][14 2 16 6]");
        assert_camp(throng_map_find(map, "camp"));

        const throng_object *lamp = throng_map_object(map, 1);
        assert_string_equal(lamp->name, "lamp");
        assert_string_equal(lamp->class_name, "post");
        assert_at(lamp->min, 10, 2);
        assert_true(throng_object_number(lamp, "watts", 0) == 60);
        assert_true(throng_object_number(lamp, "lit", 0) == 1);
        assert_string_equal(throng_object_text(lamp, "wood", ""), "oak");

        const throng_object *patrol = throng_map_find(map, "patrol");
        assert_int_equal(patrol->shape, THRONG_SHAPE_POLYLINE);
        assert_int_equal(patrol->point_count, 3);
        assert_at(patrol->points[2], 1, 4);
        assert_null(throng_map_object(map, 3));
        game_free(game);
    }
}

/* The path is the text. */
static char *read_path_itself(const char *path, size_t *size, throng_error *error)
{
    (void)error;
    *size = strlen(path) - strlen(".tmx");
    return g_strndup(path, *size);
}

static throng_map *load_text(const char *orientation, int tile_width, const char *body)
{
    g_autofree char *text = g_strdup_printf("<map orientation='%s' width='20' height='20' "
                                            "tilewidth='%d' tileheight='10'>%s</map>.tmx",
                                            orientation, tile_width, body);
    throng_error error;
    throng_map *map = map_load(&(map_options){text, .tiled.read = read_path_itself}, &error);
    if (!map)
        fail_msg("%s", error.message);
    return map;
}

TEST(an_isometric_map_is_laid_flat)
{
    throng_map *map = load_text(
        "isometric", 20,
        "<tileset firstgid='1' tilewidth='20' tileheight='30'><tile id='0'><objectgroup>"
        "<object x='10' y='20'><polygon points='0,0 10,5 0,10 -10,5'/></object>"
        "</objectgroup></tile></tileset>"
        "<tileset firstgid='2' tilewidth='20' tileheight='30'>"
        "<grid orientation='isometric' width='20' height='10'/>"
        "<tile id='0'><objectgroup><object width='5' height='10'/></objectgroup></tile></tileset>"
        "<layer width='3' height='2'><data encoding='csv'>0,0,2,1,0,0</data></layer>"
        "<objectgroup name='Collision' offsetx='20'>"
        "<object x='50' y='70' width='20' height='10'/></objectgroup>"
        "<objectgroup><object gid='1' x='110' y='110'/></objectgroup>");
    assert_boxes(map, "[0 1 1 2][2 0 2.5 1][6 6 8 7][10 10 11 11]");
    map_free(map);
}

/* Below 0 inside. */
typedef double distance_function(double x, double y);

static double from_circle(double x, double y)
{
    return hypot(x - 10, y - 10) - 6;
}

static double from_diamond(double x, double y)
{
    double along = fabs((x - 10 + y - 2) * M_SQRT1_2 - 5) - 5;
    double across = fabs((y - 2 - (x - 10)) * M_SQRT1_2 - 2) - 2;
    return hypot(fmax(along, 0), fmax(across, 0)) + fmin(fmax(along, across), 0);
}

static void assert_covered(const char *object, distance_function *distance)
{
    g_autofree char *body = g_strdup_printf("<objectgroup>%s</objectgroup>", object);
    throng_map *map = load_text("orthogonal", 10, body);
    assert_in_range(map->geometry->boxes.count, 20, 120);
    rng random = {1};
    for (int count = 0; count < 20000; count++) {
        throng_vec3 spot = {random_between(&random, 0, 20), random_between(&random, 0, 20)};
        bool is_open = throng_geometry_fits(map->geometry, spot, 0);
        double away = distance(spot.x, spot.y);
        assert_true(is_open ? away > -1.0 / 50 : away <= COVER_ERROR);
    }
    map_free(map);
}

TEST(slanted_shapes_are_covered_closely)
{
    assert_covered("<object class='Collision' x='40' y='40' width='120' height='120'><ellipse/>"
                   "</object>",
                   from_circle);
    assert_covered("<object x='100' y='20' width='100' height='40' rotation='45'><properties>"
                   "<property name='collision' type='bool' value='true'/></properties></object>",
                   from_diamond);
}

TEST(hollow_polygons_and_lines_block_only_where_they_are)
{
    throng_map *map =
        load_text("orthogonal", 10,
                  "<group name='collision'><objectgroup>"
                  "<object><polygon points='0,0 30,0 30,20 20,20 20,10 10,10 10,20 0,20'/></object>"
                  "<object x='50'><polyline points='0,0 0,30 20,30'/></object>"
                  "<object x='90'><point/></object>"
                  "<object x='90' width='9' height='9'><properties>"
                  "<property name='collision' value='false'/></properties></object>"
                  "</objectgroup></group>");
    assert_boxes(map, "[0 1 1 2][0 0 3 1][2 1 3 2][5 0 5 3][5 3 7 3]");
    map_free(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_formats_give_the_same_town),
        cmocka_unit_test(an_isometric_map_is_laid_flat),
        cmocka_unit_test(slanted_shapes_are_covered_closely),
        cmocka_unit_test(hollow_polygons_and_lines_block_only_where_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

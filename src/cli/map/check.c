#include "base/report.h"
#include "cli/map/map.h"
#include "cli/output.h"
#include "model/path/mesh.h"

enum { PICTURE_SIDE = 400, MOST_LISTED = 1000 };
enum { REACHABLE, CUT_OFF, BLOCKED };

/* The open ground, of which the largest part counts as reachable. */
typedef struct survey {
    const throng_map *map;
    mesh ground;
    uint32_t main_region, region_count;
} survey;

static void find_main_region(survey *all)
{
    g_autofree double *areas = g_new0(double, all->ground.cells.count + 1);
    for (uint32_t index = 0; index < all->ground.cells.count; index++) {
        const mesh_cell *cell = &all->ground.cells.items[index];
        all->region_count += cell->region == index;
        areas[cell->region] += (double)(cell->right - cell->left) * (cell->y[1] - cell->y[0]);
        if (areas[cell->region] > areas[all->main_region])
            all->main_region = cell->region;
    }
}

/* Ground counts if the body can cover it. */
static int judge(const survey *all, throng_vec3 point)
{
    const mesh *ground = &all->ground;
    const mesh_cell *cell = mesh_locate(ground, &point, ground->radius + 2 * ground->margin);
    return !cell ? BLOCKED : cell->region == all->main_region ? REACHABLE : CUT_OFF;
}

static json_int_t count_blocked_tiles(const throng_map *map)
{
    const flat_box *extent = &map->art.extent;
    json_int_t count = 0;
    for (int row = extent->min[1]; row < extent->max[1]; row++) {
        for (int column = extent->min[0]; column < extent->max[0]; column++) {
            throng_vec3 middle = {(column + 0.5) * map->scale, (row + 0.5) * map->scale};
            count += !throng_geometry_fits(map->geometry, middle, 0);
        }
    }
    return count;
}

/* A report's y runs up from 0, and a map's down. */
static void add_point(GArray *marks, const throng_box *bounds, double x, double y)
{
    g_array_append_vals(marks, (double[]){x - bounds->min.x, bounds->max.y - y}, 2);
}

static void add_marks(report_map *picture, const char *name, report_shape shape, GArray *marks)
{
    if (marks->len)
        report_map_add(picture,
                       &(report_marks){name, shape, marks->len / 2, (double *)marks->data});
    g_array_unref(marks);
}

static void draw(report *page, const survey *all)
{
    const throng_box *bounds = &all->map->geometry->bounds;
    throng_vec3 size = throng_vec3_sub(bounds->max, bounds->min);
    double step = fmaxf(size.x, size.y) / PICTURE_SIDE;
    report_heat heat = {"(0 is reachable, 1 cut off, and 2 blocked)", ceil(size.x / step),
                        ceil(size.y / step), .high = BLOCKED};
    g_autofree double *values = g_new(double, heat.columns *heat.rows);
    for (uint32_t row = 0; row < heat.rows; row++) {
        for (uint32_t column = 0; column < heat.columns; column++)
            values[row * heat.columns + column] =
                judge(all, (throng_vec3){bounds->min.x + (column + 0.5) * size.x / heat.columns,
                                         bounds->max.y - (row + 0.5) * size.y / heat.rows});
    }
    heat.values = values;
    report_map *picture = report_add_map(
        page, &(report_map_options){"Where a body can go",
                                    "The first row is at the top. What is cut off is open, but "
                                    "has no way to the largest open part.",
                                    size.x, size.y, .wide = true});
    report_map_set_heat(picture, &heat);

    GArray *marks[] = {g_array_new(FALSE, FALSE, sizeof(double)),
                       g_array_new(FALSE, FALSE, sizeof(double))};
    const throng_object *object;
    for (uint32_t index = 0; (object = throng_map_object(all->map, index)); index++)
        add_point(marks[judge(all, object->middle) != REACHABLE], bounds, object->middle.x,
                  object->middle.y);
    add_marks(picture, "Objects", REPORT_DOTS, marks[0]);
    add_marks(picture, "Objects out of reach", REPORT_DOTS, marks[1]);
}

static json_t *list_objects(const survey *all)
{
    static const char *const verdicts[] = {"reachable", "cut off", "blocked"};
    json_t *rows = json_array();
    for (uint32_t index = 0; index < MIN(all->map->art.objects.count, MOST_LISTED); index++) {
        const throng_object *object = throng_map_object(all->map, index);
        json_array_append_new(rows, json_pack("{sI ss ss sf sf ss}", "id", (json_int_t)object->id,
                                              "name", object->name, "class", object->class_name,
                                              "x", object->middle.x, "y", object->middle.y,
                                              "middle", verdicts[judge(all, object->middle)]));
    }
    return rows;
}

static json_t *summarise(const survey *all)
{
    const throng_map *map = all->map;
    const flat_box *extent = &map->art.extent;
    throng_vec3 size = throng_vec3_sub(map->geometry->bounds.max, map->geometry->bounds.min);
    json_t *result = map->scale
                         ? json_pack("{si si sI}", "width", (int)(extent->max[0] - extent->min[0]),
                                     "height", (int)(extent->max[1] - extent->min[1]),
                                     "blocked_tiles", count_blocked_tiles(map))
                         : json_pack("{sf sf}", "width", size.x, "height", size.y);
    json_object_update_new(result,
                           json_pack("{si si si}", "objects", map->art.objects.count, "boxes",
                                     map->geometry->boxes.count, "open_parts", all->region_count));
    return result;
}

static bool write_report(const survey *all, json_t *result, const char *path, throng_error *error)
{
    g_autofree char *name = g_path_get_basename(all->map->file ? all->map->file : "No map");
    g_autofree char *subtitle = g_strdup_printf("For a body of radius %g", all->ground.radius);
    report *page = report_new(name, subtitle);
    const char *key;
    json_t *value;
    json_object_foreach (result, key, value) {
        g_autofree char *label = g_strdelimit(g_strdup(key), "_", ' ');
        report_add_figure(page, label, json_number_value(value), NULL);
    }
    draw(page, all);
    if (all->map->art.objects.count)
        report_add_table(page, "Objects", list_objects(all));
    bool ok = report_write(page, path, error);
    report_free(page);
    return ok;
}

int map_check_command(int argc, char **argv)
{
    static const command_usage usage = {
        "throng map check",
        "FILE",
        "Reads a map as a world would, and counts what it holds. FILE is from Tiled (.tmx or\n"
        ".tmj) or Moving AI (.map), or is a map of boxes or a world.yaml.",
        "throng map check town.tmx --radius 0.4 --report town.html",
        1,
        1};
    g_autofree char *report_path = NULL;
    const GOptionEntry flags[] = {REPORT_FLAG(report_path), {0}};
    map_call call = {0};
    int code = map_open(&call, &usage, flags, argc, argv);
    if (code != EXIT_SUCCESS)
        return code;
    survey all = {call.map};
    mesh_build(&all.ground, call.map->geometry, call.radius, 0);
    if (all.ground.is_too_large)
        g_printerr("throng: the map is too intricate for paths; use fewer or plainer shapes\n");
    find_main_region(&all);
    json_t *result = summarise(&all);
    throng_error error;
    bool ok = !report_path || write_report(&all, result, report_path, &error);
    output_result(result, call.json);
    mesh_release(&all.ground);
    map_free(call.map);
    return ok ? EXIT_SUCCESS : command_fail(&error);
}

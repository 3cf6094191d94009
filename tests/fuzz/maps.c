/* Maps from Tiled and Moving AI, and paths across whatever is accepted. */
#include "base/error.h"
#include "fuzz/fuzz.h"
#include "model/map/loaded_map.h"

static const char *const names[] = {"maps/town.tmx", "art/things.tsx", "art/lamp.tx"};
static buffer samples[COUNT_OF(names)];
static cursor contents[COUNT_OF(names)];

/* So that it opens no file that the input names. */
static char *read_contents(const char *path, size_t *size, throng_error *error)
{
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        if (!g_str_has_suffix(path, names[index]))
            continue;
        *size = contents[index].left;
        return memcpy(g_malloc0(*size + 1), contents[index].at, *size);
    }
    error_set(error, THRONG_INVALID, "no such file");
    return NULL;
}

static void cross(throng_map *map)
{
    if (!map)
        return;
    throng_vec3 points[8];
    throng_vec3 far = throng_vec3_sub(map->geometry->bounds.max, (throng_vec3){0.5F, 0.5F});
    throng_path(map, (throng_vec3){0.5F, 1.5F}, far, 0.25F, points, COUNT_OF(points));
    map_free(map);
}

static void read_town(size_t replaced, cursor in)
{
    for (size_t index = 0; index < COUNT_OF(names); index++)
        contents[index] = index == replaced ? in : fuzz_over(samples[index]);
    throng_error error;
    cross(map_load(&(map_options){"/maps/town.tmx", .tiled.read = read_contents}, &error));
}

static void map_file(cursor in)
{
    read_town(0, in);
}

static void tileset_file(cursor in)
{
    read_town(1, in);
}

static void template_file(cursor in)
{
    read_town(2, in);
}

static void grid_file(cursor in)
{
    throng_error error;
    map_options options = {fuzz_write("grid.map", in), .tiled.read = read_contents};
    cross(map_load(&options, &error));
}

fuzz_parser *const fuzz_parsers[] = {map_file, tileset_file, template_file, grid_file, NULL};

void fuzz_prepare(void)
{
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        g_autofree char *path = g_strconcat("tests/model/town/", names[index], NULL);
        samples[index] = fuzz_read(path);
        fuzz_seed(fuzz_parsers[index], fuzz_over(samples[index]));
    }
    fuzz_seed_file(map_file, "tests/model/town/maps/town.tmj");
    fuzz_seed_text(map_file,
                   "<map orientation='isometric' infinite='1' tilewidth='8' tileheight='4'>"
                   "<group name='collision'><layer><data><chunk x='-1' width='2' "
                   "height='1'><tile gid='1'/><tile/></chunk></data></layer><objectgroup>"
                   "<object width='9' height='5' rotation='30'><ellipse/></object><object>"
                   "<polygon points='0,0 9,3 2,8'/></object></objectgroup></group></map>");
    fuzz_seed_text(grid_file, "type octile\nheight 3\nwidth 4\nmap\n..@.\n.@..\n....\n");
}

#include "cli/map/map.h"

#include "cli/commands.h"

int map_command(int argc, char **argv)
{
    static const command commands[] = {
        {"check", "Read a map, and draw what cannot be reached", map_check_command},
        {"path", "Find the shortest way across a map", map_path_command},
        {0},
    };
    return command_dispatch("throng map", commands, argc, argv);
}

static throng_map *load_from_world(const char *path, throng_error *error)
{
    yaml_value *world = yaml_read_file(path, error);
    g_autofree char *file = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    const yaml_value *setting = yaml_find(world, "map");
    const char *written = map_setting_path(setting);
    g_autofree char *found = written ? g_canonicalize_filename(written, folder) : NULL;
    throng_map *map =
        world ? map_load_setting(setting, yaml_find(world, "bounds"), found, error) : NULL;
    yaml_free(world);
    return map;
}

int map_open(map_call *call, const command_usage *usage, const GOptionEntry own_flags[2], int argc,
             char **argv)
{
    double scale = NAN;
    g_auto(GStrv) collision = NULL;
    const GOptionEntry flags[] = {
        {"radius", 0, 0, G_OPTION_ARG_DOUBLE, &call->radius, "The body's radius (0)", "R"},
        {"scale", 0, 0, G_OPTION_ARG_DOUBLE, &scale, "The side of a tile (1)", "S"},
        {"collision", 0, 0, G_OPTION_ARG_STRING_ARRAY, &collision,
         "Another layer that blocks; may be repeated", "LAYER"},
        JSON_FLAG(call->json),
        own_flags[0],
        own_flags[1],
        {0},
    };
    if (!command_parse(usage, flags, &argc, &argv) ||
        !command_check_range("--radius", call->radius, 0, 1e6) ||
        (!isnan(scale) && !command_check_range("--scale", scale, 0.01, 1000)))
        return EXIT_USAGE;
    g_autofree char *name = g_path_get_basename(argv[1]);
    bool is_world = g_str_equal(name, "world.yaml");
    if (is_world && (collision || !isnan(scale)))
        return command_reject("world.yaml gives the scale and the layers; leave those flags out");
    map_options options = {argv[1],
                           .tiled = {isnan(scale) ? 0 : scale, (const char *const *)collision}};
    throng_error error;
    call->map = is_world ? load_from_world(argv[1], &error) : map_load(&options, &error);
    return call->map ? EXIT_SUCCESS : command_fail(&error);
}

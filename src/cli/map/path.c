#include "cli/map/map.h"
#include "cli/output.h"

static bool read_point(const char *flag, const char *text, throng_vec3 *point)
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ",", 3);
    float *numbers[] = {&point->x, &point->y};
    bool ok = g_strv_length(parts) == 2;
    for (int axis = 0; axis < 2 && ok; axis++) {
        char *end;
        double number = g_ascii_strtod(g_strstrip(parts[axis]), &end);
        ok = *parts[axis] && !*end && fabs(number) <= 1e6;
        *numbers[axis] = ok ? number : 0;
    }
    if (!ok)
        command_reject("%s is '%s'; write X,Y, as in 12.5,3", flag, text ? text : "");
    return ok;
}

static const char *explain(const map_call *call, throng_way way, throng_vec3 from, throng_vec3 to)
{
    if (way.status == THRONG_PATH_TOO_FAR)
        return "the search reached its limit";
    if (!throng_geometry_fits(call->map->geometry, from, call->radius))
        return "the body does not fit at --from";
    if (!throng_geometry_fits(call->map->geometry, to, call->radius))
        return "the body does not fit at --to";
    return "no gap on the way is wide enough";
}

static void print_way(const map_call *call, throng_vec3 from, throng_vec3 to)
{
    throng_way way = throng_path(call->map, from, to, call->radius, NULL, 0);
    g_autofree throng_vec3 *points = g_new(throng_vec3, way.count);
    throng_path(call->map, from, to, call->radius, points, way.count);
    json_t *listed = json_array();
    for (uint32_t index = 0; index < way.count; index++)
        json_array_append_new(
            listed, call->json ? json_pack("[ff]", points[index].x, points[index].y)
                               : json_pack("{sf sf}", "x", points[index].x, "y", points[index].y));
    bool found = way.status == THRONG_PATH_FOUND;
    output_result(json_pack("{sb ss* sf so}", "found", found, "reason",
                            found ? NULL : explain(call, way, from, to), "length", way.length,
                            "points", listed),
                  call->json);
}

int map_path_command(int argc, char **argv)
{
    static const command_usage usage = {
        "throng map path",
        "FILE",
        "Finds the shortest way for a body, as throng_path does in a game. FILE is a map, or a\n"
        "world.yaml. The middle of the first tile is 0.5,0.5.",
        "throng map path town.tmx --from 2.5,3.5 --to 40.5,18.5 --radius 0.4",
        1,
        1};
    g_autofree char *from_text = NULL;
    g_autofree char *to_text = NULL;
    const GOptionEntry flags[] = {
        {"from", 0, 0, G_OPTION_ARG_STRING, &from_text, "Where it starts", "X,Y"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &to_text, "Where it ends", "X,Y"},
    };
    map_call call = {0};
    int code = map_open(&call, &usage, flags, argc, argv);
    if (code != EXIT_SUCCESS)
        return code;
    throng_vec3 from = {0};
    throng_vec3 to = {0};
    bool ok = read_point("--from", from_text, &from) && read_point("--to", to_text, &to);
    if (ok)
        print_way(&call, from, to);
    map_free(call.map);
    return ok ? EXIT_SUCCESS : EXIT_USAGE;
}

/* bench_paths queries FILE.map [N]: answers FILE.map.scen, and a plain A* answers every Nth.
   bench_paths monsters MAP: 1,000 monsters each seek a path every second, and walk it.
   All times are this thread's CPU time. */
#include "base/random.h"
#include "model/map/loaded_map.h"
#include "plain_search.h"

#include <malloc.h>
#include <stdio.h>

enum { MOST_POINTS = 4096, MONSTERS = 1000, TICK_RATE = 25, TICKS = 10 * TICK_RATE };

static const float radius = 0.4F;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static double megabytes_held(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (heap.uordblks + heap.hblkhd) * 1e-6;
}

/* From the file's own letters, so that the check does not rest on the code under test. */
static bool *read_open_tiles(const char *path, int count)
{
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    bool *open = g_new0(bool, count);
    int tile = 0;
    for (const char *at = strstr(text, "\nmap") + 4; *at && tile < count; at++) {
        if (g_ascii_isgraph(*at))
            open[tile++] = strchr(".GS", *at);
    }
    return open;
}

/* Tries the body's four corners, twenty times a tile. */
static bool crosses_wall(const bool *open, int width, throng_vec3 from, throng_vec3 to)
{
    int steps = 1 + throng_vec3_distance(from, to) * 20;
    for (int step = 0; step <= steps; step++) {
        double x = from.x + (double)(to.x - from.x) * step / steps;
        double y = from.y + (double)(to.y - from.y) * step / steps;
        for (int corner = 0; corner < 4; corner++) {
            int column = x + (corner & 1 ? radius : -radius);
            int row = y + (corner & 2 ? radius : -radius);
            if (!open[row * width + column])
                return true;
        }
    }
    return false;
}

static int answer_queries(const throng_map *map, const char *path, int every)
{
    int width = map->art.extent.max[0];
    int height = map->art.extent.max[1];
    g_autofree bool *open = read_open_tiles(path, width * height);
    g_autofree char *scenario = g_strconcat(path, ".scen", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(scenario, &text, NULL, NULL)) {
        g_printerr("cannot read %s\n", scenario);
        return 2;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    plain_search *plain = plain_create(open, width, height);
    static throng_vec3 points[MOST_POINTS];
    int count = 0;
    int timed = 0;
    int wrong = 0;
    double own = 0;
    double baseline = 0;
    double shares = 0;
    for (char **line = lines; *line; line++) {
        int x[2];
        int y[2];
        double optimum;
        if (sscanf(*line, "%*d %*s %*d %*d %d %d %d %d %lf", x, y, x + 1, y + 1, &optimum) != 5)
            continue;
        double start = cpu_seconds();
        throng_way way =
            throng_path(map, (throng_vec3){x[0] + 0.5F, y[0] + 0.5F},
                        (throng_vec3){x[1] + 0.5F, y[1] + 0.5F}, radius, points, MOST_POINTS);
        double middle = cpu_seconds();
        double plain_length = optimum;
        if (count % every == 0) {
            plain_length = plain_find(plain, x[0], y[0], x[1], y[1]);
            baseline += cpu_seconds() - middle;
            own += middle - start;
            timed++;
        }
        bool is_wrong = way.status != THRONG_PATH_FOUND || way.length > optimum + 1e-4 ||
                        fabs(plain_length - optimum) > 1e-4;
        for (uint32_t index = 1; index < MIN(way.count, MOST_POINTS); index++)
            is_wrong |= crosses_wall(open, width, points[index - 1], points[index]);
        wrong += is_wrong;
        shares += optimum > 0 ? way.length / optimum : 1;
        count++;
    }
    plain_free(plain);
    printf("  %d queries: %d missing, over the optimum or through a wall; %.1f%% of it on average\n"
           "  %d timed: %.1f us a query, plain A* %.0f us: %.0f times the speed\n",
           count, wrong, shares / count * 100, timed, own / timed * 1e6, baseline / timed * 1e6,
           baseline / own);
    return wrong != 0;
}

/* A spot that has a way to `from`, within `reach` of it along each axis. */
static throng_vec3 pick_goal(const throng_map *map, rng *random, throng_vec3 from, float reach)
{
    for (;;) {
        throng_vec3 to = {from.x + (random_unit(random) * 2 - 1) * reach,
                          from.y + (random_unit(random) * 2 - 1) * reach};
        if (throng_path(map, from, to, radius, NULL, 0).status == THRONG_PATH_FOUND)
            return to;
    }
}

/* The end of the longest of some ways, so that the monsters are not shut in a cupboard. */
static throng_vec3 pick_home(const throng_map *map, rng *random)
{
    throng_vec3 size = map->geometry->bounds.max;
    throng_vec3 home = {0};
    float longest = 0;
    for (int attempt = 0; attempt < 500; attempt++) {
        throng_vec3 from = {random_unit(random) * size.x, random_unit(random) * size.y};
        throng_vec3 to = {random_unit(random) * size.x, random_unit(random) * size.y};
        float length = throng_path(map, from, to, radius, NULL, 0).length;
        home = length > longest ? from : home;
        longest = fmaxf(longest, length);
    }
    return home;
}

static void run_monsters(const throng_map *map, float reach, const char *label)
{
    static struct {
        throng_vec3 position, goal, memory;
    } monsters[MONSTERS];
    rng random = {1};
    throng_vec3 home = pick_home(map, &random);
    for (int index = 0; index < MONSTERS; index++) {
        monsters[index].position = pick_goal(map, &random, home, map->geometry->bounds.max.x);
        monsters[index].goal = pick_goal(map, &random, monsters[index].position, reach);
    }
    double seeking = 0;
    double walking = 0;
    for (int tick = -1; tick < TICKS; tick++) {
        for (int index = (tick + TICK_RATE) % TICK_RATE; index < MONSTERS; index += TICK_RATE)
            monsters[index].goal = pick_goal(map, &random, monsters[index].position, reach);
        double start = cpu_seconds();
        for (int index = (tick + TICK_RATE) % TICK_RATE; index < MONSTERS; index += TICK_RATE)
            throng_path(map, monsters[index].position, monsters[index].goal, radius, NULL, 0);
        double middle = cpu_seconds();
        for (int index = 0; index < MONSTERS; index++)
            path_walk(map->paths, &monsters[index].position, monsters[index].goal, radius,
                      4.0F / TICK_RATE, &monsters[index].memory);
        seeking += tick < 0 ? 0 : middle - start;
        walking += tick < 0 ? 0 : cpu_seconds() - middle;
    }
    printf("  1,000 monsters, goals %s: %.2f ms a tick to seek, %.2f to seek and walk\n", label,
           seeking / TICKS * 1e3, walking / TICKS * 1e3);
}

int main(int argc, char **argv)
{
    double start = cpu_seconds();
    double held = megabytes_held();
    throng_error error = {.message = "usage: bench_paths queries|monsters MAP"};
    throng_map *map = argc >= 3 ? map_load(&(map_options){argv[2]}, &error) : NULL;
    if (!map) {
        g_printerr("%s\n", error.message);
        return 2;
    }
    path_walk(map->paths, &(throng_vec3){0}, (throng_vec3){0}, radius, 0, &(throng_vec3){0});
    printf("%s: read and prepared in %.1f ms, holding %.2f MB\n", strrchr(map->file, '/') + 1,
           (cpu_seconds() - start) * 1e3, megabytes_held() - held);
    int code = 0;
    if (g_str_equal(argv[1], "queries")) {
        code = answer_queries(map, argv[2], argc > 3 ? MAX(1, atoi(argv[3])) : 1);
    } else {
        run_monsters(map, 30, "within 30 tiles");
        run_monsters(map, map->geometry->bounds.max.x, "anywhere");
    }
    map_free(map);
    return code;
}

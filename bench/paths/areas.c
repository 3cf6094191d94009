/* What areas, doors and chases cost a whole world, run in one thread: usage is `bench_areas MAP`.
 */
#include "model/map/loaded_map.h"
#include "sim/stand.h"

#include <throng/generated.h>

#include <glib/gstdio.h>
#include <time.h>

enum { AREAS = 150, WOLVES = 1000, QUARRIES = 10, IDLE_TICKS = 5000, CHASE_TICKS = 500 };

static const float radius = 0.4F;

static struct {
    throng_id wolves[WOLVES], quarries[QUARRIES];
    throng_vec3 memories[WOLVES], goals[QUARRIES], routes[QUARRIES];
    bool walks;
    double seconds;
} hunt;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* With a way to `near`, which is no longer than that. With NULL, it is in no cupboard. */
static throng_vec3 pick_spot(throng_world *world, const throng_vec3 *near, float farthest)
{
    const throng_map *map = throng_world_map(world);
    for (;;) {
        throng_vec3 size = map->geometry->bounds.max;
        throng_vec3 spot = {throng_random(world, 0, size.x), throng_random(world, 0, size.y)};
        throng_vec3 other = near ? *near : (throng_vec3){spot.y, spot.x};
        throng_way way = throng_path(map, spot, other, radius, NULL, 0);
        if (way.status == THRONG_PATH_FOUND && way.length < farthest &&
            (near || way.length > size.x / 4))
            return spot;
    }
}

static throng_id spawn(throng_world *world, throng_vec3 spot)
{
    return *(const throng_id *)throng_entity_spawn(world, 0, (throng_place){spot});
}

static void start_hunt(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    for (int index = 0; index < QUARRIES; index++) {
        hunt.goals[index] = pick_spot(world, NULL, INFINITY);
        hunt.quarries[index] = spawn(world, hunt.goals[index]);
    }
    for (int index = 0; index < WOLVES; index++)
        hunt.wolves[index] = spawn(world, pick_spot(world, &hunt.goals[index % QUARRIES], 40));
}

static void tick_hunt(throng_world *world)
{
    if (!throng_entity_edit(world, 0, hunt.quarries[0]))
        return;
    for (int index = 0; index < QUARRIES; index++) {
        if (throng_walk(world, hunt.quarries[index], hunt.goals[index], 4, &hunt.routes[index]) !=
            THRONG_PATH_FOUND)
            hunt.goals[index] = pick_spot(world, &hunt.goals[index], INFINITY);
    }
    double start = cpu_seconds();
    for (int index = 0; index < WOLVES; index++) {
        throng_id quarry = hunt.quarries[index % QUARRIES];
        if (hunt.walks)
            throng_walk(world, hunt.wolves[index], throng_where(world, quarry).position, 4,
                        &hunt.memories[index]);
        else
            throng_chase(world, hunt.wolves[index], quarry, 4, 0, &hunt.memories[index]);
    }
    hunt.seconds += cpu_seconds() - start;
}

static loaded_game *load(const char *folder, const char *settings, const throng_game *callbacks)
{
    throng_error error;
    loaded_game *game = game_load_with(folder, settings, callbacks, &error);
    if (!game)
        g_error("%s", error.message);
    return game;
}

static void measure_hunt(const char *folder, const char *map, bool walks)
{
    static const throng_game callbacks = {sizeof callbacks, .start = start_hunt, .tick = tick_hunt};
    memset(&hunt, 0, sizeof hunt);
    hunt.walks = walks;
    g_autofree char *settings = g_strconcat("map=", map, NULL);
    loaded_game *game = load(folder, settings, &callbacks);
    test_stand *stand = stand_create(&(stand_options){game, 1});
    hunt.seconds = 0;
    stand_run_ticks(stand, CHASE_TICKS);
    printf("%d monsters after %d moving targets, by %s: %.2f ms a tick\n", WOLVES, QUARRIES,
           walks ? "throng_walk" : "throng_chase", hunt.seconds / CHASE_TICKS * 1e3);
    stand_destroy(stand);
    game_free(game);
}

static void measure_areas(const char *folder, const char *map, int count)
{
    g_autoptr(GString) settings = g_string_new("areas={");
    for (int index = 0; index < count; index++)
        g_string_append_printf(settings, "area%d: %s, ", index, map);
    g_string_append_c(settings, '}');
    double start = cpu_seconds();
    loaded_game *game = load(folder, settings->str, &(throng_game){sizeof(throng_game)});
    test_stand *stand = stand_create(&(stand_options){game, 1});
    double started = cpu_seconds();
    stand_run_ticks(stand, IDLE_TICKS);
    printf("%d empty areas: started in %.3f s; the whole world's tick takes %.1f µs\n", count,
           started - start, (cpu_seconds() - started) / IDLE_TICKS * 1e6);
    stand_destroy(stand);
    game_free(game);
}

int main(int argc, char **argv)
{
    g_assert(argc == 2);
    g_autofree char *map = g_canonicalize_filename(argv[1], NULL);
    g_autofree char *folder = g_dir_make_tmp("throng-areas-XXXXXX", NULL);
    g_autofree char *world = g_build_filename(folder, "world.yaml", NULL);
    g_autofree char *types = g_build_filename(folder, "schema.yaml", NULL);
    g_file_set_contents(world, "avatar: wolf\n", -1, NULL);
    g_file_set_contents(
        types, "name: hunt\nentities: {wolf: {radius: 0.4, fields: {position: position}}}\n", -1,
        NULL);
    measure_areas(folder, map, 1);
    measure_areas(folder, map, AREAS);
    measure_hunt(folder, map, true);
    measure_hunt(folder, map, false);
    g_remove(world);
    g_remove(types);
    g_remove(folder);
    return 0;
}

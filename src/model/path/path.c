#include "model/path/path.h"

#include "base/random.h"
#include "model/path/search.h"

#include <glib.h>
#include <pthread.h>

enum { MOST_CORNERS_A_WALK = 16 };
/* Of two, in metres: more than lies between any two coordinates. */
enum { WIDEST_SEARCH_POWER = 25 };

/* Counts its references, since one thread may drop it from the list while another searches it. */
typedef struct prepared {
    mesh cells;
    ARRAY(search *) idle;
    uint32_t references;
} prepared;

struct pathfinder {
    const throng_geometry *geometry;
    pthread_mutex_t lock;
    prepared *kept[PATH_MAX_MESHES];
    uint32_t oldest;
};

pathfinder *pathfinder_create(const throng_geometry *geometry)
{
    pathfinder *paths = g_new0(pathfinder, 1);
    paths->geometry = geometry;
    pthread_mutex_init(&paths->lock, NULL);
    return paths;
}

static void drop(prepared *ready)
{
    if (!ready || --ready->references)
        return;
    for (uint32_t index = 0; index < ready->idle.count; index++)
        search_free(ready->idle.items[index]);
    free(ready->idle.items);
    mesh_release(&ready->cells);
    g_free(ready);
}

void pathfinder_free(pathfinder *paths)
{
    if (!paths)
        return;
    for (uint32_t index = 0; index < PATH_MAX_MESHES; index++)
        drop(paths->kept[index]);
    pthread_mutex_destroy(&paths->lock);
    g_free(paths);
}

/* Call with the lock held. */
static prepared *prepare(pathfinder *paths, float radius, float z)
{
    for (uint32_t index = 0; index < PATH_MAX_MESHES && paths->kept[index]; index++) {
        const mesh *cells = &paths->kept[index]->cells;
        if (cells->radius == radius && (z == cells->z || (z > cells->low_z && z < cells->high_z)))
            return paths->kept[index];
    }
    prepared *ready = g_new0(prepared, 1);
    ready->references = 1;
    mesh_build(&ready->cells, paths->geometry, radius, z);
    drop(paths->kept[paths->oldest]);
    paths->kept[paths->oldest] = ready;
    paths->oldest = (paths->oldest + 1) % PATH_MAX_MESHES;
    return ready;
}

typedef struct route {
    throng_vec3 from, to;
    float slack; /* How far from an end the body may have to stay. */
    throng_vec3 *points;
    uint32_t capacity;
} route;

static throng_way list_points(const route *asked, const throng_vec3 *turns, uint32_t count)
{
    throng_way way = {THRONG_PATH_FOUND, count + 2};
    double length = 0;
    throng_vec3 last = asked->from;
    for (uint32_t index = 0; index < way.count; index++) {
        throng_vec3 point = index == 0 ? last : index > count ? asked->to : turns[count - index];
        length += throng_vec3_distance(last, point);
        if (index < asked->capacity)
            asked->points[index] = point;
        last = point;
    }
    way.length = length;
    return way;
}

static throng_way plan_on(const mesh *cells, search *searching, route asked)
{
    search_end from = {.point = asked.from};
    search_end to = {.point = asked.to};
    from.cell = mesh_locate(cells, &from.point, asked.slack + 2 * cells->margin);
    to.cell = mesh_locate(cells, &to.point, asked.slack + 2 * cells->margin);
    if (!from.cell || !to.cell || from.cell->region != to.cell->region)
        return (throng_way){cells->is_too_large ? THRONG_PATH_TOO_FAR : THRONG_PATH_NONE};
    if (asked.slack > 0) {
        asked.from = from.point;
        asked.to = to.point;
    }
    const throng_vec3 *turns;
    uint32_t count;
    uint32_t status = search_run(searching, from, to, &turns, &count);
    return status == THRONG_PATH_FOUND ? list_points(&asked, turns, count) : (throng_way){status};
}

static throng_way plan(pathfinder *paths, float radius, route asked)
{
    pthread_mutex_lock(&paths->lock);
    prepared *ready = prepare(paths, radius, asked.from.z);
    ready->references++;
    search *searching = ready->idle.count ? ready->idle.items[--ready->idle.count] : NULL;
    pthread_mutex_unlock(&paths->lock);

    searching = searching ? searching : search_create(&ready->cells);
    throng_way way = plan_on(&ready->cells, searching, asked);

    pthread_mutex_lock(&paths->lock);
    *ARRAY_PUSH(ready->idle) = searching;
    drop(ready);
    pthread_mutex_unlock(&paths->lock);
    return way;
}

static bool is_same(throng_vec3 a, throng_vec3 b)
{
    return a.x == b.x && a.y == b.y;
}

static bool is_sound(throng_vec3 from, throng_vec3 to, float radius)
{
    return radius >= 0 && isfinite(from.x + from.y + from.z + to.x + to.y + radius);
}

throng_way path_find(pathfinder *paths, throng_vec3 from, throng_vec3 to, float radius,
                     throng_vec3 *points, uint32_t capacity)
{
    to.z = from.z;
    if (!is_sound(from, to, radius) || !throng_geometry_fits(paths->geometry, from, radius) ||
        !throng_geometry_fits(paths->geometry, to, radius))
        return (throng_way){THRONG_PATH_NONE};
    return plan(paths, radius, (route){from, to, 0, points, capacity});
}

throng_vec3 path_find_room(pathfinder *paths, throng_vec3 near, float radius)
{
    if (throng_geometry_fits(paths->geometry, near, radius))
        return near;
    pthread_mutex_lock(&paths->lock);
    const mesh *cells = &prepare(paths, radius, near.z)->cells;
    /* A narrow search is quick. */
    for (int power = 0; power <= WIDEST_SEARCH_POWER; power++) {
        if (mesh_locate(cells, &near, ldexpf(1, power)))
            break;
    }
    pthread_mutex_unlock(&paths->lock);
    return near;
}

throng_way path_approach(pathfinder *paths, throng_vec3 from, throng_vec3 to, float radius,
                         throng_vec3 *points, uint32_t capacity)
{
    throng_way way = plan(paths, radius, (route){from, to, radius, points, capacity});
    if (way.status != THRONG_PATH_NONE)
        return way;
    /* A door may have shut on it. */
    throng_vec3 step = throng_vec3_sub(path_find_room(paths, from, radius), from);
    throng_vec3 out = throng_geometry_move(paths->geometry, from, step, radius);
    if (is_same(out, from) || !throng_geometry_fits(paths->geometry, out, radius))
        return way;
    return plan(paths, radius, (route){out, to, radius, points, capacity});
}

/* A walker's memory is the corner that it heads for and, in place of z, this mark of where it
   stands and where it is going. If anything else moves either, the mark no longer matches. */
static float mark(throng_vec3 position, throng_vec3 goal)
{
    const float numbers[] = {position.x, position.y, position.z, goal.x, goal.y};
    uint32_t words[COUNT_OF(numbers)];
    memcpy(words, numbers, sizeof words);
    uint64_t hash = 0;
    for (size_t index = 0; index < COUNT_OF(words); index++)
        hash = random_mix(hash + words[index]);
    return (float)(hash % (1 << 24) + 1) / (1 << 24);
}

/* The first point of the way at which the body does not yet stand. */
static uint32_t find_corner(pathfinder *paths, throng_vec3 from, throng_vec3 goal, float radius,
                            throng_vec3 *corner)
{
    throng_vec3 points[3];
    throng_way way = path_approach(paths, from, goal, radius, points, COUNT_OF(points));
    if (way.status != THRONG_PATH_FOUND)
        return way.status;
    for (uint32_t index = 0; index < MIN(way.count, COUNT_OF(points)); index++) {
        *corner = points[index];
        if (!is_same(*corner, from))
            return THRONG_PATH_FOUND;
    }
    return THRONG_PATH_ARRIVED;
}

uint32_t path_walk(pathfinder *paths, throng_vec3 *position, throng_vec3 goal, float radius,
                   float distance, throng_vec3 *memory)
{
    goal.z = position->z;
    if (!is_sound(*position, goal, radius) || !(distance >= 0))
        return THRONG_PATH_NONE;
    throng_vec3 corner = {memory->x, memory->y, position->z};
    bool remembers = memory->z == mark(*position, goal) && isfinite(corner.x + corner.y);
    *memory = (throng_vec3){0};
    for (int leg = 0; leg < MOST_CORNERS_A_WALK; leg++) {
        uint32_t status = leg == 0 && remembers
                              ? THRONG_PATH_FOUND
                              : find_corner(paths, *position, goal, radius, &corner);
        if (status != THRONG_PATH_FOUND)
            return status;
        throng_vec3 step = throng_vec3_sub(corner, *position);
        float length = throng_vec3_length(step);
        bool reaches = length <= distance;
        step = reaches ? step : throng_vec3_scale(step, distance / length);
        throng_vec3 meant = throng_vec3_add(*position, step);
        *position = throng_geometry_move(paths->geometry, *position, step, radius);
        /* Rounding, or a map that has changed, may bring it against a wall. It then plans again. */
        if (throng_vec3_distance(*position, meant) > distance / 16)
            break;
        if (!reaches) {
            *memory = (throng_vec3){corner.x, corner.y, mark(*position, goal)};
            break;
        }
        distance -= length;
    }
    return THRONG_PATH_FOUND;
}

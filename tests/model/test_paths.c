/* Ways through boxes, against a search of every pair of corners; and walking them. */
#include "test.h"

#include "base/random.h"
#include "model/geometry/boxes.h"
#include "model/path/path.h"

#include <pthread.h>

enum { SIDE = 16, MOST_BOXES = 40, MOST_POINTS = MOST_BOXES * 4 + 2 };

typedef struct yard {
    throng_geometry *geometry;
    pathfinder *paths;
} yard;

static yard open_yard(const throng_box *boxes, uint32_t count)
{
    throng_geometry *geometry = geometry_create((throng_vec3){0}, (throng_vec3){SIDE, SIDE});
    geometry->materials[0].blocks = THRONG_BLOCKS_MOVEMENT;
    for (uint32_t index = 0; index < count; index++)
        geometry_add_box(geometry, boxes[index].min, boxes[index].max, 0);
    geometry_finish(geometry);
    return (yard){geometry, pathfinder_create(geometry)};
}

static void close_yard(yard place)
{
    pathfinder_free(place.paths);
    geometry_free(place.geometry);
}

/* With `is_aligned`, many corners share a line, which is the hard case. */
static float pick(rng *random, double high, bool is_aligned)
{
    double value = random_between(random, 0, high);
    return is_aligned ? floor(value) : value;
}

static yard random_yard(rng *random, bool is_aligned)
{
    throng_box boxes[MOST_BOXES];
    uint32_t count = random_below(random, MOST_BOXES);
    for (uint32_t index = 0; index < count; index++) {
        throng_vec3 min = {pick(random, SIDE, is_aligned), pick(random, SIDE, is_aligned)};
        throng_vec3 size = {pick(random, 3.5, is_aligned), pick(random, 3.5, is_aligned), 3};
        boxes[index] = (throng_box){min, throng_vec3_add(min, size)};
    }
    return open_yard(boxes, count);
}

static throng_vec3 random_spot(rng *random, yard place, float radius, bool is_aligned)
{
    for (;;) {
        throng_vec3 spot = {pick(random, SIDE * 4, is_aligned) / 4,
                            pick(random, SIDE * 4, is_aligned) / 4};
        if (throng_geometry_fits(place.geometry, spot, radius + 0.003F))
            return spot;
    }
}

static bool is_clear(yard place, throng_vec3 from, throng_vec3 to, float radius)
{
    throng_vec3 end = throng_geometry_move(place.geometry, from, throng_vec3_sub(to, from), radius);
    return throng_vec3_distance(end, to) < 1e-5;
}

/* Dijkstra's, over the corners of the grown boxes. */
static float shortest(yard place, throng_vec3 from, throng_vec3 to, float radius)
{
    throng_vec3 points[MOST_POINTS] = {from, to};
    uint32_t count = 2;
    float grown = radius + 1.0F / 1024;
    for (uint32_t corner = 0; corner < place.geometry->boxes.count * 4; corner++) {
        const throng_box *box = throng_geometry_box(place.geometry, corner / 4);
        points[count] = (throng_vec3){corner & 1 ? box->max.x + grown : box->min.x - grown,
                                      corner & 2 ? box->max.y + grown : box->min.y - grown};
        count += throng_geometry_fits(place.geometry, points[count], grown - 1e-5F);
    }
    float distances[MOST_POINTS] = {0};
    bool is_done[MOST_POINTS] = {0};
    for (uint32_t index = 1; index < count; index++)
        distances[index] = INFINITY;
    for (uint32_t at = 0; at != 1;) {
        is_done[at] = true;
        uint32_t next = 1;
        for (uint32_t other = 1; other < count; other++) {
            float distance = distances[at] + throng_vec3_distance(points[at], points[other]);
            if (distance < distances[other] &&
                is_clear(place, points[at], points[other], grown - 1e-5F))
                distances[other] = distance;
            if (!is_done[other] && distances[other] < distances[next])
                next = other;
        }
        at = next;
    }
    return distances[1];
}

static const float radii[] = {0, 0.25F, 0.4F, 0.5F};

TEST(a_way_is_the_shortest_and_clear_or_there_is_none)
{
    int found = 0;
    int missing = 0;
    const char *rounds = getenv("PATH_ROUNDS");
    for (int seed = 0; seed < (rounds ? atoi(rounds) : 400); seed++) {
        rng random = random_stream(1, seed);
        bool is_aligned = seed % 3;
        float radius = radii[seed % COUNT_OF(radii)];
        yard place = random_yard(&random, is_aligned);
        throng_vec3 from = random_spot(&random, place, radius, is_aligned);
        throng_vec3 to = random_spot(&random, place, radius, is_aligned);
        throng_vec3 points[MOST_POINTS];
        throng_way way = path_find(place.paths, from, to, radius, points, MOST_POINTS);
        float best = shortest(place, from, to, radius);
        /* It may be shorter, since it keeps no margin from the yard's edge. */
        if (way.count ? way.length > best + 1e-3 : isfinite(best) || way.status != THRONG_PATH_NONE)
            fail_msg("seed %d: the way is %g long, and the shortest %g", seed, way.length, best);
        float length = 0;
        for (uint32_t index = 1; index < way.count; index++) {
            assert_true(is_clear(place, points[index - 1], points[index], radius));
            length += throng_vec3_distance(points[index - 1], points[index]);
        }
        assert_float_equal(way.length, length, 1e-3);
        if (way.count) {
            assert_memory_equal(&points[0], &from, sizeof from);
            assert_memory_equal(&points[way.count - 1], &to, sizeof to);
        }
        found += way.count > 2;
        missing += !way.count;
        close_yard(place);
    }
    assert_true(found > 150 && missing > 10);
}

TEST(a_walker_arrives_on_time_whether_or_not_it_remembers)
{
    const float stride = 0.3F;
    for (int seed = 0; seed < 200; seed++) {
        rng random = random_stream(2, seed);
        float radius = radii[seed % COUNT_OF(radii)];
        yard place = random_yard(&random, seed % 3);
        throng_vec3 at = random_spot(&random, place, radius, false);
        throng_vec3 goal = random_spot(&random, place, radius, false);
        throng_way way = path_find(place.paths, at, goal, radius, NULL, 0);
        throng_vec3 memory = {0};
        uint32_t status = THRONG_PATH_FOUND;
        for (int tick = 0; tick < way.length / stride + 1 && status == THRONG_PATH_FOUND; tick++) {
            throng_vec3 before = at;
            memory = seed % 5 ? memory : (throng_vec3){0};
            status = path_walk(place.paths, &at, goal, radius, stride, &memory);
            assert_true(throng_vec3_distance(before, at) < stride + 1e-4);
            assert_true(throng_geometry_fits(place.geometry, at, radius));
        }
        assert_int_equal(status, way.count ? THRONG_PATH_ARRIVED : THRONG_PATH_NONE);
        assert_true(!way.count || throng_vec3_distance(at, goal) == 0);
        close_yard(place);
    }
}

/* A wall across the yard, with a gap of 1 from y = 12, and a floor. */
static const throng_box fence[] = {
    {{8, 0, 0}, {9, 12, 3}}, {{8, 13, 0}, {9, 16, 3}}, {{0, 0, -2}, {16, 16, -1}}};

TEST(the_radius_and_the_height_decide_what_is_in_the_way)
{
    yard place = open_yard(fence, COUNT_OF(fence));
    throng_vec3 to = {14, 2};
    for (int hundredths = 0; hundredths < 2 * PATH_MAX_MESHES; hundredths++) {
        throng_way way =
            path_find(place.paths, (throng_vec3){2, 2}, to, hundredths / 100.0F, NULL, 0);
        assert_int_equal(way.count, hundredths < 50 ? 4 : 0);
    }
    assert_int_equal(path_find(place.paths, (throng_vec3){2, 2, 3.2F}, to, 0.4F, NULL, 0).count, 4);
    assert_int_equal(path_find(place.paths, (throng_vec3){2, 2, 3.5F}, to, 0.4F, NULL, 0).count, 2);
    assert_int_equal(path_find(place.paths, (throng_vec3){7.8F, 2}, to, 0.4F, NULL, 0).count, 0);
    assert_int_equal(path_find(place.paths, (throng_vec3){NAN, 2}, to, 0.4F, NULL, 0).count, 0);
    assert_int_equal(path_find(place.paths, to, to, 99, NULL, 0).count, 0);
    close_yard(place);
}

TEST(a_walker_that_is_moved_or_sent_elsewhere_plans_again)
{
    yard place = open_yard(fence, COUNT_OF(fence));
    throng_vec3 at = {2, 2};
    throng_vec3 memory = {0};
    path_walk(place.paths, &at, (throng_vec3){14, 2}, 0.4F, 1, &memory);
    assert_true(at.y > 2.5);
    at = (throng_vec3){10, 2};
    path_walk(place.paths, &at, (throng_vec3){14, 2}, 0.4F, 1, &memory);
    assert_true(at.x == 11 && at.y == 2);
    /* What it remembers from before the fence was built takes it no further than the fence. */
    yard bare = open_yard(NULL, 0);
    throng_vec3 early = {2, 2};
    throng_vec3 stale = {0};
    path_walk(bare.paths, &early, (throng_vec3){14, 2}, 0.4F, 1, &stale);
    path_walk(place.paths, &early, (throng_vec3){14, 2}, 0.4F, 12, &stale);
    assert_true(early.x < 8);
    close_yard(bare);
    /* A smaller body stands there, against the wall. */
    assert_int_equal(path_walk(place.paths, &at, (throng_vec3){9.1F, 2}, 0.4F, 2, &memory),
                     THRONG_PATH_ARRIVED);
    assert_float_equal(at.x, 9.4, 0.01);
    close_yard(place);
}

static void *ask_with_many_radii(void *paths)
{
    for (int index = 0; index < 300; index++) {
        if (path_find(paths, (throng_vec3){2, 2}, (throng_vec3){14, 2}, index % 45 / 100.0F, NULL,
                      0)
                .count != 4)
            return paths;
    }
    return NULL;
}

TEST(threads_share_a_map)
{
    yard place = open_yard(fence, COUNT_OF(fence));
    pthread_t threads[3];
    for (size_t index = 0; index < COUNT_OF(threads); index++)
        pthread_create(&threads[index], NULL, ask_with_many_radii, place.paths);
    for (size_t index = 0; index < COUNT_OF(threads); index++) {
        void *failure;
        pthread_join(threads[index], &failure);
        assert_null(failure);
    }
    close_yard(place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_way_is_the_shortest_and_clear_or_there_is_none),
        cmocka_unit_test(a_walker_arrives_on_time_whether_or_not_it_remembers),
        cmocka_unit_test(the_radius_and_the_height_decide_what_is_in_the_way),
        cmocka_unit_test(a_walker_that_is_moved_or_sent_elsewhere_plans_again),
        cmocka_unit_test(threads_share_a_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

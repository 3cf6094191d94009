/* Rays and movement, against every box in turn. */
#include "test.h"

#include "base/random.h"
#include "model/geometry/boxes.h"

static throng_geometry *make_empty(float centre)
{
    throng_geometry *geometry = geometry_create((throng_vec3){centre - 50, centre - 50, -50},
                                                (throng_vec3){centre + 50, centre + 50, 50});
    for (; geometry->material_count < 4; geometry->material_count++)
        geometry->materials[geometry->material_count].blocks = geometry->material_count;
    return geometry;
}

static throng_vec3 random_point(rng *random, float centre, float reach)
{
    float x = centre + random_between(random, -reach, reach);
    float y = centre + random_between(random, -reach, reach);
    return (throng_vec3){x, y, random_between(random, -reach, reach) / 10};
}

static throng_geometry *make_clutter(rng *random, float centre)
{
    throng_geometry *geometry = make_empty(centre);
    for (int index = 0; index < 200; index++) {
        throng_vec3 min = random_point(random, centre, 50);
        throng_vec3 max = throng_vec3_add(min, random_point(random, 3, 3));
        max.z = min.z + 4;
        geometry_add_box(geometry, min, max, index % 4);
    }
    geometry_finish(geometry);
    return geometry;
}

static double plain_ray(const throng_geometry *geometry, throng_vec3 from, throng_vec3 to)
{
    double first = 1;
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(geometry, index)); index++) {
        double enter = 0;
        double leave = 1;
        for (int axis = 0; axis < 3; axis++) {
            double start = vec3_axis(from, axis);
            double a = (vec3_axis(box->min, axis) - start) / (vec3_axis(to, axis) - start);
            double b = (vec3_axis(box->max, axis) - start) / (vec3_axis(to, axis) - start);
            enter = fmax(enter, fmin(a, b));
            leave = fmin(leave, fmax(a, b));
        }
        if (box->blocks & THRONG_BLOCKS_RAYS && enter <= leave)
            first = fmin(first, enter);
    }
    return first;
}

static bool is_inside_a_box(const throng_geometry *geometry, throng_vec3 point, float radius)
{
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(geometry, index)); index++) {
        bool inside = box->blocks & THRONG_BLOCKS_MOVEMENT;
        for (int axis = 0; inside && axis < 3; axis++)
            inside = vec3_axis(point, axis) > vec3_axis(box->min, axis) - radius &&
                     vec3_axis(point, axis) < vec3_axis(box->max, axis) + radius;
        if (inside)
            return true;
    }
    return false;
}

TEST(a_ray_stops_at_the_first_box_also_after_a_trip_over_the_wire)
{
    rng random = random_stream(1, 0);
    throng_geometry *geometry = make_clutter(&random, 0);
    buffer bytes = {0};
    geometry_write(geometry, &bytes);
    assert_null(geometry_read((cursor[]){cursor_over(bytes.items, bytes.count - 1)}));
    throng_geometry *copy = geometry_read((cursor[]){cursor_over(bytes.items, bytes.count)});
    int hits = 0;
    for (int round = 0; round < 2000; round++) {
        throng_vec3 from = random_point(&random, 0, 50);
        throng_vec3 to = random_point(&random, 0, 50);
        float fraction = throng_geometry_ray(geometry, from, to);
        assert_float_equal(fraction, plain_ray(geometry, from, to), 1e-4);
        assert_true(throng_geometry_ray(copy, from, to) == fraction);
        hits += fraction < 1;
    }
    assert_in_range(hits, 200, 1800);
    free(bytes.items);
    geometry_free(copy);
    geometry_free(geometry);
}

TEST(a_body_slides_along_a_wall_and_stops_at_the_bounds)
{
    throng_geometry *geometry = make_empty(0);
    geometry_add_box(geometry, (throng_vec3){5, -20, 0}, (throng_vec3){6, 0, 3}, 3);
    geometry_add_box(geometry, (throng_vec3){5, 0, 0}, (throng_vec3){6, 20, 3}, 3);
    geometry_finish(geometry);
    throng_vec3 end =
        throng_geometry_move(geometry, (throng_vec3){0, -5, 0}, (throng_vec3){30, 10, 0}, 1);
    assert_float_equal(end.x, 3.99, 0.01);
    assert_float_equal(end.y, 5, 1e-4);
    assert_true(throng_geometry_move(geometry, end, (throng_vec3){-99, 0, 0}, 1).x == -49);
    assert_false(throng_geometry_fits(geometry, (throng_vec3){-49.5F, 0, 0}, 1));

    const throng_vec3 within = {5.5F, 5, 0};
    assert_false(throng_geometry_fits(geometry, within, 1));
    assert_true(throng_geometry_move(geometry, within, (throng_vec3){3, 0, 0}, 1).x == 8.5F);
    geometry_free(geometry);
}

/* A body that ended inside a box could then walk through it. */
TEST(a_body_never_ends_inside_a_box)
{
    const float centres[] = {0, 400, 30000, 900000};
    for (size_t which = 0; which < COUNT_OF(centres); which++) {
        rng random = random_stream(2, which);
        throng_geometry *geometry = make_clutter(&random, centres[which]);
        for (int body = 0; body < 300; body++) {
            float radius = random_between(&random, 0.1, 1.5);
            throng_vec3 at = random_point(&random, centres[which], 48);
            bool fits = throng_geometry_fits(geometry, at, radius);
            assert_true(fits == !is_inside_a_box(geometry, at, radius));
            for (int stride = 0; fits && stride < 60; stride++) {
                throng_vec3 step = random_point(&random, 0, stride % 2 ? 1 : 20);
                at = throng_geometry_move(geometry, at, step, radius);
                if (is_inside_a_box(geometry, at, radius))
                    fail_msg("body %d near %g is inside a box", body, centres[which]);
            }
        }
        geometry_free(geometry);
    }
}

TEST(a_step_that_ends_on_a_face_does_not_open_the_wall)
{
    throng_geometry *geometry = make_empty(0);
    geometry_add_box(geometry, (throng_vec3){1.3F, -50, 0}, (throng_vec3){2, 50, 3}, 3);
    geometry_finish(geometry);
    rng random = random_stream(3, 0);
    for (int round = 0; round < 2000; round++) {
        throng_vec3 at = {random_between(&random, -40, 0), 0, 0};
        at = throng_geometry_move(geometry, at, (throng_vec3){1.3F - 0.7F - at.x, 0, 0}, 0.7F);
        at = throng_geometry_move(geometry, at, (throng_vec3){5, 0, 0}, 0.7F);
        assert_true(at.x < 0.61F);
    }
    geometry_free(geometry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_stops_at_the_first_box_also_after_a_trip_over_the_wire),
        cmocka_unit_test(a_body_slides_along_a_wall_and_stops_at_the_bounds),
        cmocka_unit_test(a_body_never_ends_inside_a_box),
        cmocka_unit_test(a_step_that_ends_on_a_face_does_not_open_the_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

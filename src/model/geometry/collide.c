/* Rays and movement. A moving cube meets a box where its centre meets that box grown by the cube's
   radius, so both are one sweep of a point. */
#include "model/geometry/boxes.h"

/* How far a body stops short of a wall, so that rounding never leaves it inside. */
static const float skin = 1.0F / 128;

typedef struct contact {
    float fraction; /* Of the step; below 0 if it starts inside, and 1 if it never meets. */
    int axis;
} contact;

static contact meet_box(const throng_box *box, float radius, throng_vec3 from, throng_vec3 step)
{
    const contact miss = {1, 0};
    contact enter = {-INFINITY, 0};
    float leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        float min = vec3_axis(box->min, axis) - radius;
        float max = vec3_axis(box->max, axis) + radius;
        float low = min - vec3_axis(from, axis);
        float high = max - vec3_axis(from, axis);
        float speed = vec3_axis(step, axis);
        if (speed == 0) {
            /* A ray along the face or the seam of boxes is stopped. A body slides past. */
            if (radius > 0 ? low >= 0 || high <= 0 : low > 0 || high < 0)
                return miss;
            continue;
        }
        float near = (speed > 0 ? low : high) / speed;
        float far = (speed > 0 ? high : low) / speed;
        /* The step's end is rounded too, and may lie inside though the fraction says not. */
        float end = vec3_axis(from, axis) + speed;
        if (near >= 1 && (speed > 0 ? end > min : end < max))
            near = 1 - 0x1p-24F;
        if (near > enter.fraction)
            enter = (contact){near, axis};
        leave = far < leave ? far : leave;
    }
    return enter.fraction <= leave && leave > 0 && enter.fraction < 1 ? enter : miss;
}

static contact sweep(const throng_geometry *geometry, uint32_t blocks, float radius,
                     throng_vec3 from, throng_vec3 step, bool may_leave)
{
    contact first = {1, 0};
    throng_vec3 end = throng_vec3_add(from, step);
    throng_vec3 low = {from.x < end.x ? from.x : end.x, from.y < end.y ? from.y : end.y};
    throng_vec3 high = {from.x > end.x ? from.x : end.x, from.y > end.y ? from.y : end.y};
    for (uint32_t index = 0; index < geometry->nodes.count;) {
        const geometry_node *node = &geometry->nodes.items[index];
        /* Most lie wholly to one side. meet_box would miss them too, but it divides. */
        if (high.x < node->box.min.x - radius || low.x > node->box.max.x + radius ||
            high.y < node->box.min.y - radius || low.y > node->box.max.y + radius) {
            index += node->size;
            continue;
        }
        contact met = node->box.blocks & blocks ? meet_box(&node->box, radius, from, step) : first;
        bool sooner =
            met.fraction <= first.fraction && met.fraction < 1 && node->box.blocks & blocks;
        /* Ties go to the lower axis, so that the result does not depend on the tree. */
        if (sooner && node->size == 1 && (met.fraction >= 0 || !may_leave) &&
            (met.fraction < first.fraction || met.axis < first.axis))
            first = met;
        index += sooner ? 1 : node->size;
    }
    return first;
}

float throng_geometry_ray(const throng_geometry *geometry, throng_vec3 from, throng_vec3 to)
{
    contact met = sweep(geometry, THRONG_BLOCKS_RAYS, 0, from, throng_vec3_sub(to, from), false);
    return fmaxf(met.fraction, 0);
}

static throng_vec3 within_bounds(const throng_box *bounds, throng_vec3 point, float radius)
{
    return (throng_vec3){fminf(fmaxf(point.x, bounds->min.x + radius), bounds->max.x - radius),
                         fminf(fmaxf(point.y, bounds->min.y + radius), bounds->max.y - radius),
                         point.z};
}

throng_vec3 throng_geometry_move(const throng_geometry *geometry, throng_vec3 from,
                                 throng_vec3 step, float radius)
{
    step = throng_vec3_sub(within_bounds(&geometry->bounds, throng_vec3_add(from, step), radius),
                           from);
    for (int slide = 0; slide < 3; slide++) {
        contact met = sweep(geometry, THRONG_BLOCKS_MOVEMENT, radius, from, step, true);
        if (met.fraction == 1)
            return throng_vec3_add(from, step);
        float done = fmaxf(0, met.fraction - skin / fabsf(vec3_axis(step, met.axis)));
        from = throng_vec3_add(from, throng_vec3_scale(step, done));
        step = throng_vec3_scale(step, 1 - done);
        if (met.axis == 0)
            step.x = 0;
        else if (met.axis == 1)
            step.y = 0;
        else
            step.z = 0;
    }
    return from;
}

bool throng_geometry_fits(const throng_geometry *geometry, throng_vec3 position, float radius)
{
    throng_vec3 inside = within_bounds(&geometry->bounds, position, radius);
    const throng_vec3 still = {0};
    return inside.x == position.x && inside.y == position.y &&
           sweep(geometry, THRONG_BLOCKS_MOVEMENT, radius, position, still, false).fraction == 1;
}

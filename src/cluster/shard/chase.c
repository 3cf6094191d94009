/* Crowds that chase one target. All of them plan afresh in the same ticks, and one who stands near
   the start of a way that another has just found takes that way too. Ways are kept for one tick
   only, so a tick still follows from the state alone. */
#include "cluster/shard/world.h"

#include "model/map/loaded_map.h"

static const double planning_seconds = 0.5;
static const float sharing_radii = 24;
static const float touch_metres = 0.02F;

enum { MOST_NEIGHBOURS = 12 };

typedef struct neighbour {
    throng_vec3 position;
    float spacing; /* The two radii. */
} neighbour;

typedef struct chaser {
    throng_world *world;
    const throng_map *map;
    throng_id id, target;
    throng_vec3 position, goal;
    float radius, stride;
    neighbour near[MOST_NEIGHBOURS];
    uint32_t near_count;
} chaser;

typedef struct heading {
    throng_vec3 point;
    bool is_goal;
} heading;

void chase_begin_tick(throng_world *world)
{
    world->trails.count = 0;
    free(world->last_trails.entries);
    world->last_trails = (id_map){0};
}

/* Planning --------------------------------------------------------------------------------------
 */

static throng_vec3 moved_by(const chaser *self, throng_vec3 step)
{
    return throng_geometry_move(self->map->geometry, self->position, step, self->radius);
}

static bool can_reach(const chaser *self, throng_vec3 point)
{
    throng_vec3 end = moved_by(self, throng_vec3_sub(point, self->position));
    return throng_vec3_distance(end, point) < touch_metres / 2;
}

static heading point_of(const chase_trail *trail, uint32_t index)
{
    return (heading){trail->points[index], index + 1 == trail->count};
}

/* Heads for the farthest of its points that is in a straight line. */
static bool join_trail(const chaser *self, const chase_trail *trail, heading *ahead)
{
    throng_vec3 start = trail->points[0];
    if (trail->radius != self->radius || start.z != self->position.z ||
        throng_vec3_distance(start, self->position) > sharing_radii * self->radius ||
        !can_reach(self, start))
        return false;
    for (uint32_t index = MIN(trail->count, TRAIL_POINTS) - 1; index > 0; index--) {
        *ahead = point_of(trail, index);
        if (can_reach(self, ahead->point))
            return throng_vec3_distance(ahead->point, self->position) > touch_metres;
    }
    return false;
}

static uint32_t plan(const chaser *self, heading *ahead)
{
    throng_world *world = self->world;
    uint32_t last = GPOINTER_TO_UINT(id_map_get(&world->last_trails, self->target));
    for (uint32_t place = last; place; place = world->trails.items[place - 1].earlier) {
        if (join_trail(self, &world->trails.items[place - 1], ahead))
            return THRONG_PATH_FOUND;
    }
    chase_trail trail = {.earlier = last, .radius = self->radius};
    throng_way way = path_approach(self->map->paths, self->position, self->goal, self->radius,
                                   trail.points, TRAIL_POINTS);
    if (way.status != THRONG_PATH_FOUND)
        return way.status;
    trail.count = way.count;
    *ARRAY_PUSH(world->trails) = trail;
    id_map_put(&world->last_trails, self->target, GUINT_TO_POINTER(world->trails.count));
    for (uint32_t index = 0; index < MIN(trail.count, TRAIL_POINTS); index++) {
        *ahead = point_of(&trail, index);
        if (throng_vec3_distance(ahead->point, self->position) > 0)
            return THRONG_PATH_FOUND;
    }
    return THRONG_PATH_ARRIVED;
}

/* Memory is a corner and, in place of z, this mark of the target and the round of planning. It is
   above 1, as a walker's is not, and negated while the way to the target is straight. */
static float mark(const chaser *self)
{
    uint64_t hash = random_mix(self->target);
    uint64_t period = MAX(world_ticks_in(self->world, planning_seconds), 1);
    uint64_t round = (self->world->tick + hash % period) / period;
    return (float)(random_mix(hash + round) % (1 << 23) + 2);
}

static uint32_t choose_heading(const chaser *self, throng_vec3 *memory, heading *ahead)
{
    float current = mark(self);
    *ahead = (heading){{memory->x, memory->y, self->position.z}, memory->z < 0};
    /* In a crowd, few pass through the corner itself. */
    bool is_past = !ahead->is_goal && !(throng_vec3_distance(ahead->point, self->position) >
                                        2 * self->radius + self->stride);
    if (fabsf(memory->z) != current || is_past) {
        *memory = (throng_vec3){0};
        uint32_t status = plan(self, ahead);
        if (status != THRONG_PATH_FOUND)
            return status;
        *memory =
            (throng_vec3){ahead->point.x, ahead->point.y, ahead->is_goal ? -current : current};
    }
    ahead->point = ahead->is_goal ? self->goal : ahead->point;
    return THRONG_PATH_FOUND;
}

/* Keeping apart ---------------------------------------------------------------------------------
 */

static void find_neighbours(chaser *self, throng_id instance, uint32_t type)
{
    const schema *described = self->world->game->schema;
    for (uint32_t each = 0; each < described->types.count; each++) {
        float radius = described->types.items[each].radius;
        if (radius <= 0 || (type != each && type != THRONG_ANY_TYPE))
            continue;
        throng_id found[MOST_NEIGHBOURS];
        uint32_t count = throng_query_radius(self->world, (throng_place){self->position, instance},
                                             self->radius + radius + self->stride, each, found,
                                             MOST_NEIGHBOURS - self->near_count);
        for (uint32_t index = 0; index < count; index++) {
            const throng_entity *other = table_find(&self->world->table, found[index]);
            throng_vec3 at = entity_position(other);
            if (other->id != self->id && !entity_wide(other, HEAD_PARENT))
                self->near[self->near_count++] =
                    (neighbour){{at.x, at.y, self->position.z}, self->radius + radius};
        }
    }
}

/* The step that takes it out of those that it stands in; zero if there are none. */
static throng_vec3 find_way_out(const chaser *self)
{
    throng_vec3 push = {0};
    for (const neighbour *other = self->near; other < self->near + self->near_count; other++) {
        throng_vec3 away = throng_vec3_sub(self->position, other->position);
        float distance = throng_vec3_length(away);
        if (distance >= other->spacing)
            continue;
        /* A little chance parts those on one spot, and those in a row. */
        away.x += throng_random(self->world, -0.1F, 0.1F) * other->spacing;
        away.y += throng_random(self->world, -0.1F, 0.1F) * other->spacing;
        float depth = other->spacing - distance + touch_metres;
        push = throng_vec3_add(
            push, throng_vec3_scale(away, depth / fmaxf(throng_vec3_length(away), 1e-6F)));
    }
    float length = throng_vec3_length(push);
    return length > self->stride ? throng_vec3_scale(push, self->stride / length) : push;
}

static bool is_free(const chaser *self, throng_vec3 point)
{
    for (const neighbour *other = self->near; other < self->near + self->near_count; other++) {
        if (throng_vec3_distance(point, other->position) < other->spacing)
            return false;
    }
    return true;
}

/* Takes the step, or the nearest to it that meets nobody. Each keeps to one side, so that a crowd
   flows round. */
static throng_vec3 sidestep(const chaser *self, throng_vec3 step)
{
    static const struct {
        float cosine, sine;
    } turns[] = {{1, 0}, {0.866F, 0.5F}, {0.5F, 0.866F}, {0, 1}};
    for (size_t attempt = 1; attempt < 2 * COUNT_OF(turns); attempt++) {
        float cosine = turns[attempt / 2].cosine;
        float sine = turns[attempt / 2].sine * ((attempt ^ self->id) & 1 ? 1.0F : -1.0F);
        throng_vec3 turned = {step.x * cosine - step.y * sine, step.x * sine + step.y * cosine, 0};
        if (!is_free(self, throng_vec3_add(self->position, turned)))
            continue;
        throng_vec3 end = moved_by(self, turned);
        if (throng_vec3_distance(end, self->position) > throng_vec3_length(step) / 4 &&
            is_free(self, end))
            return end;
    }
    return self->position;
}

/* Those nearer the target have the right of way, which is what clears a jam at a door. Gives the
   step away from any of them that has come close; or zero. */
static throng_vec3 give_way(const chaser *self, bool sees_goal)
{
    float own = throng_vec3_distance(self->position, self->goal);
    for (const neighbour *other = self->near; other < self->near + self->near_count; other++) {
        throng_vec3 away = throng_vec3_sub(self->position, other->position);
        float distance = throng_vec3_length(away);
        if (distance >= other->spacing + self->stride ||
            throng_vec3_distance(other->position, self->goal) >= own)
            continue;
        bool is_in_the_open = sees_goal && throng_geometry_fits(self->map->geometry, self->position,
                                                                4 * self->radius);
        return throng_vec3_scale(away, is_in_the_open ? 0 : self->stride / distance);
    }
    return (throng_vec3){0};
}

/* Moves `position`. `gap` is how far it is from touching the target. */
static uint32_t advance(chaser *self, float gap, throng_vec3 *memory)
{
    heading ahead;
    bool touches = gap <= touch_metres &&
                   throng_geometry_ray(self->map->geometry, self->position, self->goal) == 1;
    uint32_t status = touches ? THRONG_PATH_ARRIVED : choose_heading(self, memory, &ahead);
    throng_vec3 push = find_way_out(self);
    if (push.x != 0 || push.y != 0) {
        self->position = moved_by(self, push);
    } else if (status == THRONG_PATH_FOUND) {
        throng_vec3 step = throng_vec3_sub(ahead.point, self->position);
        float length = throng_vec3_length(step);
        float wanted = ahead.is_goal && gap > touch_metres ? gap - touch_metres / 2 : length;
        step = throng_vec3_scale(step, fminf(wanted, self->stride) / fmaxf(length, 1e-6F));
        throng_vec3 back = give_way(self, ahead.is_goal);
        self->position = sidestep(self, back.x != 0 || back.y != 0 ? back : step);
    }
    return status;
}

uint32_t throng_chase(throng_world *world, throng_id entity, throng_id target, float speed,
                      uint32_t apart_from, throng_vec3 *memory)
{
    throng_entity *body = entities_editable(world, entity);
    const throng_entity *quarry = table_find(&world->table, target);
    if (!body || !body->type->position || !world_shows(quarry) || !(speed >= 0 && isfinite(speed)))
        return THRONG_PATH_NONE;
    throng_id instance = entity_wide(body, HEAD_INSTANCE);
    chaser self = {.world = world,
                   .map = world_map(world, instance),
                   .id = entity,
                   .target = target,
                   .position = entity_position(body),
                   .goal = entity_position(quarry),
                   .radius = body->type->radius,
                   .stride = speed * throng_tick_seconds(world)};
    if (!self.map || !quarry->type->position || entity_wide(quarry, HEAD_INSTANCE) != instance)
        return THRONG_PATH_NONE;
    throng_vec3 from = self.position;
    self.goal.z = from.z;
    find_neighbours(&self, instance, apart_from);
    float gap = throng_vec3_distance(from, self.goal) - self.radius - quarry->type->radius;
    uint32_t status = advance(&self, gap, memory);
    if (self.position.x != from.x || self.position.y != from.y)
        entities_place(body, self.position);
    return status;
}

/* Where an entity is between ticks. For most, the motions kept as baselines serve, so this costs
   nothing until it is asked. A member of a crowd may go a second without news, so it is carried on
   along its course, and what that gets wrong is put right by degrees. */
#include "c/state.h"

/* A course is taken over at least the first, since a position may be rough. It holds for the
   second. */
enum { COURSE_TICKS = 4, MOST_CARRIED_TICKS = 64 };
enum { LEAST_CATCH_UP_TICKS = 6, MOST_CATCH_UP_TICKS = 32 };

typedef struct sample {
    double tick;
    const motion *at;
} sample;

static bool is_same_pose(const motion *a, const motion *b)
{
    return memcmp(a->position, b->position, sizeof a->position) == 0 && a->facing == b->facing;
}

static throng_pose between(const schema_type *type, const motion *from, const motion *to,
                           double share)
{
    float place[3];
    for (int axis = 0; axis < 3; axis++) {
        double start = from->position[axis];
        place[axis] =
            (float)((start + (to->position[axis] - start) * share) / type->position->scale);
    }
    double steps = type->facing ? type->facing->scale : 1;
    double short_turn = remainder(to->facing - from->facing, steps);
    double turns = fmod((from->facing + short_turn * share) / steps + 1, 1);
    return (throng_pose){.position = {place[0], place[1], place[2]},
                         .facing = (float)(turns * 2 * M_PI)};
}

static throng_pose interpolate(const throng_client *client, const seen_entity *entity, double tick)
{
    const seen_entities *entities = &client->entities;
    sample from = {0};
    for (uint32_t age = MOTION_HISTORY; age-- > 0;) {
        uint32_t beat = client->link.beat - age;
        const arrived_beat *arrived = &entities->beats[beat % MOTION_HISTORY];
        if (age && (arrived->beat != beat || is_after(entity->glides_from_beat, beat)))
            continue;
        sample next = {.tick = (double)arrived->tick,
                       .at = &entities->motions[beat % MOTION_HISTORY][entity->handle]};
        /* A beat that brought no news of it repeats the one before. */
        if (from.at && is_same_pose(from.at, next.at))
            continue;
        if (from.at && next.tick > tick && next.tick > from.tick) {
            /* After a rest or a silence it has been drawn standing, so it must set out from there.
             */
            double start = fmax(from.tick, next.tick - client->delay_ticks);
            return between(entity->type, from.at, next.at,
                           fmax((tick - start) / (next.tick - start), 0));
        }
        from = next;
    }
    return between(entity->type, from.at, from.at, 0);
}

static const trail_sample *sample_back(const crowd_trail *trail, uint32_t back)
{
    return &trail->samples[(trail->count - 1 - back) % TRAIL_SAMPLES];
}

static motion motion_of(const trail_sample *of)
{
    return (motion){{of->position[0], of->position[1], of->position[2]}, .facing = of->facing};
}

static throng_pose follow_trail(const throng_client *client, const seen_entity *entity, double tick)
{
    const crowd_trail *trail = entity->trail;
    uint32_t oldest = (trail->count < TRAIL_SAMPLES ? trail->count : TRAIL_SAMPLES) - 1;
    uint32_t newest_tick = sample_back(trail, 0)->tick;
    /* From the newest sample. When no news comes at all, the crowd stands still with the rest. */
    double ahead = fmin(tick - (double)client->tick, 0) + ((uint32_t)client->tick - newest_tick);
    uint32_t back = 0;
    while (back < oldest &&
           newest_tick - sample_back(trail, back)->tick < (ahead > 0 ? COURSE_TICKS : -ahead))
        back++;
    const trail_sample *from = sample_back(trail, back);
    const trail_sample *to = sample_back(trail, ahead > 0 || !back ? 0 : back - 1);
    motion start = motion_of(from);
    const motion end = motion_of(to);
    if (from == to || (ahead > 0 && trail->at_rest))
        return between(entity->type, &end, &end, 0);
    if (ahead > 0)
        start.facing = end.facing;
    double elapsed = fmin(ahead, MOST_CARRIED_TICKS) + (newest_tick - from->tick);
    return between(entity->type, &start, &end, fmax(elapsed / (to->tick - from->tick), 0));
}

static throng_pose pose_by_news(const throng_client *client, const seen_entity *entity, double tick)
{
    return entity->trail ? follow_trail(client, entity, tick) : interpolate(client, entity, tick);
}

static throng_pose pose_at(const throng_client *client, const seen_entity *entity, double tick)
{
    throng_pose pose = pose_by_news(client, entity, tick);
    const pose_offset *offset = &entity->offset;
    if (offset->ticks <= 0 || tick >= offset->tick + offset->ticks)
        return pose;
    float share = (float)fmin(1 - (tick - offset->tick) / offset->ticks, 1);
    pose.position = throng_vec3_add(pose.position, throng_vec3_scale(offset->by.position, share));
    pose.facing = (float)fmod(pose.facing + offset->by.facing * share + 2 * M_PI, 2 * M_PI);
    return pose;
}

static double drawn_tick(const throng_client *client)
{
    return (double)client->tick - client->delay_ticks;
}

throng_pose pose_as_drawn(const throng_client *client, const seen_entity *entity)
{
    return pose_at(client, entity, drawn_tick(client));
}

static uint32_t add_sample(crowd_trail *trail, uint32_t tick)
{
    const motion *at = &trail->known;
    if (trail->count && sample_back(trail, 0)->tick == tick)
        trail->count--;
    uint32_t ticks = trail->count ? tick - sample_back(trail, 0)->tick : 0;
    trail->samples[trail->count++ % TRAIL_SAMPLES] =
        (trail_sample){.tick = tick,
                       .position = {at->position[0], at->position[1], at->position[2]},
                       .facing = at->facing};
    return ticks;
}

uint32_t pose_add_sample(const throng_client *client, crowd_trail *trail)
{
    return add_sample(trail, (uint32_t)client->tick);
}

void pose_fill_trail(const throng_client *client, const seen_entity *entity, crowd_trail *trail)
{
    const seen_entities *entities = &client->entities;
    for (uint32_t age = MOTION_HISTORY - 1; age; age--) {
        uint32_t beat = client->link.beat - age;
        const arrived_beat *arrived = &entities->beats[beat % MOTION_HISTORY];
        if (arrived->beat != beat || is_after(entity->glides_from_beat, beat))
            continue;
        trail->known = entities->motions[beat % MOTION_HISTORY][entity->handle];
        add_sample(trail, (uint32_t)arrived->tick);
    }
    trail->known = entities->motions[client->link.beat % MOTION_HISTORY][entity->handle];
    pose_add_sample(client, trail);
}

void pose_go_on_from(const throng_client *client, seen_entity *entity, throng_pose drawn,
                     uint32_t ticks)
{
    throng_pose told = pose_by_news(client, entity, drawn_tick(client));
    entity->offset =
        (pose_offset){.by = {.position = throng_vec3_sub(drawn.position, told.position),
                             .facing = (float)remainder(drawn.facing - told.facing, 2 * M_PI)},
                      .tick = drawn_tick(client),
                      .ticks = fmin(fmax(ticks, LEAST_CATCH_UP_TICKS), MOST_CATCH_UP_TICKS)};
}

throng_pose throng_client_pose(const throng_client *client, throng_id entity, double tick)
{
    const seen_entity *seen = id_map_get(&client->entities.by_id, entity);
    if (!seen || !seen->type->position)
        return (throng_pose){0};
    throng_pose pose = pose_at(client, seen, tick);
    if (entity == client->avatar)
        prediction_adjust_pose(client, tick_clock_time_of_drawing(client, tick), &pose);
    return pose;
}

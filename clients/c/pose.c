/* Where an entity is between ticks. The motions kept as baselines serve, so this costs nothing
   until it is asked. */
#include "c/state.h"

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

throng_pose throng_client_pose(const throng_client *client, throng_id entity, double tick)
{
    const seen_entity *seen = id_map_get(&client->entities.by_id, entity);
    if (!seen || !seen->type->position)
        return (throng_pose){0};
    throng_pose pose = interpolate(client, seen, tick);
    if (entity == client->avatar)
        prediction_adjust_pose(client, tick_clock_time_of_drawing(client, tick), &pose);
    return pose;
}

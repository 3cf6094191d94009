/* Where entities have lately been, so that a query can look at the world as a player saw it.

   A position counts for the tick of the shard that decided it. So a shadow's past is the one that
   players were shown, however late its frames arrive here. */
#include "cluster/shard/world.h"

/* Room for neighbours that run a little ahead, and for both ends of an interpolation. */
enum { SPARE_TICKS = 4 };

/* An entity's position at the end of each tick from `oldest` to `newest`. It has not moved since.
 */
typedef struct position_history {
    uint64_t oldest, newest;
    uint32_t teleports;
    uint32_t length;
    throng_vec3 positions[]; /* A ring, by tick. */
} position_history;

/* The furthest that any entity of a type went in one tick. */
typedef struct longest_stride {
    uint64_t tick;
    float metres;
} longest_stride;

static uint32_t ring_length(const loaded_game *game)
{
    return game->latency.rewind_ms * 1000 / game->tick_us + SPARE_TICKS;
}

static void note_stride(const throng_entity *entity, uint64_t tick, float metres)
{
    uint32_t length = entity->history->length;
    census *of_type = &world_of(entity)->censuses[entity->type->index];
    if (!of_type->strides)
        of_type->strides = memory_new(length, sizeof(longest_stride));
    longest_stride *longest = &of_type->strides[tick % length];
    if (tick > longest->tick || (tick == longest->tick && metres > longest->metres))
        *longest = (longest_stride){.tick = tick, .metres = metres};
}

static void begin_history(throng_entity *entity, uint64_t tick)
{
    uint32_t length = ring_length(world_of(entity)->game);
    if (!entity->history)
        entity->history = memory_new(1, sizeof(position_history) + length * sizeof(throng_vec3));
    *entity->history = (position_history){.oldest = tick,
                                          .newest = tick,
                                          .teleports = entity->words[HEAD_TELEPORTS],
                                          .length = length};
    entity->history->positions[tick % length] = entity_position(entity);
}

void rewind_note(throng_entity *entity, uint64_t tick)
{
    if (!world_of(entity)->game->latency.rewind_ms || !(entity->type->radius > 0))
        return;
    position_history *past = entity->history;
    if (!past || past->teleports != entity->words[HEAD_TELEPORTS]) {
        begin_history(entity, tick);
        return;
    }
    throng_vec3 now = entity_position(entity);
    throng_vec3 last = past->positions[past->newest % past->length];
    if (now.x == last.x && now.y == last.y && now.z == last.z)
        return;
    tick = MAX(tick, past->newest);
    past->oldest = MAX(past->oldest, tick - MIN(tick, past->length - 1));
    for (uint64_t rested = MAX(past->newest + 1, past->oldest); rested < tick; rested++)
        past->positions[rested % past->length] = last;
    past->newest = tick;
    past->positions[tick % past->length] = now;
    if (tick > past->oldest)
        note_stride(entity, tick,
                    throng_vec3_distance(now, past->positions[(tick - 1) % past->length]));
}

/* Entities that earlier frames changed are still on the list, but have not moved again. */
void rewind_note_frame(throng_world *world, uint64_t tick)
{
    for (uint32_t index = 0; world->game->latency.rewind_ms && index < world->table.changed.count;
         index++)
        rewind_note(world->table.changed.items[index], tick);
}

double rewind_clamp(const throng_world *world, double tick)
{
    double now = (double)world->tick;
    if (!(tick < now))
        return now;
    return fmax(fmax(tick, 0),
                now - world->game->latency.rewind_ms * 1000.0 / world->game->tick_us);
}

throng_vec3 rewind_position(const throng_entity *entity, double tick)
{
    const position_history *past = entity->history;
    if (tick >= (double)MIN(past->newest, world_of(entity)->tick))
        return entity_position(entity);
    tick = fmax(tick, (double)past->oldest);
    uint64_t before = (uint64_t)tick;
    throng_vec3 from = past->positions[before % past->length];
    throng_vec3 to = past->positions[MIN(before + 1, past->newest) % past->length];
    float share = (float)(tick - (double)before);
    return throng_vec3_add(from, throng_vec3_scale(throng_vec3_sub(to, from), share));
}

float rewind_travel(const throng_world *world, const census *of_type, double tick)
{
    float metres = 0;
    uint32_t length = tick < (double)world->tick ? ring_length(world->game) : 0;
    for (uint32_t index = 0; index < length; index++)
        metres += (double)of_type->strides[index].tick > tick ? of_type->strides[index].metres : 0;
    return metres;
}

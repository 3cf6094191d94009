/* The trail that game code leaves, so that a crash is blamed as narrowly as it can be. */
#include "cluster/shard/world.h"

enum { MOST_SPAWNS_A_TICK = 250000, MOST_ENTITIES = 4000000, ESTABLISHED_US = 600000000 };

static void advance(breadcrumb *trail, uint32_t by)
{
    uint32_t serial = atomic_load_explicit(&trail->serial, memory_order_relaxed);
    atomic_store_explicit(&trail->serial, serial + by, memory_order_release);
}

static throng_id find_sender(const throng_world *world, call_kind kind, const call_details *details)
{
    if (kind == CALL_DELIVERY)
        return DIRECTORY_ID;
    if (kind != CALL_EVENT && kind != CALL_ENTER)
        return details->entity ? entity_wide(details->entity, HEAD_OWNER) : 0;
    const throng_entity *from = details->from ? table_find(&world->table, details->from) : NULL;
    throng_id owner = from ? entity_wide(from, HEAD_OWNER) : 0;
    return owner ? owner : details->from;
}

bool calls_begin(throng_world *world, call_kind kind, throng_entity *entity, call_details details)
{
    uint32_t type = entity ? entity->type->index : details.call.type;
    details.entity = entity;
    /* An instance has no entity yet, and a call with none would have nothing to blame. */
    throng_id stand_in = kind == CALL_ENTER ? DIRECTORY_ID : 0;
    details.call = (game_call){.entity = entity ? entity->id : stand_in,
                               .sender = find_sender(world, kind, &details),
                               .cause = world->cause,
                               .kind = kind,
                               .type = type};
    bool fits = true;
    const schema_type *carried =
        details.payload.left ? payload_type(world->game->schema, details.payload, &fits) : NULL;
    details.call.type = carried ? carried->index : type;
    details.is_unfit = !fits;
    bool may_be_stopped = entity ? world->plan->restraints.count || entity->is_quarantined || !fits
                                 : kind == CALL_ENTER;
    if (may_be_stopped && faults_intercept(world, entity, &details))
        return false;
    world->trail->current = details;
    world->loop_count = 0;
    atomic_store_explicit(&world->trail->kind, kind, memory_order_relaxed);
    advance(world->trail, 1);
    return true;
}

void calls_end(throng_world *world)
{
    advance(world->trail, 1);
}

/* An entity that is new in this tick is in no frame, so whatever made it takes the blame. */
static void point_at(throng_world *world, const throng_entity *entity)
{
    call_details *current = &world->trail->current;
    uint32_t low = 0;
    for (uint32_t high = entity && entity->spawned ? world->spawners.count : 0; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (world->spawners.items[middle].first <= entity->id)
            low = middle + 1;
        else
            high = middle;
    }
    if (low) {
        *current = world->spawners.items[low - 1].details;
    } else if (entity) {
        *current = (call_details){.call = {.entity = entity->id,
                                           .sender = entity_wide(entity, HEAD_OWNER),
                                           .kind = CALL_TICK,
                                           .type = entity->type->index},
                                  .entity = entity};
    } else {
        *current = (call_details){.call.kind = CALL_TICK};
    }
}

/* A loop that was left by `break` stays listed, until the one around it goes on. */
void calls_note_step(throng_world *world, const throng_entity *previous, const throng_entity *next)
{
    if (atomic_load_explicit(&world->trail->kind, memory_order_relaxed) != CALL_TICK)
        return;
    uint32_t depth = world->loop_count;
    while (previous && depth && world->loops[depth - 1] != previous)
        depth--;
    if (previous && depth)
        world->loop_count = depth - 1;
    if (next) {
        world->loop_count = MIN(world->loop_count, MOST_NESTED_LOOPS - 1);
        world->loops[world->loop_count++] = next;
    }
    point_at(world, world->loop_count ? world->loops[world->loop_count - 1] : NULL);
    advance(world->trail, 2);
}

void calls_note_spawn(throng_world *world, throng_id id)
{
    breadcrumb *trail = world->trail;
    uint32_t serial = atomic_load_explicit(&trail->serial, memory_order_relaxed);
    if (serial != world->spawner_serial) {
        spawning_call *added = ARRAY_PUSH(world->spawners);
        *added = (spawning_call){.first = id, .details = trail->current};
        added->details.payload = (cursor){0};
        world->spawner_serial = serial;
    }
    world->spawned += trail->current.call.kind != CALL_START;
    if (world->spawned > MOST_SPAWNS_A_TICK || world->table.by_id.count > MOST_ENTITIES) {
        trail->complaint = "spawned without end";
        abort();
    }
}

bool calls_is_established(const throng_entity *avatar, uint64_t world_us)
{
    const attachment *born = entity_attachment(avatar, ATTACHED_BORN, 0);
    return !born || take_u64((cursor[]){attachment_bytes(born)}) + ESTABLISHED_US <= world_us;
}

game_fault breadcrumb_blame(const breadcrumb *trail)
{
    const tick_inputs *inputs = trail->tick;
    const call_details none = {.call.kind = CALL_TICK};
    const call_details *details = trail->serial % 2 ? &trail->current : &none;
    game_fault fault = {
        .call = details->call,
        .from = details->from,
        .shard = inputs->shard,
        .build = inputs->game->build,
        .is_established =
            calls_is_established(details->entity, inputs->tick * inputs->game->tick_us),
        .payload = details->payload,
    };
    const attachment *account = entity_attachment(details->entity, ATTACHED_ACCOUNT, 0);
    g_strlcpy(fault.account, account ? (const char *)account->bytes : "", sizeof fault.account);
    return fault;
}

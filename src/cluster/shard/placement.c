/* Which shard each entity belongs on, and handing it there. A family goes by its root. */
#include "cluster/shard/world.h"

#include "model/entities/family.h"

#include <assert.h>

/* An entity stays until it is this far past the border, so that walking along one costs nothing. */
static const float hysteresis_metres = 2;

static const float square_metres = 32;

/* A split spreads its hand-offs over ticks, so that no append is huge. */
enum { MOST_HANDOFF_BYTES_A_TICK = 1 << 20 };
/* One that has moved in this many ticks running stays for one, or no message could catch it. */
enum { MOST_HASTE = 4 };

/* Shards that areas share have whole areas, and need nothing of each other's. */
static bool is_of_same_area(const layout_shard *self, const layout_shard *other)
{
    return self->role == SHARD_ZONE && other->role == SHARD_ZONE &&
           self->instance == other->instance && self->instance != SHARED_AREAS;
}

static bool is_neighbour(const throng_world *world, const layout_shard *other)
{
    const layout_shard *self = &world->self;
    if (other->id == self->id || self->role == SHARD_DIRECTORY)
        return false;
    if (other->role == SHARD_HOME)
        return true;
    rectangle within_reach =
        rectangle_grown(self->region, world->game->reach + 2 * hysteresis_metres);
    return is_of_same_area(self, other) && rectangle_meets(within_reach, other->region);
}

static void list_shared_areas(throng_world *world, const layout *plan, const layout_shard *self)
{
    free(world->shared_areas.entries);
    world->shared_areas = (id_map){0};
    const game_areas *areas = &world->game->areas;
    for (uint32_t index = 0; self->instance == SHARED_AREAS && index < areas->all.count; index++) {
        const game_area *area = &areas->all.items[index];
        if (area->is_lasting && layout_place(plan, area->key, (throng_vec3){0}, 0) == self->id)
            id_map_put(&world->shared_areas, area->key, world);
    }
}

void placement_take_layout(throng_world *world, const layout *plan, const layout_shard *self)
{
    rectangle near =
        rectangle_grown(self->region, world->game->reach + hysteresis_metres + square_metres);
    bool reshaped = !rectangle_equal(near, world->neighbours.near);
    world->neighbours.near = near;
    for (uint32_t index = world->neighbours.streams.count; index-- > 0;) {
        uint32_t id = world->neighbours.streams.items[index].id;
        const layout_shard *other = layout_find_shard(plan, id);
        if (!other || !is_neighbour(world, other) || (reshaped && other->role != SHARD_HOME))
            follower_drop(&world->neighbours, id);
    }
    world->replicas.count = 0;
    world->overlapped = self->role == SHARD_HOME || self->closing;
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *other = &plan->shards.items[index];
        if (is_neighbour(world, other))
            follower_want(&world->neighbours, other->id, UINT32_MAX);
        if (!is_of_same_area(self, other))
            continue;
        world->overlapped |= other->id != self->id && rectangle_meets(other->region, self->region);
        if (!other->closing && rectangle_equal(other->region, self->region))
            *ARRAY_PUSH(world->replicas) = other->id;
    }
    list_shared_areas(world, plan, self);
    world->rebalancing = true;
}

/* What a player owns stays on the replica of their avatar. */
static throng_id replica_key(const throng_entity *root)
{
    throng_id owner = entity_wide(root, HEAD_OWNER);
    return owner ? owner : root->id;
}

static bool belongs_here(const throng_world *world, const throng_entity *root)
{
    const layout_shard *self = &world->self;
    if (self->instance == SHARED_AREAS)
        return id_map_get(&world->shared_areas, entity_wide(root, HEAD_INSTANCE));
    if (self->role == SHARD_HOME || self->closing ||
        entity_wide(root, HEAD_INSTANCE) != self->instance ||
        !rectangle_holds(rectangle_grown(self->region, hysteresis_metres), entity_position(root)))
        return false;
    for (uint32_t index = 0; world->replicas.count > 1 && index < world->replicas.count; index++) {
        if (layout_claim(world->replicas.items[index], replica_key(root)) >
            layout_claim(self->id, replica_key(root)))
            return false;
    }
    return true;
}

static uint32_t destination_of(const throng_world *world, const throng_entity *root)
{
    if (!root->type->position)
        return HOME_SHARD;
    if (belongs_here(world, root))
        return world->self.id;
    throng_id instance = entity_wide(root, HEAD_INSTANCE);
    if (instance_is_lasting(instance) && !world_area(world, instance))
        return HOME_SHARD;
    return layout_place(world->plan, instance, entity_position(root), replica_key(root));
}

static void hand_off(throng_world *world, throng_entity *root, uint32_t shard)
{
    assert(shard != world->self.id && !entity_wide(root, HEAD_PARENT));
    entity_list family = {0};
    family_list(root, &family);
    for (uint32_t index = 0; index < family.count; index++) {
        assert(family.items[index]->standing == ENTITY_OWNED); /* A family is never split. */
        places_note_departure(world, family.items[index], shard);
        publish_departure(world, family.items[index], shard);
        follower_note_moved(&world->neighbours, family.items[index], shard);
    }
    buffer *out = &world->scratch;
    out->count = 0;
    uint32_t start = message_begin(out, ROUTE_HANDOFF, MESSAGE_HANDOFF, shard, root->haste);
    family_write(&family, world->tick, out);
    message_end(out, start);
    channels_send(&world->channels, shard, cursor_over(out->items, out->count));
    world->handoffs++;
    free(family.items);
}

void placement_take_handoff(throng_world *world, const message *handoff)
{
    family_reader family = family_begin(handoff->body);
    entity_list members = {0};
    for (throng_entity *entity; (entity = family_next(&family, &world->table));) {
        *ARRAY_PUSH(members) = entity;
        entity->standing = ENTITY_OWNED;
        entity->haste = (uint8_t)(handoff->from + 1);
        places_note_arrival(world, entity);
        rewind_note(entity, family.tick);
        if (entity->slot)
            census_note_moved(entity);
        else
            census_add(entity);
        timers_adopt(entity);
    }
    family_mend(&members);
    free(members.items);
}

/* Never 0, and different for neighbouring squares. */
static uint32_t square_of(throng_vec3 position)
{
    uint32_t column = (uint32_t)(int32_t)floorf(position.x / square_metres);
    uint32_t row = (uint32_t)(int32_t)floorf(position.y / square_metres);
    return (column * 65599 + row) << 1 | 1;
}

/* An entity is stated whole each time that it enters a square at the border. So a neighbour can
   forget those that are far from it, and still hear of them before they come near. */
static void mark_border(throng_entity *entity, bool at_border)
{
    uint32_t square = at_border ? square_of(entity_position(entity)) : 0;
    if (entity->words[HEAD_AT_BORDER] == square && !entity->attachments.count)
        return;
    entity->replaced |= at_border && entity->words[HEAD_AT_BORDER] != square;
    entity_set_word(entity, HEAD_AT_BORDER, square);
    attachment_span children = entity_attachments(entity, ATTACHED_CHILD);
    for (uint32_t index = 0; index < children.count; index++)
        mark_border(table_find(entity->table, children.items[index].key), at_border);
}

/* Only the home shard knows for certain that an instance is no more. */
static void clear_if_stranded(throng_world *world, throng_entity *root)
{
    if (world_area(world, entity_wide(root, HEAD_INSTANCE)))
        return;
    if (throng_account(world, root->id))
        throng_teleport(world, root->id, (throng_place){.position = entity_position(root)});
    else
        entities_destroy(world, root);
}

static void place(throng_world *world, throng_entity *root)
{
    assert(root); /* Whoever owns a child owns its parent. */
    if (root->standing == ENTITY_OWNED && world->self.role == SHARD_HOME)
        clear_if_stranded(world, root);
    if (root->standing != ENTITY_OWNED)
        return;
    uint32_t shard = destination_of(world, root);
    /* A new entity goes at once, or this shard's frame would show it in a zone that it is not in.
     */
    bool may_wait = !root->spawned && (world->channels.staged_bytes > MOST_HANDOFF_BYTES_A_TICK ||
                                       root->haste >= MOST_HASTE);
    if (shard != world->self.id && !may_wait) {
        hand_off(world, root, shard);
        return;
    }
    world->rebalancing |= shard != world->self.id;
    rectangle interior =
        rectangle_grown(world->self.region, -world->game->reach - hysteresis_metres);
    mark_border(root, world->overlapped || !rectangle_holds(interior, entity_position(root)));
}

void placement_run(throng_world *world)
{
    if (world->rebalancing) {
        world->rebalancing = false;
        for (uint32_t type = 0; type <= world->game->schema->builtin.index; type++) {
            const entity_list *members = &world->censuses[type].members;
            for (uint32_t index = 0; index < members->count; index++) {
                if (members->items[index]->standing == ENTITY_OWNED)
                    table_note_change(members->items[index]);
            }
        }
    }
    for (uint32_t index = 0; index < world->table.changed.count; index++) {
        throng_entity *entity = world->table.changed.items[index];
        if (entity->standing == ENTITY_OWNED)
            place(world, table_root(entity));
    }
}

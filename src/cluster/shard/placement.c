/* Which shard each entity belongs on, and handing it there. A family goes by its root. */
#include "cluster/shard/world.h"

#include "base/hash.h"
#include "model/entities/copies.h"
#include "model/entities/family.h"

#include <assert.h>

/* An entity stays until it is this far past the border, so that walking along one costs nothing. */
static const float hysteresis_metres = 2;
static const float near_child_metres = 16;

/* A split spreads its hand-offs over ticks, so that no append is huge. */
enum { MOST_HANDOFF_BYTES_A_TICK = 1 << 20 };
/* One that has moved in this many ticks running stays for one, or no message could catch it. */
enum { MOST_HASTE = 4 };
enum { MOST_HOSTS = 1 << 17 };

/* Shards that areas share have whole areas, and need nothing of each other's. */
static bool is_of_same_area(const layout_shard *self, const layout_shard *other)
{
    return self->role == SHARD_ZONE && other->role == SHARD_ZONE &&
           self->instance == other->instance && self->instance != SHARED_AREAS;
}

static bool is_neighbour(const throng_world *world, const layout_shard *other)
{
    const layout_shard *self = &world->self;
    if (other->id == self->id)
        return false;
    if (other->role == SHARD_HOME)
        return true;
    rectangle within_reach =
        rectangle_grown(self->region, world->game->reach + 2 * hysteresis_metres);
    return is_of_same_area(self, other) && rectangle_meets(within_reach, other->region);
}

static void follow_neighbours(throng_world *world, const layout *plan, const layout_shard *self)
{
    rectangle near = rectangle_grown(self->region, world->game->reach + hysteresis_metres);
    for (uint32_t index = world->neighbours.streams.count; index-- > 0;) {
        const followed_stream *stream = &world->neighbours.streams.items[index];
        const layout_shard *other = layout_find_shard(plan, stream->id);
        if (!other || !is_neighbour(world, other) ||
            (other->role != SHARD_HOME && !rectangle_equal(near, stream->window)))
            follower_drop(&world->neighbours, stream->id);
    }
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *other = &plan->shards.items[index];
        if (!is_neighbour(world, other))
            continue;
        followed_stream *stream = follower_want(&world->neighbours, other->id, UINT32_MAX);
        stream->border_only = true;
        stream->window = other->role == SHARD_HOME ? EVERYWHERE : near;
    }
}

static void forget_hosts(throng_world *world)
{
    free(world->hosts.entries);
    world->hosts = (id_map){0};
}

/* Most layouts change nothing for most shards, which then place none of their entities again. */
void placement_take_layout(throng_world *world, const layout *plan, const layout_shard *self)
{
    follow_neighbours(world, plan, self);
    world->replicas.count = 0;
    world->overlapped = self->role == SHARD_HOME || self->role == SHARD_DIRECTORY || self->closing;
    uint64_t shape = hash_bytes(self->closing, &self->region, sizeof self->region);
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        const layout_shard *other = &plan->shards.items[index];
        if (self->instance == SHARED_AREAS && other->instance && !other->closing)
            shape = random_mix(shape + other->id);
        if (!is_of_same_area(self, other))
            continue;
        world->overlapped |= other->id != self->id && rectangle_meets(other->region, self->region);
        if (!other->closing && rectangle_equal(other->region, self->region))
            *ARRAY_PUSH(world->replicas) = other->id;
    }
    shape = hash_bytes(shape + world->overlapped, world->replicas.items,
                       world->replicas.count * sizeof(uint32_t)) |
            1;
    if (shape != world->shape) {
        world->rebalancing = true;
        forget_hosts(world);
    }
    world->shape = shape;
}

/* For a shared zone, which asks it of every entity that changes. */
static bool hosts(throng_world *world, throng_id instance)
{
    uint32_t host = GPOINTER_TO_UINT(id_map_get(&world->hosts, instance));
    if (!host && instance) {
        if (world->hosts.count == MOST_HOSTS)
            forget_hosts(world);
        host = layout_place(world->plan, instance, (throng_vec3){0}, 0);
        id_map_put(&world->hosts, instance, GUINT_TO_POINTER(host));
    }
    return host == world->self.id;
}

static bool belongs_here(throng_world *world, const throng_entity *root)
{
    const layout_shard *self = &world->self;
    if (self->instance == SHARED_AREAS)
        return hosts(world, entity_wide(root, HEAD_INSTANCE));
    if (self->role == SHARD_HOME || self->role == SHARD_DIRECTORY || self->closing ||
        entity_wide(root, HEAD_INSTANCE) != self->instance ||
        !rectangle_holds(rectangle_grown(self->region, hysteresis_metres), entity_position(root)))
        return false;
    for (uint32_t index = 0; world->replicas.count > 1 && index < world->replicas.count; index++) {
        if (layout_claim(world->replicas.items[index], family_replica_key(root)) >
            layout_claim(self->id, family_replica_key(root)))
            return false;
    }
    return true;
}

static uint32_t destination_of(throng_world *world, const throng_entity *root)
{
    /* In a world this large, the zone in the middle could not take every new avatar. */
    bool awaits_join = world->self.role == SHARD_DIRECTORY && !entity_wide(root, HEAD_SESSION) &&
                       throng_account(world, root->id);
    if (awaits_join || (root->type->position && belongs_here(world, root)))
        return world->self.id;
    return family_shard(world->plan, root);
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
    for (uint32_t index = 0; index < members.count; index++)
        copies_unpack_all(members.items[index]);
    free(members.items);
}

/* Even, never 0, and different for neighbouring squares. */
static uint32_t square_of(throng_vec3 position)
{
    frame_square square = frame_square_at(position);
    return ((uint32_t)square.column * 65599 + (uint32_t)square.row) << 2 | 2;
}

/* An entity is stated whole each time that it enters a square, or the border. So a reader can
   forget those that are far from it, and still hear of them before they come near. A child is seen
   with its root, so one that is far from that is in no square, and every reader has it. */
static void mark_border(throng_entity *entity, const throng_entity *root, bool at_border,
                        bool has_squares)
{
    throng_vec3 position = entity_position(entity);
    bool is_in_square =
        has_squares && (entity == root ||
                        throng_vec3_distance(position, entity_position(root)) < near_child_metres);
    uint32_t mark = (is_in_square ? square_of(position) : 0) | at_border;
    uint32_t former = entity->words[HEAD_AT_BORDER];
    entity->replaced |= former != mark && former != (mark | 1);
    entity_set_word(entity, HEAD_AT_BORDER, mark);
    if (!entity->attachments.count)
        return;
    attachment_span children = entity_attachments(entity, ATTACHED_CHILD);
    for (uint32_t index = 0; index < children.count; index++)
        mark_border(table_find(entity->table, children.items[index].key), root, at_border,
                    has_squares);
}

static void place(throng_world *world, throng_entity *root)
{
    uint32_t shard = destination_of(world, root);
    /* A new entity goes at once, or this shard's frame would show it in a zone that it is not in.
     */
    bool may_wait = !root->spawned && (world->channels.staged_bytes > MOST_HANDOFF_BYTES_A_TICK ||
                                       root->haste >= MOST_HASTE);
    if (shard != world->self.id && !may_wait) {
        hand_off(world, root, shard);
        return;
    }
    bool awaits_shard = world->self.role == SHARD_HOME && entity_wide(root, HEAD_INSTANCE);
    if (shard != world->self.id || !instances_check(world, root) || awaits_shard)
        *ARRAY_PUSH(world->unplaced) = root->id;
    if (root->standing != ENTITY_OWNED)
        return;
    const layout_shard *self = &world->self;
    rectangle interior = rectangle_grown(self->region, -world->game->reach - hysteresis_metres);
    bool at_border = world->overlapped || !rectangle_holds(interior, entity_position(root));
    mark_border(root, root, at_border && !root->type->is_scoped, layout_has_squares(self));
}

/* Instances come first, so that they move ahead of what is in them. */
static void note_all_as_changed(throng_world *world)
{
    for (uint32_t type = world->game->schema->builtin.index + 1; type-- > 0;) {
        const entity_list *members = &world->censuses[type].members;
        for (uint32_t index = 0; index < members->count; index++) {
            if (members->items[index]->standing == ENTITY_OWNED)
                table_note_change(members->items[index]);
        }
    }
}

void placement_run(throng_world *world)
{
    if (world->rebalancing)
        note_all_as_changed(world);
    world->rebalancing = false;
    for (uint32_t index = 0; index < world->unplaced.count; index++) {
        throng_entity *waiting = world_owned(world, world->unplaced.items[index]);
        if (waiting)
            table_note_change(waiting);
    }
    world->unplaced.count = 0;
    for (uint32_t index = 0; index < world->table.changed.count; index++) {
        throng_entity *entity = world->table.changed.items[index];
        if (entity->standing != ENTITY_OWNED)
            continue;
        throng_entity *root = table_root(entity);
        assert(root); /* Whoever owns a child owns its parent. */
        if (root == entity)
            place(world, root);
        else
            table_note_change(root);
    }
}

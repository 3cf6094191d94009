/* Writing a tick's changes into its frame. */
#include "cluster/shard/world.h"

#include "model/entities/prefetch.h"
#include "model/wire/patch.h"

void publish_write_whole(throng_world *world, const throng_entity *entity, buffer *out)
{
    world->scratch.count = 0;
    entity_write(entity, &world->scratch);
    put_varint(out, entity->words[HEAD_HANDOFFS]);
    put_blob(out, world->scratch.items, world->scratch.count);
}

static void write_whole(throng_world *world, frame_part part, const throng_entity *entity)
{
    publish_write_whole(world, entity, frame_add(&world->changes, part, OP_WHOLE, entity->id));
}

/* One that is leaving has not been given its square, and every reader must hear of it. */
static buffer *add_change(throng_world *world, frame_part part, frame_op op,
                          const throng_entity *entity, bool is_leaving)
{
    if (is_leaving || !entity_is_in_square(entity))
        return frame_add(&world->changes, part, op, entity->id);
    return frame_add_in(&world->changes, part, frame_square_at(entity_position(entity)), op,
                        entity->id);
}

static void write_dirty_words(throng_world *world, frame_part part, const throng_entity *entity,
                              bool is_leaving)
{
    patch_writer patch = {0};
    for (uint32_t block = 0; block < entity_dirty_blocks(entity); block++) {
        for (uint64_t bits = entity->dirty[block]; bits; bits &= bits - 1) {
            uint32_t index = block * 64 + (uint32_t)__builtin_ctzll(bits);
            if (!patch.out)
                patch.out = add_change(world, part, OP_PATCH, entity, is_leaving);
            patch_add(&patch, index, entity->words[index]);
        }
    }
}

static void write_state(throng_world *world, frame_part part, const throng_entity *entity,
                        bool is_leaving)
{
    if (entity->replaced) {
        write_whole(world, part, entity);
        return;
    }
    write_dirty_words(world, part, entity, is_leaving);
    for (uint32_t index = 0; index < entity->reattached.count; index++) {
        const attachment *which = &entity->reattached.items[index];
        const attachment *now = entity_attachment(entity, which->kind, which->key);
        buffer *out = add_change(world, part, now ? OP_ATTACH : OP_DETACH, entity, is_leaving);
        put_u8(out, which->kind);
        put_varint(out, which->key);
        if (now)
            put_blob(out, now->bytes, now->size);
    }
}

void publish_departure(throng_world *world, throng_entity *entity, uint32_t shard)
{
    if (entity->spawned)
        return;
    write_state(world, PART_BORDER, entity, true);
    put_varint(frame_add(&world->changes, PART_BORDER, OP_MOVED, entity->id), shard);
}

static void publish_destroyed(throng_world *world, const throng_entity *entity)
{
    id_map_remove(&world->just_destroyed, entity->id);
    if (entity->spawned)
        return;
    uint32_t handoffs = entity->words[HEAD_HANDOFFS];
    put_varint(frame_add(&world->changes, PART_BORDER, OP_DESTROY, entity->id), handoffs);
    follower_bury(&world->neighbours, entity->id, handoffs);
}

static void publish_owned(throng_world *world, const throng_entity *entity)
{
    bool at_border = entity_is_at_border(entity);
    write_state(world, at_border ? PART_BORDER : PART_INTERIOR, entity, false);
    /* Whoever has just made a scoped entity should have it until its copy comes. */
    bool has_come = entity->replaced && !entity_is_scoped(entity);
    bool neighbours_may_have_it =
        !entity->spawned && (has_come || entity->dirty[0] >> HEAD_AT_BORDER & 1);
    if (!at_border && neighbours_may_have_it)
        put_varint(frame_add(&world->changes, PART_BORDER, OP_INWARD, entity->id),
                   entity->words[HEAD_HANDOFFS]);
}

void publish_changes(throng_world *world)
{
    for (uint32_t index = 0; index < world->table.changed.count; index++) {
        const throng_entity *entity = entity_in_turn(&world->table.changed, index);
        if (entity->standing == ENTITY_OWNED)
            publish_owned(world, entity);
        else if (entity->destroyed)
            publish_destroyed(world, entity);
    }
    frame_end_squares(&world->changes);
    squares_state_wanted(world);
}

void publish_restatement(throng_world *world, const throng_entity *entity)
{
    write_whole(world, entity_is_at_border(entity) ? PART_BORDER_KEYFRAME : PART_INTERIOR_KEYFRAME,
                entity);
}

/* The entities in view, kept up to date from the sections of snapshots. */
#include "c/state.h"

#include "model/wire/patch.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_BLOCKS = 1 << 14 };

static motion *row_of(const seen_entities *entities, uint32_t beat)
{
    return entities->motions[beat % MOTION_HISTORY];
}

static bool make_room(seen_entities *entities, uint32_t block)
{
    uint32_t old = entities->handle_capacity;
    uint32_t wanted = (block + 1) * BLOCK_HANDLES;
    if (wanted <= old)
        return true;
    if (!memory_try_resize((void *)&entities->by_handle, old, wanted, sizeof(seen_entity *)))
        return false;
    for (int row = 0; row < MOTION_HISTORY; row++) {
        if (!memory_try_resize((void *)&entities->motions[row], old, wanted, sizeof(motion)))
            return false;
    }
    entities->handle_capacity = wanted;
    return true;
}

void entities_advance(seen_entities *entities, uint32_t from_beat, uint32_t to_beat)
{
    if (entities->handle_capacity)
        memmove(row_of(entities, to_beat), row_of(entities, from_beat),
                entities->handle_capacity * sizeof(motion));
}

void entities_release(seen_entities *entities)
{
    for (uint32_t index = 0; index < entities->list.count; index++)
        free(entities->list.items[index]);
    for (int row = 0; row < MOTION_HISTORY; row++)
        free(entities->motions[row]);
    free(entities->by_handle);
    free(entities->list.items);
    free(entities->by_id.entries);
    *entities = (seen_entities){0};
}

static void forget(seen_entities *entities, seen_entity *entity)
{
    if (!entity)
        return;
    assert(entities->list.items[entity->list_index] == entity);
    seen_entity *last = entities->list.items[--entities->list.count];
    last->list_index = entity->list_index;
    entities->list.items[last->list_index] = last;
    entities->by_handle[entity->handle] = NULL;
    id_map_remove(&entities->by_id, entity->id);
    free(entity);
}

/* Reads past a patch for an entity that has gone. */
static void read_patch(cursor *in, seen_entity *entity, uint32_t beat)
{
    if (!entity) {
        patch_read(in, NULL, SCHEMA_MAX_WORDS, NULL);
        return;
    }
    patch_read(in, entity->words + HEAD_FIRST_SHARED, entity->type->root.words - HEAD_FIRST_SHARED,
               NULL);
    entity->changed = true;
    if (entity->words[HEAD_TELEPORTS] != entity->glides_from_teleport)
        entity->glides_from_beat = beat;
    entity->glides_from_teleport = entity->words[HEAD_TELEPORTS];
}

/* Returns the blank entity for an enter to fill in, or NULL if the enter is out of date. */
static seen_entity *read_enter(throng_client *client, cursor *in, uint32_t handle, uint32_t beat)
{
    seen_entities *entities = &client->entities;
    throng_id id = take_varint(in);
    const schema_type *type = schema_type_at(client->schema, take_varint(in), ROLE_ENTITY);
    if (!id || !type) {
        cursor_fail(in);
        return NULL;
    }
    /* It may have left and come back under a new handle, before the leave of the old arrived. */
    seen_entity *known = id_map_get(&entities->by_id, id);
    if (known && is_after(known->entered_beat, beat))
        return NULL;
    /* An enter repeats until it is acknowledged, and the entity glides meanwhile. */
    seen_entity blank = {
        .id = id, .type = type, .handle = handle, .entered_beat = beat, .glides_from_beat = beat};
    if (known && known->handle == handle) {
        blank.glides_from_beat = known->glides_from_beat;
        blank.glides_from_teleport = known->glides_from_teleport;
    }
    forget(entities, known);
    forget(entities, entities->by_handle[handle]);

    size_t size = sizeof(seen_entity) + type->root.words * sizeof(uint32_t);
    bool has_room = ARRAY_TRY_RESERVE(entities->list, entities->list.count + 1) &&
                    id_map_try_reserve(&entities->by_id);
    seen_entity *entity = has_room ? memory_try_new(1, size) : NULL;
    if (!entity) {
        cursor_fail(in);
        return NULL;
    }
    *entity = blank;
    entity->list_index = entities->list.count;
    *ARRAY_PUSH(entities->list) = entity;
    entities->by_handle[handle] = entity;
    id_map_put(&entities->by_id, id, entity);
    return entity;
}

static void read_section(throng_client *client, cursor *in, uint32_t beat, bool streamed)
{
    seen_entities *entities = &client->entities;
    uint8_t tag = take_u8(in);
    uint32_t block = take_count(in, MAX_BLOCKS);
    uint64_t mask = section_read_mask(in);
    if (tag >= SECTION_ENTER && tag != SECTION_ENTER && tag != SECTION_LEAVE)
        cursor_fail(in);
    if (!make_room(entities, block)) {
        cursor_fail(in);
        return;
    }
    uint32_t age = tag % MOTION_HISTORY;
    const motion *base = row_of(entities, beat - age);
    motion *now = row_of(entities, beat);

    for (; mask && !in->failed; mask &= mask - 1) {
        uint32_t handle = block * BLOCK_HANDLES + (uint32_t)__builtin_ctzll(mask);
        if (tag == SECTION_LEAVE) {
            forget(entities, entities->by_handle[handle]);
            continue;
        }
        seen_entity *entered = tag == SECTION_ENTER ? read_enter(client, in, handle, beat) : NULL;
        if (age)
            motion_predict(&base[handle], age, &now[handle]);
        else
            now[handle] = (motion){0};
        if (motion_read(in, &now[handle]))
            read_patch(in, tag == SECTION_ENTER ? entered : entities->by_handle[handle], beat);
        /* The mirror sends nothing else for a handle that is in the stream, so this is its baseline
           for every beat. */
        for (int row = 0; streamed && row < MOTION_HISTORY; row++)
            entities->motions[row][handle] = now[handle];
    }
}

bool entities_read(throng_client *client, cursor *in, uint32_t beat, bool streamed)
{
    while (in->left)
        read_section(client, in, beat, streamed);
    return !in->failed;
}

uint32_t throng_client_entity_count(const throng_client *client)
{
    return client->entities.list.count;
}

throng_id throng_client_entity_at(const throng_client *client, uint32_t index)
{
    return index < client->entities.list.count ? client->entities.list.items[index]->id : 0;
}

throng_value throng_client_entity(throng_client *client, throng_id entity)
{
    seen_entity *seen = id_map_get(&client->entities.by_id, entity);
    if (!seen)
        return (throng_value){0};
    const motion *now = &row_of(&client->entities, client->link.beat)[seen->handle];
    for (int axis = 0; axis < 3; axis++)
        seen->words[HEAD_POSITION + axis] = zigzag(now->position[axis]);
    const schema_field *facing = seen->type->facing;
    if (facing)
        seen->words[facing->offset] = now->facing & ((uint32_t)facing->scale - 1);
    return (throng_value){.field = &seen->type->root, .words = seen->words};
}

throng_id throng_client_parent(const throng_client *client, throng_id entity)
{
    const seen_entity *seen = id_map_get(&client->entities.by_id, entity);
    return seen ? (uint64_t)seen->words[HEAD_PARENT + 1] << 32 | seen->words[HEAD_PARENT] : 0;
}

uint32_t throng_client_teleports(const throng_client *client, throng_id entity)
{
    const seen_entity *seen = id_map_get(&client->entities.by_id, entity);
    return seen ? seen->words[HEAD_TELEPORTS] : 0;
}

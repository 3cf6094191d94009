/* The entities in view, kept up to date from the sections of snapshots. */
#include "c/state.h"

#include "model/wire/crowd_code.h"
#include "model/wire/patch.h"

#include <assert.h>
#include <stdlib.h>

enum { MOST_IDLE_BEATS = 25 };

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

static void free_entity(seen_entity *entity)
{
    free(entity->trail);
    free(entity);
}

void entities_release(seen_entities *entities)
{
    for (uint32_t index = 0; index < entities->list.count; index++)
        free_entity(entities->list.items[index]);
    for (int row = 0; row < MOTION_HISTORY; row++)
        free(entities->motions[row]);
    free(entities->by_handle);
    free(entities->by_crowd_handle.items);
    free(entities->list.items);
    free(entities->by_id.entries);
    *entities = (seen_entities){0};
}

static seen_entity **holder_of(const seen_entities *entities, uint32_t handle, bool in_crowd)
{
    return in_crowd ? &entities->by_crowd_handle.items[handle] : &entities->by_handle[handle];
}

static void forget(seen_entities *entities, seen_entity *entity)
{
    if (!entity)
        return;
    assert(entities->list.items[entity->list_index] == entity);
    seen_entity *last = entities->list.items[--entities->list.count];
    last->list_index = entity->list_index;
    entities->list.items[last->list_index] = last;
    if (entity->lingers)
        entities->lingering--;
    else
        *holder_of(entities, entity->handle, entity->trail) = NULL;
    id_map_remove(&entities->by_id, entity->id);
    free_entity(entity);
}

bool entities_linger(throng_client *client)
{
    seen_entities *entities = &client->entities;
    entities->idle_beats = 0;
    for (uint32_t index = 0; index < entities->list.count; index++) {
        seen_entity *entity = entities->list.items[index];
        if (entity->lingers)
            continue;
        crowd_trail *trail = entity->trail ? entity->trail : memory_try_new(1, sizeof *trail);
        if (!trail)
            return false;
        if (!entity->trail)
            pose_fill_trail(client, entity, trail);
        *holder_of(entities, entity->handle, entity->trail) = NULL;
        entity->trail = trail;
        entity->lingers = true;
        entities->lingering++;
    }
    return true;
}

void entities_change_beats(seen_entities *entities, uint32_t beat)
{
    for (uint32_t index = 0; index < entities->list.count; index++)
        entities->list.items[index]->entered_beat = beat;
    memset(entities->beats, 0, sizeof entities->beats);
}

void entities_age_lingering(seen_entities *entities)
{
    if (!entities->lingering || !entities->idle_beats || entities->idle_beats++ < MOST_IDLE_BEATS)
        return;
    for (uint32_t index = entities->list.count; index-- > 0;) {
        if (entities->list.items[index]->lingers)
            forget(entities, entities->list.items[index]);
    }
}

/* Reads past a patch for an entity that has gone. */
static void read_patch(cursor *in, seen_entity *entity)
{
    if (!entity) {
        patch_read(in, NULL, SCHEMA_MAX_WORDS, NULL);
        return;
    }
    patch_read(in, entity->words + HEAD_FIRST_SHARED, entity->type->root.words - HEAD_FIRST_SHARED,
               NULL);
    entity->changed = true;
}

/* After a teleport, nothing glides from where it was. */
static bool has_teleported(seen_entity *entity, uint32_t beat)
{
    if (entity->words[HEAD_TELEPORTS] == entity->glides_from_teleport)
        return false;
    entity->glides_from_teleport = entity->words[HEAD_TELEPORTS];
    entity->glides_from_beat = beat;
    entity->offset = (pose_offset){0};
    if (entity->trail)
        entity->trail->count = 0;
    return true;
}

/* The part of a snapshot that is being read. */
typedef struct section {
    throng_client *client;
    cursor *in;
    uint32_t beat;
    bool streamed;
} section;

static seen_entity *add_entity(seen_entities *entities, throng_id id, const schema_type *type)
{
    size_t size = sizeof(seen_entity) + type->root.words * sizeof(uint32_t);
    bool has_room = ARRAY_TRY_RESERVE(entities->list, entities->list.count + 1) &&
                    id_map_try_reserve(&entities->by_id);
    seen_entity *entity = has_room ? memory_try_new(1, size) : NULL;
    if (!entity)
        return NULL;
    entity->id = id;
    entity->type = type;
    entity->list_index = entities->list.count;
    *ARRAY_PUSH(entities->list) = entity;
    id_map_put(&entities->by_id, id, entity);
    return entity;
}

/* Blanks the entity for an enter and gives it the handle, or returns NULL for lack of memory.
   `known` is the same entity as it is in view, or NULL. */
static seen_entity *seat_entity(seen_entities *entities, seen_entity *known, const seen_entity *as,
                                bool in_crowd)
{
    crowd_trail *trail = known && in_crowd ? known->trail : NULL;
    if (in_crowd && !trail)
        trail = memory_try_new(1, sizeof *trail);
    if (in_crowd && !trail)
        return NULL;
    seen_entity *entity = known ? known : add_entity(entities, as->id, as->type);
    if (!entity) {
        free(trail);
        return NULL;
    }
    /* An enter repeats until it is acknowledged, and the entity glides meanwhile. */
    if (!known || known->handle != as->handle || known->trail)
        entity->glides_from_beat = as->entered_beat;
    if (known)
        *holder_of(entities, known->handle, known->trail) = NULL;
    forget(entities, *holder_of(entities, as->handle, in_crowd));
    *holder_of(entities, as->handle, in_crowd) = entity;
    if (entity->trail != trail)
        free(entity->trail);
    entity->trail = trail;
    entity->handle = as->handle;
    entity->entered_beat = as->entered_beat;
    memset(entity->words, 0, entity->type->root.words * sizeof(uint32_t));
    return entity;
}

static void store_motion(const section *from, uint32_t handle, const motion *at)
{
    seen_entities *entities = &from->client->entities;
    row_of(entities, from->beat)[handle] = *at;
    /* The mirror sends nothing else for a handle that is in the stream, so this is its baseline for
       every beat. */
    for (int row = 0; from->streamed && row < MOTION_HISTORY; row++)
        entities->motions[row][handle] = *at;
}

static void read_enter(const section *from, uint32_t handle, bool in_crowd)
{
    throng_client *client = from->client;
    seen_entity as = {.id = take_varint(from->in), .handle = handle, .entered_beat = from->beat};
    as.type = schema_type_at(client->schema, take_varint(from->in), ROLE_ENTITY);
    motion at = {0};
    bool patch_follows = motion_read(from->in, &at, 0);
    if (!as.id || !as.type) {
        cursor_fail(from->in);
        return;
    }
    /* It may have left and come back under a new handle, before the leave of the old arrived. */
    seen_entity *known = id_map_get(&client->entities.by_id, as.id);
    bool is_late = known && is_after(known->entered_beat, from->beat);
    bool is_back = known && known->lingers;
    bool goes_on = known && (is_back || known->type == as.type) && (in_crowd || known->trail) &&
                   known->type->position && as.type->position;
    throng_pose drawn = goes_on ? pose_as_drawn(client, known) : (throng_pose){0};
    uint32_t teleports = is_back ? known->glides_from_teleport : 0;
    if (is_back || !client->entities.idle_beats)
        client->entities.idle_beats = 1;
    if (known && !is_late && known->type != as.type) {
        forget(&client->entities, known);
        known = NULL;
    }
    seen_entity *entity = is_late ? NULL : seat_entity(&client->entities, known, &as, in_crowd);
    if (!is_late && !entity)
        cursor_fail(from->in);
    if (!in_crowd)
        store_motion(from, handle, &at);
    if (patch_follows)
        read_patch(from->in, entity);
    if (!entity)
        return;
    if (is_back)
        entity->glides_from_teleport = teleports;
    goes_on &= !has_teleported(entity, from->beat);
    uint32_t ticks = 0;
    if (in_crowd) {
        entity->trail->known = at;
        entity->trail->at_rest = false;
        ticks = pose_add_sample(client, entity->trail);
    }
    if (goes_on)
        pose_go_on_from(client, entity, drawn, ticks);
}

static void read_deltas(const section *from, uint32_t block, uint64_t mask, uint32_t age)
{
    seen_entities *entities = &from->client->entities;
    const motion *base = row_of(entities, from->beat - age);
    motion *now = row_of(entities, from->beat);
    for (; mask && !from->in->failed; mask &= mask - 1) {
        uint32_t handle = block * BLOCK_HANDLES + (uint32_t)__builtin_ctzll(mask);
        if (age)
            motion_predict(&base[handle], age, &now[handle]);
        else
            now[handle] = (motion){0};
        if (motion_read(from->in, &now[handle], age)) {
            read_patch(from->in, entities->by_handle[handle]);
            if (entities->by_handle[handle])
                has_teleported(entities->by_handle[handle], from->beat);
        }
        if (from->streamed)
            store_motion(from, handle, &now[handle]);
    }
}

static void read_crowd_update(const section *from, uint32_t handle)
{
    throng_client *client = from->client;
    const seen_entities *entities = &client->entities;
    seen_entity *entity = handle < entities->by_crowd_handle.capacity
                              ? entities->by_crowd_handle.items[handle]
                              : NULL;
    motion unwanted = {0};
    const schema_field *facing = entity ? entity->type->facing : NULL;
    unsigned flags = crowd_code_read(from->in, entity ? &entity->trail->known : &unwanted,
                                     facing ? (uint32_t)facing->scale : 1);
    if (flags & CROWD_HAS_PATCH)
        read_patch(from->in, entity);
    if (!entity || !entity->type->position || !(flags & CROWD_HAS_XY))
        return;
    throng_pose drawn = pose_as_drawn(client, entity);
    bool goes_on = !has_teleported(entity, from->beat);
    entity->trail->at_rest = flags & CROWD_AT_REST;
    uint32_t ticks = pose_add_sample(client, entity->trail);
    if (goes_on)
        pose_go_on_from(client, entity, drawn, ticks);
}

static void read_scatter(const section *from)
{
    for (uint32_t left = take_u8(from->in); left && !from->in->failed; left--)
        read_crowd_update(from, take_count(from->in, UINT32_MAX));
}

static void read_block(const section *from, uint8_t tag)
{
    seen_entities *entities = &from->client->entities;
    uint32_t block = take_count(from->in, MAX_BLOCKS);
    uint64_t mask = section_read_mask(from->in);
    bool in_crowd = tag >= SECTION_CROWD_UPDATE && tag <= SECTION_CROWD_LEAVE;
    bool is_known = in_crowd || tag <= SECTION_ENTER || tag == SECTION_LEAVE;
    if (!is_known ||
        !(in_crowd ? ARRAY_TRY_RESERVE(entities->by_crowd_handle, (block + 1) * BLOCK_HANDLES)
                   : make_room(entities, block))) {
        cursor_fail(from->in);
        return;
    }
    if (tag < SECTION_ENTER) {
        read_deltas(from, block, mask, tag);
        return;
    }
    for (; mask && !from->in->failed; mask &= mask - 1) {
        uint32_t handle = block * BLOCK_HANDLES + (uint32_t)__builtin_ctzll(mask);
        if (tag == SECTION_CROWD_UPDATE)
            read_crowd_update(from, handle);
        else if (tag == SECTION_ENTER || tag == SECTION_CROWD_ENTER)
            read_enter(from, handle, in_crowd);
        else
            forget(entities, *holder_of(entities, handle, in_crowd));
    }
}

bool entities_read(throng_client *client, cursor *in, uint32_t beat, bool streamed)
{
    const section from = {.client = client, .in = in, .beat = beat, .streamed = streamed};
    while (in->left) {
        uint8_t tag = take_u8(in);
        if (tag == SECTION_CROWD_SCATTER)
            read_scatter(&from);
        else if (tag != SECTION_PADDING)
            read_block(&from, tag);
    }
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
    const motion *now = seen->trail ? &seen->trail->known
                                    : &row_of(&client->entities, client->link.beat)[seen->handle];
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

/* What has entered the view, left it or changed, found by comparing it with what the game was last
   told. A client that never asks pays nothing. */
#include "c/state.h"

#include <stdlib.h>

static void note(view_changes *changes, throng_id entity, int32_t kind)
{
    *ARRAY_PUSH(changes->waiting) = (throng_change){.entity = entity, .kind = kind};
}

static void note_leaves(view_changes *changes, const seen_entities *entities)
{
    for (uint32_t index = 0; index < changes->told.capacity; index++) {
        throng_id id = changes->told.entries[index].key;
        if (id && (changes->is_afresh || !id_map_get(&entities->by_id, id)))
            note(changes, id, THRONG_ENTITY_LEFT);
    }
    for (uint32_t index = 0; index < changes->waiting.count; index++)
        id_map_remove(&changes->told, changes->waiting.items[index].entity);
    changes->is_afresh = false;
}

/* What there is no memory for is found by a later call. */
static void compare(view_changes *changes, const seen_entities *entities)
{
    if (!ARRAY_TRY_RESERVE(changes->waiting, changes->told.count + entities->list.count))
        return;
    note_leaves(changes, entities);
    for (uint32_t index = 0; index < entities->list.count; index++) {
        seen_entity *entity = entities->list.items[index];
        if (!id_map_get(&changes->told, entity->id)) {
            if (!id_map_try_reserve(&changes->told))
                return;
            id_map_put(&changes->told, entity->id, changes);
            note(changes, entity->id, THRONG_ENTITY_ENTERED);
        } else if (entity->changed) {
            note(changes, entity->id, THRONG_ENTITY_CHANGED);
        }
        entity->changed = false;
    }
    changes->is_stale = false;
}

bool throng_client_next_change(throng_client *client, throng_change *change)
{
    view_changes *changes = &client->changes;
    if (changes->taken == changes->waiting.count && changes->is_stale) {
        changes->taken = 0;
        changes->waiting.count = 0;
        compare(changes, &client->entities);
    }
    if (changes->taken == changes->waiting.count)
        return false;
    *change = changes->waiting.items[changes->taken++];
    return true;
}

void changes_release(view_changes *changes)
{
    free(changes->told.entries);
    free(changes->waiting.items);
}

void throng_client_poses(const throng_client *client, const throng_id *entities, uint32_t count,
                         double tick, throng_pose *poses)
{
    for (uint32_t index = 0; index < count; index++)
        poses[index] = throng_client_pose(client, entities[index], tick);
}

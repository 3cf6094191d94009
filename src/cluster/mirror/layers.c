#include "cluster/mirror/layers.h"

#include "base/random.h"

/* Past this share of its radius in one beat, a move is a jump. Smaller ones widen the search. */
static const float jump_share = 1.0F / 16;

/* Keys that no layer with a place has. */
#define KEY_NOWHERE UINT64_C(0)
#define KEY_EVERYWHERE UINT64_MAX

void layers_init(layers *sorted, const loaded_game *game)
{
    for (uint32_t index = 0; index < game->schema->types.count; index++) {
        float own = game->schema->types.items[index].view_radius;
        float radius = own > 0 ? own : game->view_radius;
        uint32_t found = 0;
        while (found < sorted->radii.count && sorted->radii.items[found] != radius)
            found++;
        if (found == sorted->radii.count)
            *ARRAY_PUSH(sorted->radii) = radius;
        *ARRAY_PUSH(sorted->of_type) = found;
        sorted->widest = fmaxf(sorted->widest, radius);
    }
}

static void free_layer(layer *freed)
{
    free(freed->entries.items);
    free(freed->coordinates.items);
    free(freed->slots.items);
    grid_release(&freed->cells);
    free(freed);
}

void layers_release(layers *sorted)
{
    for (uint32_t index = 0; index < sorted->all.count; index++)
        free_layer(sorted->all.items[index]);
    free(sorted->all.items);
    free(sorted->by_key.entries);
    free(sorted->radii.items);
    free(sorted->of_type.items);
    free(sorted->places.items);
    free(sorted->everywhere_slots.items);
    free(sorted->everywhere_changed.items);
}

/* Works out an entity's layer, and a hash of all that decides who sees what of it. */
static void classify(const layers *sorted, scene_slot *slot)
{
    const throng_entity *root = table_root(slot->entity);
    uint64_t audiences = random_mix(entity_wide(slot->entity, HEAD_GROUP));
    for (const throng_entity *at = slot->entity; root && at;
         at = at == root ? NULL : table_find(at->table, entity_wide(at, HEAD_PARENT))) {
        audiences = random_mix(audiences + entity_wide(at, HEAD_SEEN_BY));
        audiences = random_mix(audiences + entity_wide(at, HEAD_OWNER));
    }
    bool released = slot->withheld && slot->entity->standing != ENTITY_ADRIFT;
    slot->reconsider = audiences != slot->audiences || released;
    slot->withheld &= !released;
    slot->audiences = audiences;
    slot->is_child = root != slot->entity;
    slot->layer_key = !root                   ? KEY_NOWHERE
                      : !root->type->position ? KEY_EVERYWHERE
                                              : layer_key(entity_wide(root, HEAD_INSTANCE),
                                                          sorted->of_type.items[root->type->index]);
}

static layer *layer_for(layers *sorted, const scene_slot *slot)
{
    if (!slot->entity || slot->layer_key == KEY_NOWHERE)
        return NULL;
    if (slot->layer_key == KEY_EVERYWHERE)
        return &sorted->everywhere;
    if (slot->layer && slot->layer->key == slot->layer_key)
        return slot->layer;
    layer *found = id_map_get(&sorted->by_key, slot->layer_key);
    if (found)
        return found;
    found = *ARRAY_PUSH(sorted->all) = memory_new(1, sizeof *found);
    found->key = slot->layer_key;
    found->instance = (found->key - 1) / SCHEMA_MAX_TYPES;
    found->radius = sorted->radii.items[(found->key - 1) % SCHEMA_MAX_TYPES];
    id_map_put(&sorted->by_key, found->key, found);
    return found;
}

static void enter_slot(layers *sorted, scene_slot *slot, uint32_t index)
{
    const throng_vec3 nowhere = {NAN, NAN, NAN};
    layer *was_in = slot->layer;
    layer *is_in = layer_for(sorted, slot);
    throng_vec3 before = slot->seen_at;
    throng_vec3 now =
        is_in && slot->is_child ? entity_position(table_root(slot->entity)) : slot->position;
    throng_vec3 moved = throng_vec3_sub(now, before);
    float stride_squared = throng_vec3_dot(moved, moved);
    slot->layer = is_in;
    slot->seen_at = now;
    slot->reconsider |= is_in != was_in;

    if (is_in == &sorted->everywhere)
        *ARRAY_PUSH(sorted->everywhere_slots) = index;
    if (slot->reconsider && (is_in == &sorted->everywhere || was_in == &sorted->everywhere))
        *ARRAY_PUSH(sorted->everywhere_changed) = index;
    is_in = is_in == &sorted->everywhere ? NULL : is_in;
    was_in = was_in == &sorted->everywhere ? NULL : was_in;

    float most = is_in ? is_in->radius * jump_share : 0;
    slot->reconsider |= is_in && stride_squared > most * most;
    if (was_in && slot->reconsider)
        *ARRAY_PUSH(was_in->entries) = (layer_entry){nowhere, before, index};
    if (is_in)
        *ARRAY_PUSH(is_in->entries) =
            (layer_entry){now, slot->reconsider ? nowhere : before, index};
    if (is_in && !slot->reconsider && stride_squared > is_in->stride_squared)
        is_in->stride_squared = stride_squared;
}

static void sort_layer(layers *sorted, layer *filled)
{
    uint32_t count = filled->entries.count;
    ARRAY_RESERVE(sorted->places, count);
    for (uint32_t index = 0; index < count; index++) {
        const layer_entry *entry = &filled->entries.items[index];
        sorted->places.items[index] = isnan(entry->now.x) ? entry->before : entry->now;
    }
    /* A few long rows, cut finely, waste the fewest lanes. */
    grid_build(&filled->cells, sorted->places.items, count, filled->radius / 8,
               filled->radius * 0.7F);

    uint32_t padded = count + SCAN_LANES;
    ARRAY_RESERVE(filled->coordinates, 6 * padded);
    ARRAY_RESERVE(filled->slots, count);
    scan_points *points = &filled->points;
    for (int axis = 0; axis < 3; axis++) {
        points->now[axis] = filled->coordinates.items + axis * padded;
        points->before[axis] = filled->coordinates.items + (3 + axis) * padded;
    }
    for (uint32_t index = 0; index < count; index++) {
        const layer_entry *entry = &filled->entries.items[filled->cells.order.items[index]];
        points->now[0][index] = entry->now.x;
        points->now[1][index] = entry->now.y;
        points->now[2][index] = entry->now.z;
        points->before[0][index] = entry->before.x;
        points->before[1][index] = entry->before.y;
        points->before[2][index] = entry->before.z;
        filled->slots.items[index] = entry->slot;
    }
    sorted->most_entries = MAX(sorted->most_entries, count);
}

void layers_refresh(layers *sorted, scene *stage)
{
    sorted->everywhere_slots.count = sorted->everywhere_changed.count = 0;
    for (uint32_t index = 0; index < sorted->all.count; index++) {
        sorted->all.items[index]->entries.count = 0;
        sorted->all.items[index]->stride_squared = 0;
    }
    for (uint32_t index = 1; index < stage->count; index++) {
        scene_slot *slot = &stage->slots[index];
        slot->reconsider = false;
        if (slot->entity && (slot->is_child || slot->reclassify))
            classify(sorted, slot);
        slot->reclassify = false;
        if (slot->entity || slot->layer)
            enter_slot(sorted, slot, index);
    }
    for (uint32_t index = sorted->all.count; index-- > 0;) {
        layer *each = sorted->all.items[index];
        if (each->entries.count) {
            sort_layer(sorted, each);
            continue;
        }
        id_map_remove(&sorted->by_key, each->key);
        sorted->all.items[index] = sorted->all.items[--sorted->all.count];
        free_layer(each);
    }
}

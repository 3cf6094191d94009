#include "cluster/mirror/layers.h"

#include "base/random.h"

/* Past this share of its radius in one beat, a move is a jump. Smaller ones widen the search. */
static const float jump_share = 1.0F / 16;

void layers_init(layers *sorted, const loaded_game *game)
{
    for (uint32_t index = 0; index < game->schema->types.count; index++) {
        float own = game->schema->types.items[index].view_radius;
        float radius = own > 0 ? own : game->view_radius;
        uint32_t found = 0;
        while (found < sorted->sets.count && sorted->sets.items[found].radius != radius)
            found++;
        if (found == sorted->sets.count)
            *ARRAY_PUSH(sorted->sets) = (layer_set){.radius = radius};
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
    for (uint32_t index = 0; index < sorted->sets.count; index++)
        free(sorted->sets.items[index].by_instance.entries);
    free(sorted->all.items);
    free(sorted->sets.items);
    free(sorted->of_type.items);
    free(sorted->places.items);
    free(sorted->everywhere_slots.items);
    free(sorted->everywhere_changed.items);
}

static layer_key key_for(const layers *sorted, const throng_entity *root)
{
    if (!root)
        return (layer_key){.kind = SEEN_NOWHERE};
    if (!root->type->position)
        return (layer_key){.kind = SEEN_EVERYWHERE};
    return (layer_key){.kind = SEEN_NEARBY,
                       .set = sorted->of_type.items[root->type->index],
                       .instance = entity_wide(root, HEAD_INSTANCE)};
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
    slot->layer_key = key_for(sorted, root);
}

static layer *add_layer(layers *sorted, layer_key key)
{
    layer_set *set = &sorted->sets.items[key.set];
    layer *added = memory_new(1, sizeof *added);
    added->key = key;
    added->radius = set->radius;
    *ARRAY_PUSH(sorted->all) = added;
    if (key.instance)
        id_map_put(&set->by_instance, key.instance, added);
    else
        set->open_world = added;
    return added;
}

static void remove_layer(layers *sorted, uint32_t index)
{
    layer *removed = sorted->all.items[index];
    layer_set *set = &sorted->sets.items[removed->key.set];
    if (removed->key.instance)
        id_map_remove(&set->by_instance, removed->key.instance);
    else
        set->open_world = NULL;
    sorted->all.items[index] = sorted->all.items[--sorted->all.count];
    free_layer(removed);
}

static layer *layer_for(layers *sorted, const scene_slot *slot)
{
    layer_key key = slot->layer_key;
    if (!slot->entity || key.kind == SEEN_NOWHERE)
        return NULL;
    if (key.kind == SEEN_EVERYWHERE)
        return &sorted->everywhere;
    layer *found = layer_find(&sorted->sets.items[key.set], key.instance);
    return found ? found : add_layer(sorted, key);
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
        *ARRAY_PUSH(was_in->entries) =
            (layer_entry){.now = nowhere, .before = before, .slot = index};
    if (is_in)
        *ARRAY_PUSH(is_in->entries) =
            (layer_entry){.now = now, .before = slot->reconsider ? nowhere : before, .slot = index};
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
    sorted->everywhere_slots.count = 0;
    sorted->everywhere_changed.count = 0;
    for (uint32_t index = 0; index < sorted->all.count; index++) {
        sorted->all.items[index]->entries.count = 0;
        sorted->all.items[index]->stride_squared = 0;
    }
    for (uint32_t index = 1; index < stage->count; index++) {
        scene_slot *slot = scene_slot_in_turn(stage, index);
        slot->reconsider = false;
        if (slot->entity && (slot->is_child || slot->reclassify))
            classify(sorted, slot);
        slot->reclassify = false;
        if (slot->entity || slot->layer)
            enter_slot(sorted, slot, index);
    }
    for (uint32_t index = sorted->all.count; index-- > 0;) {
        if (sorted->all.items[index]->entries.count)
            sort_layer(sorted, sorted->all.items[index]);
        else
            remove_layer(sorted, index);
    }
}

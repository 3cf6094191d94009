/* Spawning, moving and destroying entities, their families, and who sees them. */
#include "cluster/shard/world.h"
#include "model/map/loaded_map.h"

#include "model/entities/family.h"

#include <throng/generated.h>

#include <assert.h>

static float within_world(float coordinate)
{
    if (coordinate > -WORLD_MAX_COORDINATE && coordinate < WORLD_MAX_COORDINATE)
        return coordinate;
    return isnan(coordinate) ? 0 : copysignf(WORLD_MAX_COORDINATE, coordinate);
}

static throng_entity *child_at(const throng_entity *parent, uint32_t index)
{
    attachment_span children = entity_attachments(parent, ATTACHED_CHILD);
    return index < children.count ? table_find(parent->table, children.items[index].key) : NULL;
}

void entities_place(throng_entity *entity, throng_vec3 position)
{
    position =
        (throng_vec3){within_world(position.x), within_world(position.y), within_world(position.z)};
    throng_vec3 step = throng_vec3_sub(position, entity_position(entity));
    uint32_t words[3];
    memcpy(words, &position, sizeof words);
    entity_set_words(entity, HEAD_POSITION, words, 3);
    census_note_moved(entity);
    if (world_of(entity)->game->latency.rewind_ms)
        rewind_note(entity, world_of(entity)->tick);
    throng_entity *child;
    for (uint32_t index = 0; entity->attachments.count && (child = child_at(entity, index));
         index++)
        entities_place(child, child->type->position ? throng_vec3_add(entity_position(child), step)
                                                    : position);
}

uint64_t throng_new_id(throng_world *world)
{
    assert(layout_ids_left(world->plan, &world->self, world->last_id));
    world->last_id = MAX(world->last_id, layout_id_floor(world->plan, &world->self)) + 1;
    return world->last_id;
}

throng_entity *entities_spawn(throng_world *world, throng_id id, const schema_type *type,
                              throng_place place)
{
    throng_entity *entity = table_add(&world->table, id ? id : throng_new_id(world), type);
    if (type->root.initial)
        memcpy(entity->words, type->root.initial, type->root.words * sizeof(uint32_t));
    entity->spawned = true;
    census_add(entity);
    entity_set_wide(entity, HEAD_INSTANCE, place.instance);
    entities_place(entity, place.position);
    return entity;
}

void *throng_entity_spawn(throng_world *world, uint32_t type, throng_place place)
{
    throng_entity *entity =
        entities_spawn(world, 0, &world->game->schema->types.items[type], place);
    calls_note_spawn(world, entity->id);
    return entity;
}

const void *throng_entity_see(const throng_world *world, uint32_t type, throng_id id)
{
    const throng_entity *entity = table_find(&world->table, id);
    return world_shows(entity) && entity->type->index == type ? entity : NULL;
}

void *throng_entity_edit(throng_world *world, uint32_t type, throng_id id)
{
    throng_entity *entity = world_owned(world, id);
    return world_shows(entity) && entity->type->index == type ? entity : NULL;
}

bool throng_exists(const throng_world *world, throng_id entity)
{
    return world_shows(table_find(&world->table, entity));
}

throng_place throng_where(const throng_world *world, throng_id entity)
{
    const throng_entity *found = table_find(&world->table, entity);
    return found ? (throng_place){.position = entity_position(found),
                                  .instance = entity_wide(found, HEAD_INSTANCE)}
                 : (throng_place){0};
}

throng_entity *entities_editable(const throng_world *world, throng_id id)
{
    throng_entity *entity = world_owned(world, id);
    return world_shows(entity) && entity->type != &world->game->schema->builtin ? entity : NULL;
}

void entities_destroy(throng_world *world, throng_entity *entity)
{
    assert(entity->standing == ENTITY_OWNED);
    if (entity_attachment(entity, ATTACHED_ACCOUNT, 0))
        accounts_note_gone(world, entity, false);
    for (throng_entity *child; (child = child_at(entity, 0));)
        entities_destroy(world, child);
    throng_entity *parent = world_owned(world, entity_wide(entity, HEAD_PARENT));
    if (parent)
        entity_detach(parent, ATTACHED_CHILD, entity->id);
    entity->destroyed = true;
    id_map_put(&world->just_destroyed, entity->id, entity);
    table_remove(entity);
    places_note_destroyed(world, entity);
    groups_note_destroyed(world, entity);
    directory_note_destroyed(world, entity);
    scope_note_destroyed(world, entity);
}

bool throng_destroy(throng_world *world, throng_id entity)
{
    throng_entity *found = entities_editable(world, entity);
    if (found)
        entities_destroy(world, found);
    return found;
}

bool throng_move(throng_world *world, throng_id entity, throng_vec3 step)
{
    throng_entity *found = entities_editable(world, entity);
    if (!found || !found->type->position || !isfinite(step.x + step.y + step.z))
        return false;
    const throng_map *map = world_map(world, entity_wide(found, HEAD_INSTANCE));
    if (map && (step.x != 0 || step.y != 0 || step.z != 0))
        entities_place(found, throng_geometry_move(map->geometry, entity_position(found), step,
                                                   found->type->radius));
    return true;
}

uint32_t throng_walk(throng_world *world, throng_id entity, throng_vec3 goal, float speed,
                     throng_vec3 *memory)
{
    throng_entity *found = entities_editable(world, entity);
    const throng_map *map = found ? world_map(world, entity_wide(found, HEAD_INSTANCE)) : NULL;
    if (!map || !found->type->position)
        return THRONG_PATH_NONE;
    throng_vec3 from = entity_position(found);
    throng_vec3 to = from;
    uint32_t status = path_walk(map->paths, &to, goal, found->type->radius,
                                speed * throng_tick_seconds(world), memory);
    if (to.x != from.x || to.y != from.y)
        entities_place(found, to);
    return status;
}

static void set_for_family(throng_entity *entity, uint32_t offset, uint64_t value)
{
    entity_set_wide(entity, offset, value);
    throng_entity *child;
    for (uint32_t index = 0; (child = child_at(entity, index)); index++)
        set_for_family(child, offset, value);
}

bool throng_teleport(throng_world *world, throng_id entity, throng_place place)
{
    throng_entity *found = entities_editable(world, entity);
    if (!found || !found->type->position || entity_wide(found, HEAD_PARENT))
        return false;
    throng_id left = entity_wide(found, HEAD_INSTANCE);
    if (left != place.instance && entity_attachment(found, ATTACHED_ACCOUNT, 0)) {
        groups_change(world, MESSAGE_REMOVE_MEMBER, instance_group(left), entity, entity);
        groups_change(world, MESSAGE_ADD_MEMBER, instance_group(place.instance), entity, entity);
    }
    entity_list family = {0};
    family_list(found, &family);
    for (uint32_t index = 0; index < family.count; index++) {
        throng_entity *member = family.items[index];
        entity_set_wide(member, HEAD_INSTANCE, place.instance);
        entity_set_word(member, HEAD_TELEPORTS, member->words[HEAD_TELEPORTS] + 1);
    }
    entities_place(found, place.position);
    free(family.items);
    return true;
}

static int levels_below(const throng_entity *entity)
{
    int deepest = 0;
    const throng_entity *child;
    for (uint32_t index = 0; (child = child_at(entity, index)); index++) {
        int levels = levels_below(child) + 1;
        deepest = MAX(deepest, levels);
    }
    return deepest;
}

static bool can_adopt(const throng_entity *parent, const throng_entity *child)
{
    if (entity_attachment(child, ATTACHED_ACCOUNT, 0) ||
        (child->type->position && !parent->type->position))
        return false;
    int depth = levels_below(child);
    for (; parent; parent = table_find(child->table, entity_wide(parent, HEAD_PARENT))) {
        if (parent == child)
            return false;
        depth++;
    }
    return depth <= MAX_FAMILY_DEPTH;
}

bool throng_set_parent(throng_world *world, throng_id child, throng_id parent)
{
    throng_entity *entity = entities_editable(world, child);
    throng_entity *adopter = entities_editable(world, parent);
    if (!entity || (parent && !(adopter && can_adopt(adopter, entity))))
        return false;
    throng_entity *former = world_owned(world, entity_wide(entity, HEAD_PARENT));
    if (former)
        entity_detach(former, ATTACHED_CHILD, child);
    entity_set_wide(entity, HEAD_PARENT, parent);
    if (adopter) {
        entity_attach(adopter, ATTACHED_CHILD, child, (cursor){0});
        set_for_family(entity, HEAD_OWNER, entity_wide(adopter, HEAD_OWNER));
    }
    if (adopter || !entity->type->position)
        set_for_family(entity, HEAD_INSTANCE, throng_where(world, parent).instance);
    entities_place(entity, entity->type->position ? entity_position(entity)
                                                  : throng_where(world, parent).position);
    return true;
}

throng_id throng_parent(const throng_world *world, throng_id child)
{
    const throng_entity *entity = table_find(&world->table, child);
    return entity ? entity_wide(entity, HEAD_PARENT) : 0;
}

throng_id throng_child(const throng_world *world, throng_id parent, uint32_t index)
{
    const throng_entity *entity = table_find(&world->table, parent);
    const throng_entity *child = entity ? child_at(entity, index) : NULL;
    return child ? child->id : 0;
}

bool throng_set_owner(throng_world *world, throng_id entity, throng_id avatar)
{
    throng_entity *found = entities_editable(world, entity);
    if (!found || entity_attachment(found, ATTACHED_ACCOUNT, 0))
        return false;
    set_for_family(found, HEAD_OWNER, avatar);
    return true;
}

static bool set_head(throng_world *world, throng_id id, uint32_t offset, uint64_t value)
{
    throng_entity *entity = entities_editable(world, id);
    if (entity)
        entity_set_wide(entity, offset, value);
    return entity;
}

bool throng_set_seen_by(throng_world *world, throng_id entity, throng_id group)
{
    return set_head(world, entity, HEAD_SEEN_BY, group);
}

bool throng_set_group(throng_world *world, throng_id entity, throng_id group)
{
    return set_head(world, entity, HEAD_GROUP, group);
}

bool throng_set_view_radius(throng_world *world, throng_id avatar, float radius)
{
    throng_entity *entity = entities_editable(world, avatar);
    radius = fminf(fmaxf(radius, 0), world->game->view_radius * MAX_VIEW_SCALE);
    if (entity)
        entity_set_word(entity, HEAD_VIEW_RADIUS, word_from_float(radius));
    return entity;
}

bool throng_set_important(throng_world *world, throng_id avatar, const throng_id *entities,
                          uint32_t count)
{
    throng_entity *entity = entities_editable(world, avatar);
    if (!entity || count > THRONG_MAX_IMPORTANT)
        return false;
    size_t size = count * sizeof *entities;
    /* Game code may well give the same list in every tick, and that should add nothing to frames.
     */
    const attachment *former = entity_attachment(entity, ATTACHED_IMPORTANT, 0);
    if (!count)
        entity_detach(entity, ATTACHED_IMPORTANT, 0);
    else if (!former || former->size != size || memcmp(former->bytes, entities, size) != 0)
        entity_attach(entity, ATTACHED_IMPORTANT, 0, cursor_over(entities, size));
    return true;
}

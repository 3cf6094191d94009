/* Calling the game for entities of an earlier version. What is due is an attachment of each, which
   goes in the same frame as the call's effects. So it happens once, wherever the entity is. */
#include "cluster/shard/world.h"

struct throng_former {
    uint32_t version;
    const schema_type *type; /* NULL if its bytes are damaged. */
    const uint32_t *words;
};

/* The version that it is due to be migrated from, or 0. */
static uint32_t due_version(const throng_entity *entity, cursor *former)
{
    const attachment *marked = entity_attachment(entity, ATTACHED_VERSION, 0);
    *former = marked ? attachment_bytes(marked) : (cursor){0};
    uint32_t version = take_count(former, UINT32_MAX);
    return version < entity->table->schema->game_version ? version : 0;
}

void migration_adopt(throng_entity *entity)
{
    if (due_version(entity, &(cursor){0}) || entity_attachment(entity, ATTACHED_UNFIT, 0))
        *ARRAY_PUSH(world_of(entity)->unmigrated) = entity->id;
}

static void migrate(throng_world *world, throng_entity *entity, carrier *reader)
{
    cursor payload;
    throng_former former = {.version = due_version(entity, &payload)};
    if (!former.version || faults_hold(world, entity) ||
        !calls_begin(world, CALL_MIGRATE, entity, (call_details){0}))
        return;
    carrier_load(reader, &payload);
    former.type = reader->type;
    former.words = reader->words.items;
    entity_detach(entity, ATTACHED_VERSION, 0);
    if (world->game->callbacks.migrate)
        world->game->callbacks.migrate(world, entity->id, &former);
    calls_end(world);
}

static void upgrade_world(throng_world *world, throng_entity *directory)
{
    uint32_t version = due_version(directory, &(cursor){0});
    if (!version)
        return;
    entity_detach(directory, ATTACHED_VERSION, 0);
    calls_begin(world, CALL_START, NULL, (call_details){0});
    if (world->game->callbacks.upgraded)
        world->game->callbacks.upgraded(world, version);
    calls_end(world);
}

static int compare_ids(const void *first, const void *second)
{
    throng_id a = *(const throng_id *)first;
    throng_id b = *(const throng_id *)second;
    return (a > b) - (a < b);
}

void migration_run(throng_world *world)
{
    if (!world->unmigrated.count || world->suspension)
        return;
    const throng_id *ids = world->unmigrated.items;
    uint32_t count = world->unmigrated.count;
    qsort(world->unmigrated.items, count, sizeof *ids, compare_ids);
    for (uint32_t index = 0; index < count; index++) {
        throng_entity *entity = world_owned(world, ids[index]);
        if (entity_attachment(entity, ATTACHED_UNFIT, 0))
            faults_keep_unfit(world, entity);
    }
    g_auto(carrier) reader = {.present = world->game->schema};
    for (uint32_t index = 0; index < count; index++) {
        throng_entity *entity = entities_editable(world, world->unmigrated.items[index]);
        world->speaker = entity ? entity->id : 0;
        if (entity)
            migrate(world, entity, &reader);
    }
    world->speaker = 0;
    world->unmigrated.count = 0;
    throng_entity *directory = world_owned(world, DIRECTORY_ID);
    if (directory)
        upgrade_world(world, directory);
}

/* Reading former values -------------------------------------------------------------------------
 */

typedef struct former_value {
    const schema_field *field; /* NULL if there is none. */
    const uint32_t *words;
    bool is_entry; /* It is one of this map's, and `key` or `value` must follow. */
} former_value;

static former_value step_into(former_value at, const char *name, size_t length)
{
    if (at.field->kind == FIELD_STRUCT || at.is_entry) {
        const schema_field *child = schema_find_child(at.field, name, length);
        return (former_value){child, child ? at.words + child->offset : NULL};
    }
    char *end;
    uint64_t index = g_ascii_strtoull(name, &end, 10);
    if (!schema_is_collection(at.field) || !length || end != name + length ||
        index >= schema_item_count(at.field, at.words))
        return (former_value){0};
    bool is_map = at.field->kind == FIELD_MAP;
    return (former_value){is_map ? at.field : at.field->children.items,
                          at.words + schema_item_offset(at.field, index), is_map};
}

/* With no field, unless that is of a kind from `first` to `last`. */
static former_value find(const throng_former *former, const char *path, field_kind first,
                         field_kind last)
{
    former_value at = {former->type ? &former->type->root : NULL, former->words};
    while (at.field && *path) {
        size_t length = strcspn(path, ".");
        at = step_into(at, path, length);
        path += length + (path[length] == '.');
    }
    bool fits = at.field && !at.is_entry && at.field->kind >= first && at.field->kind <= last;
    return fits ? at : (former_value){0};
}

uint32_t throng_former_version(const throng_former *former)
{
    return former->version;
}

bool throng_former_has(const throng_former *former, const char *path)
{
    return find(former, path, FIELD_BOOL, FIELD_ENUM).field;
}

double throng_former_number(const throng_former *former, const char *path)
{
    former_value at = find(former, path, FIELD_BOOL, FIELD_ANGLE);
    return at.field ? (double)convert_read_number(at.field, at.words) : 0;
}

throng_id throng_former_id(const throng_former *former, const char *path)
{
    former_value at = find(former, path, FIELD_U64, FIELD_ENTITY);
    return at.field && at.field->words == 2 ? (uint64_t)at.words[1] << 32 | at.words[0] : 0;
}

throng_vec3 throng_former_vector(const throng_former *former, const char *path)
{
    former_value at = find(former, path, FIELD_POSITION, FIELD_VECTOR);
    throng_vec3 vector = {0};
    if (at.field)
        memcpy(&vector, at.words, sizeof vector);
    return vector;
}

const char *throng_former_text(const throng_former *former, const char *path)
{
    former_value at = find(former, path, FIELD_STRING, FIELD_ENUM);
    if (!at.field)
        return "";
    if (at.field->kind == FIELD_ENUM && *at.words < at.field->children.count)
        return at.field->children.items[*at.words].name;
    bool is_text = at.field->kind == FIELD_STRING && memchr(at.words, 0, at.field->capacity + 1);
    return is_text ? (const char *)at.words : "";
}

uint32_t throng_former_count(const throng_former *former, const char *path)
{
    former_value at = find(former, path, FIELD_ARRAY, FIELD_MAP);
    return at.field ? schema_item_count(at.field, at.words) : 0;
}

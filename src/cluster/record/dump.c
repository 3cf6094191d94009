#include "cluster/record/dump.h"

#include "model/entities/describe.h"
#include "model/schema/json.h"

typedef struct dumper {
    recording *source;
    FILE *out;
    id_map written; /* Each entity's words, as last written. */
} dumper;

json_t *dump_describe(const recording *source)
{
    return json_pack("{si ss? sf sI sI}", "version", (int)source->version, "world",
                     g_utf8_validate(source->name, -1, NULL) ? source->name : NULL, "tick_rate",
                     1e6 / source->tick_us, "first_tick", (json_int_t)source->first_tick,
                     "last_tick", (json_int_t)source->last_tick);
}

static void write_json(json_t *line, FILE *out)
{
    g_autofree char *text = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(9));
    fprintf(out, "%s\n", text ? text : "null");
    json_decref(line);
}

static void write_line(const dumper *dump, const char *op, json_t *details)
{
    json_t *line = json_pack("{sI ss}", "tick", (json_int_t)dump->source->tick, "op", op);
    json_object_update_new(line, details);
    write_json(line, dump->out);
}

static bool differs(const throng_entity *entity, const uint32_t *written, uint32_t offset,
                    uint32_t words)
{
    return memcmp(entity->words + offset, written + offset, words * sizeof *written) != 0;
}

static void write_update(const dumper *dump, const throng_entity *entity, const uint32_t *written)
{
    static const struct {
        const char *name;
        uint32_t offset;
    } links[] = {{"instance", HEAD_INSTANCE}, {"owner", HEAD_OWNER}, {"parent", HEAD_PARENT}};
    json_t *fields = json_object();
    json_t *update = json_pack("{so so}", "id", id_to_json(entity->id), "fields", fields);
    for (uint32_t index = 0; index < entity->type->root.children.count; index++) {
        const schema_field *field = &entity->type->root.children.items[index];
        if (differs(entity, written, field->offset, field->words))
            json_object_set_new(fields, field->name,
                                value_to_json(field, entity->words + field->offset));
    }
    for (size_t index = 0; index < COUNT_OF(links); index++) {
        if (differs(entity, written, links[index].offset, 2))
            json_object_set_new(update, links[index].name,
                                id_to_json(entity_wide(entity, links[index].offset)));
    }
    if (!entity->words[HEAD_MIRROR] != !written[HEAD_MIRROR])
        json_object_set_new(update, "connected", json_boolean(entity->words[HEAD_MIRROR]));
    if (json_object_size(fields) || json_object_size(update) > 2)
        write_line(dump, "update", update);
    else
        json_decref(update);
}

static void write_change(dumper *dump, const throng_entity *entity)
{
    uint32_t *written = id_map_get(&dump->written, entity->id);
    bool is_gone = entity->standing == ENTITY_GONE;
    if (entity->type == &dump->source->schema->builtin)
        return;
    if (written && is_gone)
        write_line(dump, "destroy", json_pack("{so}", "id", id_to_json(entity->id)));
    else if (written)
        write_update(dump, entity, written);
    else if (!is_gone)
        write_line(dump, "spawn", entity_to_json(entity));
    g_free(written);
    if (is_gone)
        id_map_remove(&dump->written, entity->id);
    else
        id_map_put(&dump->written, entity->id,
                   g_memdup2(entity->words, entity->type->root.words * sizeof *written));
}

static void write_nearby(const dumper *dump)
{
    cursor rest = cursor_over(dump->source->nearby.items, dump->source->nearby.count);
    for (nearby_event event; rest.left && nearby_event_read(&rest, &event);) {
        json_t *details = payload_to_json(dump->source->schema, event.payload);
        if (!details)
            continue;
        uint32_t place[3];
        memcpy(place, &event.position, sizeof place);
        json_object_set_new(
            details, "position",
            value_to_json(&(schema_field){.kind = FIELD_POSITION, .words = 3}, place));
        json_object_set_new(details, "instance", id_to_json(event.instance));
        write_line(dump, "event", details);
    }
}

void dump_recording(recording *source, uint64_t last_tick, FILE *out)
{
    dumper dump = {.source = source, .out = out};
    write_json(dump_describe(source), out);
    entity_list all = {0};
    TABLE_EACH (&source->table, entity)
        *ARRAY_PUSH(all) = entity;
    table_sort(all.items, all.count);
    for (uint32_t index = 0; index < all.count; index++)
        write_change(&dump, all.items[index]);
    write_nearby(&dump);
    while (source->tick < last_tick && !ferror(out) && recording_step(source)) {
        for (uint32_t index = 0; index < source->table.changed.count; index++)
            write_change(&dump, source->table.changed.items[index]);
        write_nearby(&dump);
    }
    for (uint32_t index = 0; index < dump.written.capacity; index++)
        g_free(dump.written.entries[index].value);
    free(dump.written.entries);
    free(all.items);
}

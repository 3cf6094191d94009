#include "cluster/record/viewer.h"

#include "cluster/record/dump.h"
#include "model/entities/describe.h"
#include "model/schema/json.h"

extern const char replay_page[], replay_script[];

enum { MOST_TICKS = 250, MOST_BYTES = 4 << 20 };

static json_t *describe_box(const throng_box *box)
{
    return json_pack("[ffffi]", box->min.x, box->min.y, box->max.x, box->max.y, (int)box->blocks);
}

static http_response describe(const recording *tape)
{
    json_t *types = json_array();
    for (uint32_t index = 0; index < tape->schema->types.count; index++) {
        const schema_type *type = &tape->schema->types.items[index];
        json_array_append_new(types, json_pack("{ss sf sb}", "name", type->root.name, "radius",
                                               type->radius, "placed", type->position != NULL));
    }
    json_t *boxes = json_array();
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(tape->geometry, index)); index++)
        json_array_append_new(boxes, describe_box(box));
    json_t *described = dump_describe(tape);
    json_object_update_new(described,
                           json_pack("{so so so}", "types", types, "boxes", boxes, "bounds",
                                     describe_box(throng_geometry_bounds(tape->geometry))));
    return http_json(200, described);
}

/* scene := u32 count, (u64 id, u64 instance, f32 x, f32 y, f32 facing or NaN, u32 type)* */
static void write_scene(const recording *tape, buffer *out)
{
    uint32_t start = out->count;
    uint32_t count = 0;
    put_u32(out, 0);
    TABLE_EACH (&tape->table, entity) {
        const schema_type *type = entity->type;
        if (type == &tape->schema->builtin || (!type->position && entity_wide(entity, HEAD_PARENT)))
            continue;
        put_u64(out, entity->id);
        put_u64(out, entity_wide(entity, HEAD_INSTANCE));
        put_bytes(out, entity->words + HEAD_POSITION, 2 * sizeof(float));
        put_f32(out, type->facing ? word_to_float(entity->words[type->facing->offset]) : NAN);
        put_u32(out, type->index);
        count++;
    }
    memcpy(out->items + start, &count, sizeof count);
}

static http_response scenes(recording *tape, uint64_t from, uint64_t count)
{
    buffer out = {0};
    recording_seek(tape, from);
    write_scene(tape, &out);
    for (uint64_t done = 1;
         done < MIN(count, MOST_TICKS) && out.count < MOST_BYTES && recording_step(tape); done++)
        write_scene(tape, &out);
    return (http_response){200, "application/octet-stream", g_bytes_new_take(out.items, out.count)};
}

static http_response inspect(recording *tape, uint64_t tick, throng_id id)
{
    recording_seek(tape, tick);
    const throng_entity *entity = table_find(&tape->table, id);
    return entity ? http_json(200, entity_to_json(entity))
                  : http_error(404, "there is no such entity at this tick");
}

static uint64_t number_asked(const http_request *request, const char *name)
{
    const char *text = http_query(request, name);
    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

http_response viewer_respond(void *viewer, const http_request *request)
{
    const replay_viewer *tapes = viewer;
    uint64_t tick = number_asked(request, "tick");
    if (!http_is_from_own_page(request))
        return http_error(403, "only the replay's own page may use it; open it by its IP address");
    if (strcmp(request->path, "/") == 0)
        return http_static("text/html; charset=utf-8", replay_page);
    if (strcmp(request->path, "/replay.js") == 0)
        return http_static("text/javascript", replay_script);
    if (strcmp(request->path, "/recording") == 0)
        return describe(tapes->playback);
    if (strcmp(request->path, "/scenes") == 0)
        return scenes(tapes->playback, tick, number_asked(request, "count"));
    if (strcmp(request->path, "/entity") == 0)
        return inspect(tapes->inspection, tick, number_asked(request, "id"));
    return http_error(404, "there is nothing at %.200s", request->path);
}

#include "server/viewer/viewer.h"

#include "cluster/record/dump.h"
#include "model/entities/describe.h"
#include "model/geometry/boxes.h"
#include "model/geometry/describe.h"
#include "model/schema/json.h"

extern const char replay_page[], replay_script[];

enum { MOST_TICKS = 250, MOST_BYTES = 4 << 20 };

static uint64_t number_asked(const http_call *call, const char *name)
{
    const char *text = http_query(call->request, name);
    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

static http_response describe(const http_call *call)
{
    const recording *tape = ((replay_viewer *)call->context)->playback;
    json_t *types = json_array();
    for (uint32_t index = 0; index < tape->schema->types.count; index++) {
        const schema_type *type = &tape->schema->types.items[index];
        json_array_append_new(types, json_pack("{ss sf sb}", "name", type->root.name, "radius",
                                               type->radius, "placed", type->position != NULL));
    }
    json_t *described = dump_describe(tape);
    json_object_set_new(described, "types", types);
    json_object_update_new(described, geometry_to_json(tape->geometry));
    return http_json(200, described);
}

/* Its `name`, and with `map=1` its geometry. Neither if it is not known. */
static http_response describe_area(const http_call *call)
{
    recording *tape = ((replay_viewer *)call->context)->inspection;
    throng_id instance = number_asked(call, "id");
    if (!instance_is_lasting(instance))
        recording_seek(tape, number_asked(call, "tick"));
    recorded_area area;
    if (!recording_find_area(tape, instance, &area))
        return http_json(200, json_object());
    throng_geometry *geometry = number_asked(call, "map") ? geometry_read(&area.geometry) : NULL;
    json_t *described = geometry ? geometry_to_json(geometry) : json_object();
    geometry_free(geometry);
    json_object_set_new(described, "name", json_string(area.name));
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

static http_response scenes(const http_call *call)
{
    recording *tape = ((replay_viewer *)call->context)->playback;
    uint64_t count = number_asked(call, "count");
    buffer out = {0};
    recording_seek(tape, number_asked(call, "tick"));
    write_scene(tape, &out);
    for (uint64_t done = 1;
         done < MIN(count, MOST_TICKS) && out.count < MOST_BYTES && recording_step(tape); done++)
        write_scene(tape, &out);
    return (http_response){.status = 200,
                           .content_type = "application/octet-stream",
                           .body = g_bytes_new_take(out.items, out.count)};
}

static http_response inspect(const http_call *call)
{
    recording *tape = ((replay_viewer *)call->context)->inspection;
    recording_seek(tape, number_asked(call, "tick"));
    const throng_entity *entity = table_find(&tape->table, number_asked(call, "id"));
    return entity ? http_json(200, entity_to_json(entity))
                  : http_error(404, "there is no such entity at this tick");
}

void viewer_mount(replay_viewer *viewer, http_router *router)
{
    static const http_route routes[] = {
        ROUTE_FILE("/", ACCESS_OWN_PAGE, "index.html", replay_page),
        ROUTE_FILE("/replay.js", ACCESS_OWN_PAGE, "replay.js", replay_script),
        {"GET", "/recording", ACCESS_OWN_PAGE, describe},
        {"GET", "/area", ACCESS_OWN_PAGE, describe_area},
        {"GET", "/scenes", ACCESS_OWN_PAGE, scenes},
        {"GET", "/entity", ACCESS_OWN_PAGE, inspect},
        {0},
    };
    router_mount(router, (http_service){.routes = routes, .context = viewer});
}

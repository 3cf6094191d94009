#include "methods.h"

#include "base/error.h"
#include "values.h"

enum { PAYLOAD_BYTES = 1200, TOKEN_BYTES = 2048 };

/* A method that is one expression of `client` and `given`. */
#define METHOD(name, expression)                                                                   \
    static variant core_##name(core *self, const argument *given)                                  \
    {                                                                                              \
        throng_client *client = self->client;                                                      \
        (void)given;                                                                               \
        return (expression);                                                                       \
    }
#define PROCEDURE(name, statement) METHOD(name, ((statement), (variant){0}))

static variant of_id(uint64_t id)
{
    return variant_of_int((int64_t)id);
}

/* The connection ------------------------------------------------------------------------------- */

static variant core_open(core *self, const argument *given)
{
    throng_client_options options = {
        .size = sizeof options, .expects = given[0].text, .delay_ticks = given[1].number};
    throng_client *client = throng_client_create(&options, &self->error);
    if (client) {
        throng_client_destroy(self->client);
        self->client = client;
    }
    return variant_of_bool(client);
}

static variant core_take_error(core *self, const argument *given)
{
    (void)given;
    variant message = variant_of_text(self->error.message);
    self->error = (throng_error){0};
    return message;
}

static variant core_join(core *self, const argument *given)
{
    throng_join_options options = {.size = sizeof options,
                                   .url = given[0].text,
                                   .name = given[1].text,
                                   .credential = given[2].text,
                                   .requirements = given[3].text};
    return variant_of_bool(throng_client_join(self->client, &options, &self->error));
}

static variant next_request(throng_client *client)
{
    throng_http_request request;
    if (!throng_client_next_request(client, &request))
        return (variant){0};
    variant described = variant_empty(VARIANT_DICTIONARY);
    variant_put(&described, variant_of_text("id"), variant_of_int(request.id));
    variant_put(&described, variant_of_text("url"), variant_of_text(request.url));
    variant_put(&described, variant_of_text("body"),
                variant_of_text(request.body ? request.body : ""));
    variant_put(&described, variant_of_text("timeout_seconds"),
                variant_of_float(request.timeout_seconds));
    return described;
}

METHOD(next_request, next_request(client))
PROCEDURE(answer, throng_client_answer(client, (uint32_t)given[0].bits, (int32_t)given[1].bits,
                                       variant_items(given[2].whole), variant_size(given[2].whole),
                                       given[3].number))
METHOD(connect_token, variant_of_bool(throng_client_connect(client, given[0].text, &self->error)))
PROCEDURE(leave, throng_client_leave(client))
PROCEDURE(update, throng_client_update(client))
PROCEDURE(flush, throng_client_flush(client))
METHOD(state, variant_of_int(throng_client_state(client)))
METHOD(reason, variant_of_text(throng_client_reason(client)))
METHOD(credential, variant_of_text(throng_client_credential(client)))
METHOD(account, variant_of_text(throng_client_account(client)))
METHOD(contract, variant_of_text(throng_client_contract(client)))
METHOD(join_status, variant_of_int(throng_client_join_status(client)))
METHOD(queue_position, variant_of_int(throng_client_queue_position(client)))
METHOD(count, of_id(throng_client_count(client, (int32_t)given[0].bits)))

/* Another transport ---------------------------------------------------------------------------- */

static variant reply(throng_client *client)
{
    uint8_t payload[PAYLOAD_BYTES];
    size_t size = throng_client_reply(client, payload);
    return variant_of_bytes(payload, size);
}

static variant redirect(const throng_client *client)
{
    const uint8_t *token = throng_client_redirect(client);
    return token ? variant_of_bytes(token, TOKEN_BYTES) : variant_empty(VARIANT_BYTES);
}

PROCEDURE(restart, throng_client_restart(client))
PROCEDURE(set_time, throng_client_set_time(client, given[0].number))
PROCEDURE(deliver, throng_client_deliver(client, variant_items(given[0].whole),
                                         variant_size(given[0].whole)))
METHOD(reply, reply(client))
METHOD(redirect, redirect(client))

/* Entities, events and inputs ------------------------------------------------------------------ */

/* Null, or an id and then what became of it, for each. */
static variant take_changes(throng_client *client)
{
    throng_change change;
    if (!throng_client_next_change(client, &change))
        return (variant){0};
    variant changes = variant_empty(VARIANT_INT64S);
    do {
        variant_append(&changes, of_id(change.entity));
        variant_append(&changes, variant_of_int(change.kind));
    } while (throng_client_next_change(client, &change));
    return changes;
}

/* Null, or its type and its fields. */
static variant next_event(throng_client *client)
{
    throng_value event = throng_client_next_event(client);
    if (!event.field)
        return (variant){0};
    variant pair = variant_empty(VARIANT_ARRAY);
    variant_append(&pair, variant_of_text(throng_value_name(event)));
    variant_append(&pair, value_to_variant(event));
    return pair;
}

/* It is no error to be too early or too fast, so that false leaves none to take. */
static variant core_send(core *self, const argument *given)
{
    throng_value input = throng_client_begin_input(self->client, given[0].text);
    if (!input.field && throng_client_geometry(self->client))
        error_set(&self->error, THRONG_INVALID, "the server has no input '%s'", given[0].text);
    return variant_of_bool(input.field && value_fill(input, given[1].whole, &self->error) &&
                           throng_client_send_input(self->client));
}

METHOD(avatar, of_id(throng_client_avatar(client)))
METHOD(take_changes, take_changes(client))
METHOD(type_of, variant_of_text(throng_value_name(throng_client_entity(client, given[0].bits))))
METHOD(parent, of_id(throng_client_parent(client, given[0].bits)))
METHOD(teleports, variant_of_int(throng_client_teleports(client, given[0].bits)))
METHOD(fields, value_to_variant(throng_client_entity(client, given[0].bits)))
METHOD(field, variant_of_int(throng_client_field(client, given[0].text, &self->error)))
METHOD(read,
       value_to_variant(throng_client_read(client, throng_client_entity(client, given[0].bits),
                                           (throng_field)given[1].bits)))
METHOD(next_event, next_event(client))

/* Time, motion and prediction ------------------------------------------------------------------ */

_Static_assert(sizeof(throng_pose) == 4 * sizeof(float), "a pose is a Vector4");

static variant poses(const throng_client *client, const variant *ids, double tick)
{
    size_t count = variant_size(ids);
    variant all = variant_packed(VARIANT_VECTOR4S, count);
    throng_pose *items = variant_items(&all);
    if (items)
        throng_client_poses(client, variant_items(ids), (uint32_t)count, tick, items);
    return all;
}

static variant core_set_predicted(core *self, const argument *given)
{
    throng_value predicted = throng_client_predicted(self->client);
    return variant_of_bool(predicted.field && value_fill(predicted, given[0].whole, &self->error));
}

METHOD(tick, of_id(throng_client_tick(client)))
METHOD(tick_seconds, variant_of_float(throng_client_tick_seconds(client)))
METHOD(draw_tick, variant_of_float(throng_client_draw_tick(client)))
METHOD(server_tick, variant_of_float(throng_client_server_tick(client)))
METHOD(latency_seconds, variant_of_float(throng_client_latency_seconds(client)))
METHOD(poses, poses(client, given[0].whole, given[1].number))
PROCEDURE(expect_steps, throng_client_expect_steps(client, given[0].text))
METHOD(step_is_due, variant_of_bool(throng_client_step_is_due(client)))
METHOD(next_step, value_to_variant(throng_client_next_step(client)))
METHOD(predicted, value_to_variant(throng_client_predicted(client)))
PROCEDURE(move, throng_client_move(client, given[0].vector))

/* The map, which is empty until the client first plays ----------------------------------------- */

static variant of_box(const throng_box *box)
{
    variant described = variant_empty(VARIANT_DICTIONARY);
    variant_put(&described, variant_of_text("min"), variant_of(VARIANT_VECTOR3, &box->min));
    variant_put(&described, variant_of_text("max"), variant_of(VARIANT_VECTOR3, &box->max));
    variant_put(&described, variant_of_text("material"), variant_of_text(box->material));
    variant_put(&described, variant_of_text("blocks"), variant_of_int(box->blocks));
    return described;
}

static variant bounds(const throng_geometry *map)
{
    return of_box(map ? throng_geometry_bounds(map) : &(throng_box){.material = ""});
}

static variant boxes(const throng_geometry *map)
{
    variant all = variant_empty(VARIANT_ARRAY);
    for (uint32_t index = 0; map && throng_geometry_box(map, index); index++)
        variant_append(&all, of_box(throng_geometry_box(map, index)));
    return all;
}

static variant ray(const throng_geometry *map, throng_vec3 from, throng_vec3 to)
{
    return variant_of_float(map ? throng_geometry_ray(map, from, to) : 1);
}

static variant slide(const throng_geometry *map, throng_vec3 from, throng_vec3 step, double radius)
{
    throng_vec3 end = map ? throng_geometry_move(map, from, step, (float)radius) : from;
    return variant_of(VARIANT_VECTOR3, &end);
}

static variant fits(const throng_geometry *map, throng_vec3 position, double radius)
{
    return variant_of_bool(map && throng_geometry_fits(map, position, (float)radius));
}

METHOD(area, variant_of_text(throng_client_area(client)))
METHOD(bounds, bounds(throng_client_geometry(client)))
METHOD(boxes, boxes(throng_client_geometry(client)))
METHOD(ray, ray(throng_client_geometry(client), given[0].vector, given[1].vector))
METHOD(slide,
       slide(throng_client_geometry(client), given[0].vector, given[1].vector, given[2].number))
METHOD(fits, fits(throng_client_geometry(client), given[0].vector, given[1].number))

const method core_methods[] = {
    {"account", "", VARIANT_STRING, core_account},
    {"answer", "iibf", VARIANT_NIL, core_answer},
    {"avatar", "", VARIANT_INT, core_avatar},
    {"area", "", VARIANT_STRING, core_area},
    {"bounds", "", VARIANT_DICTIONARY, core_bounds},
    {"boxes", "", VARIANT_ARRAY, core_boxes},
    {"connect_token", "s", VARIANT_BOOL, core_connect_token},
    {"contract", "", VARIANT_STRING, core_contract},
    {"count", "i", VARIANT_INT, core_count},
    {"credential", "", VARIANT_STRING, core_credential},
    {"deliver", "b", VARIANT_NIL, core_deliver},
    {"draw_tick", "", VARIANT_FLOAT, core_draw_tick},
    {"expect_steps", "s", VARIANT_NIL, core_expect_steps},
    {"field", "s", VARIANT_INT, core_field},
    {"fields", "i", VARIANT_NIL, core_fields},
    {"fits", "vf", VARIANT_BOOL, core_fits},
    {"flush", "", VARIANT_NIL, core_flush},
    {"join", "ssss", VARIANT_BOOL, core_join},
    {"join_status", "", VARIANT_INT, core_join_status},
    {"latency_seconds", "", VARIANT_FLOAT, core_latency_seconds},
    {"leave", "", VARIANT_NIL, core_leave},
    {"move", "v", VARIANT_NIL, core_move},
    {"next_event", "", VARIANT_NIL, core_next_event},
    {"next_request", "", VARIANT_NIL, core_next_request},
    {"next_step", "", VARIANT_NIL, core_next_step},
    {"open", "sf", VARIANT_BOOL, core_open},
    {"parent", "i", VARIANT_INT, core_parent},
    {"poses", "lf", VARIANT_VECTOR4S, core_poses},
    {"predicted", "", VARIANT_NIL, core_predicted},
    {"queue_position", "", VARIANT_INT, core_queue_position},
    {"ray", "vv", VARIANT_FLOAT, core_ray},
    {"read", "ii", VARIANT_NIL, core_read},
    {"reason", "", VARIANT_STRING, core_reason},
    {"redirect", "", VARIANT_BYTES, core_redirect},
    {"reply", "", VARIANT_BYTES, core_reply},
    {"restart", "", VARIANT_NIL, core_restart},
    {"send", "s*", VARIANT_BOOL, core_send},
    {"server_tick", "", VARIANT_FLOAT, core_server_tick},
    {"set_predicted", "*", VARIANT_BOOL, core_set_predicted},
    {"set_time", "f", VARIANT_NIL, core_set_time},
    {"slide", "vvf", VARIANT_VECTOR3, core_slide},
    {"state", "", VARIANT_INT, core_state},
    {"step_is_due", "", VARIANT_BOOL, core_step_is_due},
    {"take_changes", "", VARIANT_NIL, core_take_changes},
    {"take_error", "", VARIANT_STRING, core_take_error},
    {"teleports", "i", VARIANT_INT, core_teleports},
    {"tick", "", VARIANT_INT, core_tick},
    {"tick_seconds", "", VARIANT_FLOAT, core_tick_seconds},
    {"type_of", "i", VARIANT_STRING, core_type_of},
    {"update", "", VARIANT_NIL, core_update},
    {0},
};

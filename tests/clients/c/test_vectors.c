/* The C client against vectors.json, with a test for each case. docs/clients.md has the format. */
#include "json_value.h"
#include "test.h"

#include <glib.h>

enum { PAYLOAD_BYTES = 1200, TOKEN_BYTES = 2048 };

static const char *text_at(json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static float float_at(json_t *object, const char *key)
{
    return (float)json_number_value(json_object_get(object, key));
}

static throng_vec3 point_at(json_t *object, const char *key)
{
    double x = 0;
    double y = 0;
    double z = 0;
    assert_int_equal(json_unpack(json_object_get(object, key), "[FFF]", &x, &y, &z), 0);
    return (throng_vec3){(float)x, (float)y, (float)z};
}

static void assert_same_point(throng_vec3 got, throng_vec3 wanted)
{
    if (got.x != wanted.x || got.y != wanted.y || got.z != wanted.z)
        fail_msg("%.9g %.9g %.9g is not %.9g %.9g %.9g", got.x, got.y, got.z, wanted.x, wanted.y,
                 wanted.z);
}

static void expect_typed(throng_value value, json_t *wanted)
{
    assert_string_equal(throng_value_name(value), text_at(wanted, "type"));
    assert_value_matches(value, "", json_object_get(wanted, "fields"));
}

static void expect_entities(throng_client *client, json_t *wanted)
{
    assert_int_equal(throng_client_entity_count(client), json_object_size(wanted));
    const char *key;
    json_t *entity;
    json_object_foreach (wanted, key, entity) {
        throng_id id = strtoull(key, NULL, 10);
        const char *parent = text_at(entity, "parent");
        expect_typed(throng_client_entity(client, id), entity);
        assert_int_equal(throng_client_parent(client, id), parent ? strtoull(parent, NULL, 10) : 0);
        assert_int_equal(throng_client_teleports(client, id), float_at(entity, "teleports"));
    }
}

static void expect_events(throng_client *client, json_t *wanted)
{
    for (size_t index = 0; index < json_array_size(wanted); index++)
        expect_typed(throng_client_next_event(client), json_array_get(wanted, index));
    assert_null(throng_client_next_event(client).field);
}

static void expect_boxes(const throng_geometry *land, json_t *wanted)
{
    size_t index;
    json_t *described;
    json_array_foreach(wanted, index, described)
    {
        const throng_box *box = throng_geometry_box(land, index);
        assert_non_null(box);
        assert_string_equal(box->material, text_at(described, "material"));
        assert_int_equal(box->blocks, float_at(described, "blocks"));
        assert_same_point(box->min, point_at(described, "min"));
        assert_same_point(box->max, point_at(described, "max"));
    }
    assert_null(throng_geometry_box(land, index));
}

static void expect_of_geometry(const throng_geometry *land, const char *what, json_t *wanted)
{
    float radius = float_at(wanted, "radius");
    if (g_str_equal(what, "boxes"))
        expect_boxes(land, wanted);
    else if (g_str_equal(what, "ray"))
        assert_true(throng_geometry_ray(land, point_at(wanted, "from"), point_at(wanted, "to")) ==
                    float_at(wanted, "gives"));
    else if (g_str_equal(what, "move"))
        assert_same_point(
            throng_geometry_move(land, point_at(wanted, "from"), point_at(wanted, "step"), radius),
            point_at(wanted, "gives"));
    else if (g_str_equal(what, "fits"))
        assert_int_equal(throng_geometry_fits(land, point_at(wanted, "at"), radius),
                         json_is_true(json_object_get(wanted, "gives")));
    else
        fail_msg("cannot expect %s", what);
}

static void assert_near(double got, double wanted)
{
    assert_float_equal(got, wanted, 1e-4);
}

static void expect_pose(throng_pose pose, json_t *holder, const char *key)
{
    assert_near(throng_vec3_distance(pose.position, point_at(holder, key)), 0);
    assert_near(pose.facing, float_at(holder, "facing"));
}

static void expect_of_prediction(throng_client *client, const char *what, json_t *all)
{
    json_t *wanted = json_object_get(all, what);
    double draw_tick = throng_client_draw_tick(client);
    if (g_str_equal(what, "draw_tick"))
        assert_near(draw_tick, json_number_value(wanted));
    else if (g_str_equal(what, "server_tick"))
        assert_near(throng_client_server_tick(client), json_number_value(wanted));
    else if (g_str_equal(what, "latency_ms"))
        assert_near(throng_client_latency_seconds(client) * 1000, json_number_value(wanted));
    else if (g_str_equal(what, "corrections"))
        assert_int_equal(throng_client_count(client, THRONG_COUNT_CORRECTIONS),
                         json_integer_value(wanted));
    else if (g_str_equal(what, "predicted"))
        assert_value_matches(throng_client_predicted(client), "", wanted);
    else if (g_str_equal(what, "drawn"))
        expect_pose(throng_client_pose(client, throng_client_avatar(client), draw_tick), all, what);
    else if (g_str_equal(what, "pose"))
        expect_pose(throng_client_pose(client, strtoull(text_at(wanted, "id"), NULL, 10),
                                       float_at(wanted, "tick")),
                    wanted, "gives");
    else
        expect_of_geometry(throng_client_geometry(client), what, wanted);
}

static void expect(throng_client *client, const char *what, json_t *all)
{
    json_t *wanted = json_object_get(all, what);
    static const char *const states[] = {"idle", "connecting", "playing", "lost", "refused"};
    const uint8_t *redirect = throng_client_redirect(client);
    uint8_t reply[PAYLOAD_BYTES];
    if (g_str_equal(what, "state"))
        assert_string_equal(states[throng_client_state(client)], json_string_value(wanted));
    else if (g_str_equal(what, "reason"))
        assert_string_equal(throng_client_reason(client), json_string_value(wanted));
    else if (g_str_equal(what, "avatar"))
        assert_int_equal(throng_client_avatar(client),
                         strtoull(json_string_value(wanted), NULL, 10));
    else if (g_str_equal(what, "tick"))
        assert_int_equal(throng_client_tick(client), json_integer_value(wanted));
    else if (g_str_equal(what, "tick_seconds"))
        assert_true(fabs(throng_client_tick_seconds(client) - json_number_value(wanted)) < 1e-9);
    else if (g_str_equal(what, "entities"))
        expect_entities(client, wanted);
    else if (g_str_equal(what, "events"))
        expect_events(client, wanted);
    else if (g_str_equal(what, "reply"))
        assert_bytes_match(reply, throng_client_reply(client, reply), wanted);
    else if (g_str_equal(what, "redirect"))
        assert_bytes_match(redirect, redirect ? TOKEN_BYTES : 0, wanted);
    else
        expect_of_prediction(client, what, all);
}

static void send_steps(throng_client *client, json_t *due)
{
    json_int_t count = 0;
    for (; throng_client_step_is_due(client); count++) {
        value_fill(throng_client_begin_input(client, "step"), "", json_object_get(due, "value"));
        assert_true(throng_client_send_input(client));
    }
    assert_int_equal(count, json_integer_value(json_object_get(due, "count")));
}

static void take_steps(throng_client *client)
{
    for (throng_value step; (step = throng_client_next_step(client)).field;)
        throng_client_move(client, (throng_vec3){(float)throng_value_number(step, "x")});
}

static void send_inputs(throng_client *client, json_t *order)
{
    for (json_int_t left = json_integer_value(json_object_get(order, "times")); left; left--) {
        throng_value input = throng_client_begin_input(client, text_at(order, "input"));
        bool sent = value_fill(input, "", json_object_get(order, "value")) &&
                    throng_client_send_input(client);
        assert_int_equal(sent, json_is_true(json_object_get(order, "accepted")));
    }
}

static void run_case(void **state)
{
    throng_client_options options = {sizeof options, .expects = text_at(*state, "expects")};
    throng_client *client = throng_client_create(&options, NULL);
    size_t index;
    json_t *step;
    json_array_foreach(json_object_get(*state, "steps"), index, step)
    {
        uint8_t payload[PAYLOAD_BYTES];
        if (json_object_get(step, "time_ms"))
            throng_client_set_time(client, float_at(step, "time_ms") / 1000.0);
        if (json_object_get(step, "steps_due"))
            send_steps(client, json_object_get(step, "steps_due"));
        if (json_object_get(step, "restart"))
            throng_client_restart(client);
        if (text_at(step, "deliver"))
            throng_client_deliver(client, payload,
                                  bytes_from_hex(text_at(step, "deliver"), payload));
        send_inputs(client, json_object_get(step, "send"));
        take_steps(client);
        const char *what;
        json_t *wanted;
        json_object_foreach (json_object_get(step, "expect"), what, wanted)
            expect(client, what, json_object_get(step, "expect"));
    }
    throng_client_destroy(client);
}

int main(void)
{
    json_t *vectors = json_load_file(SOURCE_DIR "/tests/clients/vectors.json", 0, NULL);
    json_t *cases = json_object_get(vectors, "cases");
    size_t count = json_array_size(cases);
    g_autofree struct CMUnitTest *tests = g_new0(struct CMUnitTest, count);
    for (size_t index = 0; index < count; index++) {
        json_t *each = json_array_get(cases, index);
        tests[index] = (struct CMUnitTest){text_at(each, "name"), run_case, .initial_state = each};
    }
    int failed = count == 0 || _cmocka_run_group_tests("vectors", tests, count, NULL, NULL);
    json_decref(vectors);
    return failed;
}

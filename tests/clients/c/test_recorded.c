/* What only the C client has, on the payloads of vectors.json: handles, changes, and living through
   any one allocation's failure. The linker sends its allocations through here. */
#include "test.h"

#include <throng/client.h>

#include <jansson.h>
#include <sodium.h>

static json_t *cases;
static long allocations_left = -1; /* The one that finds this at 0 fails. */

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *items, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *items, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    return allocations_left-- ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *items, size_t size)
{
    return allocations_left-- ? __real_realloc(items, size) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

static void play_step(throng_client *client, json_t *step)
{
    uint8_t payload[1200];
    size_t size = 0;
    const char *hex = json_string_value(json_object_get(step, "deliver"));
    if (json_object_get(step, "restart"))
        throng_client_restart(client);
    if (hex && sodium_hex2bin(payload, sizeof payload, hex, strlen(hex), NULL, &size, NULL) == 0)
        throng_client_deliver(client, payload, size);
}

static void play(throng_client *client, const char *name)
{
    for (size_t index = 0; index < json_array_size(cases); index++) {
        json_t *each = json_array_get(cases, index);
        json_t *steps = json_object_get(each, "steps");
        if (strcmp(json_string_value(json_object_get(each, "name")), name) != 0)
            continue;
        for (size_t at = 0; at < json_array_size(steps); at++)
            play_step(client, json_array_get(steps, at));
        return;
    }
    fail_msg("there is no case '%s'", name);
}

static const char *const sampler_case = "every kind of field, in an entity";

TEST(a_handle_reads_only_its_own_type)
{
    throng_client *client = throng_client_create(NULL, NULL);
    throng_field early = throng_client_field(client, "sampler.u16", NULL);
    play(client, sampler_case);
    throng_value sampler = throng_client_entity(client, 9);
    throng_field other = throng_client_field(client, "walker.health", NULL);
    assert_true(throng_value_number(throng_client_read(client, sampler, early), "") == 65535);
    assert_int_equal(throng_client_field(client, "sampler.u16", NULL), early);
    assert_true(other && !throng_client_read(client, sampler, other).field);
    assert_null(throng_client_read(client, sampler, 0).field);
    throng_client_destroy(client);
}

TEST(a_misspelt_field_is_an_error)
{
    throng_client *client = throng_client_create(NULL, NULL);
    play(client, sampler_case);
    throng_error error;
    assert_int_equal(throng_client_field(client, "walker.helth", &error), 0);
    assert_string_equal(error.message,
                        "walker has no field 'helth'; it has position, hidden, facing, health");
    assert_int_equal(throng_client_field(client, "sampler.bag.item", &error), 0);
    assert_contains(error.message, "sampler.bag is a list");
    assert_int_equal(throng_client_field(client, "waker.health", &error), 0);
    assert_contains(error.message, "no type 'waker'");
    assert_int_equal(throng_client_state(client), THRONG_CLIENT_PLAYING);
    throng_client_destroy(client);
}

TEST(a_server_without_a_handles_field_or_its_steps_is_refused)
{
    throng_client *client = throng_client_create(NULL, NULL);
    assert_true(throng_client_field(client, "walker.helth", NULL));
    play(client, sampler_case);
    assert_int_equal(throng_client_state(client), THRONG_CLIENT_REFUSED);
    assert_contains(throng_client_reason(client), "no field 'helth'");
    throng_client_destroy(client);

    client = throng_client_create(NULL, NULL);
    throng_client_expect_steps(client, "ping");
    play(client, sampler_case);
    assert_contains(throng_client_reason(client), "predicts ping, but the server does not");
    throng_client_destroy(client);
}

static int32_t next_kind(throng_client *client)
{
    throng_change change = {0};
    throng_client_next_change(client, &change);
    return change.kind;
}

TEST(on_rejoining_an_entity_leaves_and_enters_afresh)
{
    throng_client *client = throng_client_create(NULL, NULL);
    play(client, sampler_case);
    assert_int_equal(next_kind(client), THRONG_ENTITY_ENTERED);
    assert_int_equal(next_kind(client), 0);
    play(client, sampler_case);
    assert_int_equal(next_kind(client), THRONG_ENTITY_LEFT);
    assert_int_equal(next_kind(client), THRONG_ENTITY_ENTERED);
    assert_int_equal(next_kind(client), 0);
    throng_client_destroy(client);
}

static void use_all(throng_client *client)
{
    throng_client_field(client, "ping.n", NULL);
    throng_client_begin_input(client, "ping");
    throng_client_send_input(client);
    while (throng_client_next_event(client).field || throng_client_next_step(client).field ||
           next_kind(client))
        continue;
    throng_client_pose(client, throng_client_entity_at(client, 0), 0);
}

/* False once the case needs fewer allocations than that. */
static bool survives_failure(json_t *steps, long allowed)
{
    allocations_left = allowed;
    throng_client *client = throng_client_create(NULL, NULL);
    for (size_t index = 0; client && index < json_array_size(steps); index++) {
        bool had_memory = allocations_left >= 0;
        play_step(client, json_array_get(steps, index));
        if (had_memory && allocations_left < 0)
            assert_string_equal(throng_client_reason(client), "out of memory");
        use_all(client);
    }
    throng_client_destroy(client);
    bool has_failed = allocations_left < 0;
    allocations_left = -1;
    return has_failed;
}

TEST(no_allocation_that_fails_ends_the_process)
{
    long failures = 0;
    for (size_t index = 0; index < json_array_size(cases); index++) {
        json_t *steps = json_object_get(json_array_get(cases, index), "steps");
        for (long allowed = 0; survives_failure(steps, allowed); allowed++)
            failures++;
    }
    assert_true(failures > 1000);
}

int main(void)
{
    json_t *vectors = json_load_file(SOURCE_DIR "/tests/clients/vectors.json", 0, NULL);
    cases = json_object_get(vectors, "cases");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handle_reads_only_its_own_type),
        cmocka_unit_test(a_misspelt_field_is_an_error),
        cmocka_unit_test(a_server_without_a_handles_field_or_its_steps_is_refused),
        cmocka_unit_test(on_rejoining_an_entity_leaves_and_enters_afresh),
        cmocka_unit_test(no_allocation_that_fails_ends_the_process),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    json_decref(vectors);
    return failed;
}

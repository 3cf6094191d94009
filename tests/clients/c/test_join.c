/* What the client asks in order to join, and what it makes of each answer. */
#include "test.h"

#include "base/random.h"

#include <throng/client.h>

typedef struct joiner {
    throng_client *client;
    throng_http_request request;
    double now;
} joiner;

static joiner start(const char *name, const char *requirements)
{
    joiner self = {.client = throng_client_create(NULL, NULL)};
    throng_join_options options = {sizeof options, "https://a.test/play?x", name,
                                   .requirements = requirements};
    assert_true(throng_client_join(self.client, &options, NULL));
    return self;
}

/* Returns the seconds until it asks, to a hundredth. */
static double wait_for_request(joiner *self)
{
    double began = self->now;
    while (!throng_client_next_request(self->client, &self->request)) {
        self->now += 0.01;
        assert_true(self->now < began + 60);
        throng_client_set_time(self->client, self->now);
    }
    return self->now - began;
}

static void answer(joiner *self, int32_t status, const char *body, double seconds)
{
    throng_client_answer(self->client, self->request.id, status, (const uint8_t *)body,
                         strlen(body), seconds);
}

static void expect(joiner *self, const char *url, const char *body)
{
    wait_for_request(self);
    assert_string_equal(self->request.url, url);
    assert_string_equal(self->request.body ? self->request.body : "GET", body);
}

TEST(a_name_stays_text)
{
    joiner self = start("Zoë \"\\\n", NULL);
    expect(&self, "https://a.test/v1/join", "{\"name\":\"Zoë \\u0022\\u005c\\u000a\"}");
    assert_false(throng_client_next_request(self.client, &self.request));
    answer(&self, 401, "{\"why\": {\"error\": \"}\"}, \"error\" : \"no \\\"Zoë\\\"\\u0021\"}", 0);
    assert_int_equal(throng_client_state(self.client), THRONG_CLIENT_REFUSED);
    assert_string_equal(throng_client_reason(self.client), "no \"Zoë\"!");
    assert_int_equal(throng_client_join_status(self.client), 401);
    throng_client_set_time(self.client, 100);
    assert_false(throng_client_next_request(self.client, &self.request));
    throng_client_destroy(self.client);
}

TEST(waits_double_up_to_eight_seconds)
{
    static const int32_t passing[] = {0, 503, 429, 408, 200, 202, 500, 0};
    joiner self = start("Ada", NULL);
    wait_for_request(&self);
    for (int index = 0; index < 8; index++) {
        answer(&self, passing[index], "<html>", 0);
        assert_int_equal(throng_client_state(self.client), THRONG_CLIENT_LOST);
        double most = fmin(0.25 * (1 << index), 8);
        double waited = wait_for_request(&self);
        assert_true(waited >= most / 2 && waited <= most + 0.011);
    }
    assert_string_equal(throng_client_reason(self.client), "cannot reach https://a.test");
    throng_client_destroy(self.client);
}

TEST(it_pings_queues_moves_on_and_then_stays)
{
    joiner self = start("Ada", "{\"friends\": [\"bo\"], \"latency_ms\": 80}");
    expect(&self, "https://a.test/v1/regions", "GET");
    answer(
        &self, 200,
        "{\"regions\": {\"disk\": {\"ping_url\": \"file:///etc\"},"
        " \"us\": {\"ping_url\": \"http://us.test\"}, \"eu\": {\"ping_url\": \"http://eu.test\"}}}",
        0);
    expect(&self, "http://us.test", "GET");
    answer(&self, 0, "", 2);
    for (int turn = 0; turn < 3; turn++) {
        expect(&self, "http://eu.test", "GET");
        answer(&self, 200, "", turn == 1 ? 0.03 : 0.09);
    }
#define NEEDS "\"requirements\":{ \"friends\":[\"bo\"],\"latency_ms\":80,\"pings\":{\"eu\":30}}}"
    expect(&self, "https://a.test/v1/join", "{\"name\":\"Ada\"," NEEDS);
    answer(&self, 202, "{\"queue\": \"7f\", \"position\": 12}", 0);
    assert_int_equal(throng_client_queue_position(self.client), 12);
    expect(&self, "https://a.test/v1/join", "{\"name\":\"Ada\",\"queue\":\"7f\"," NEEDS);
    assert_true(self.now >= 1);
    answer(&self, 307, "{\"url\": \"https://b.test/v1/join?matched=1\"}", 0);
    expect(&self, "https://b.test/v1/join?matched=1", "{\"name\":\"Ada\"," NEEDS);

    /* The token is none, so it is lost at once. */
    answer(&self, 200,
           "{\"connect_token\": \"\", \"credential\": \"c\", \"account\": \"ada\","
           " \"contract\": {\"region\": \"eu\"}}",
           0);
    assert_string_equal(throng_client_account(self.client), "ada");
    assert_string_equal(throng_client_contract(self.client), "{\"region\": \"eu\"}");
    expect(&self, "https://b.test/v1/join?matched=1",
           "{\"name\":\"Ada\",\"credential\":\"c\","
           "\"requirements\":{ \"latency_ms\":80,\"pings\":{\"eu\":30}}}");
    answer(&self, 422, "", 0);
    assert_int_equal(throng_client_state(self.client), THRONG_CLIENT_LOST);
    throng_client_destroy(self.client);
}

TEST(it_follows_only_a_few_redirects)
{
    joiner self = start("Ada", NULL);
    for (int count = 0; count < 5; count++) {
        wait_for_request(&self);
        answer(&self, 307, "{\"url\": \"https://a.test\"}", 0);
    }
    assert_int_equal(throng_client_state(self.client), THRONG_CLIENT_REFUSED);
    throng_client_destroy(self.client);
}

TEST(an_answer_after_leaving_is_ignored)
{
    joiner self = start("Ada", NULL);
    wait_for_request(&self);
    throng_client_leave(self.client);
    answer(&self, 403, "", 0);
    assert_int_equal(throng_client_state(self.client), THRONG_CLIENT_IDLE);
    assert_false(throng_client_next_request(self.client, &self.request));
    throng_client_destroy(self.client);
}

TEST(wrong_options_are_named)
{
    throng_client *client = throng_client_create(NULL, NULL);
    throng_error error;
    throng_join_options options = {sizeof options, "127.0.0.1:7777", "Ada"};
    assert_false(throng_client_join(client, &options, &error));
    assert_contains(error.message, "url is '127.0.0.1:7777'; write one like http://");
    options.url = "http://a.test";
    options.requirements = "{\"latency_ms\" 80}";
    assert_false(throng_client_join(client, &options, &error));
    assert_contains(error.message, "requirements must be a JSON object");
    throng_client_destroy(client);
}

TEST(any_damage_to_an_answer_is_survived)
{
    static const char whole[] =
        "{\"regions\":{\"eu\":{\"ping_url\":\"http://eu.test\"}},\"error\":\"a\\u0041\\n\","
        "\"queue\":\"7\",\"position\":2,\"url\":\"http://b.test\",\"connect_token\":\"\","
        "\"credential\":\"c\",\"contract\":{\"a\":[1]}}";
    static const int32_t statuses[] = {200, 202, 307, 503};
    rng random = {26};
    for (int round = 0; round < 300; round++) {
        joiner self = start("Ada", round % 2 ? "{\"latency_ms\":80}" : NULL);
        for (int turn = 0; turn < 6 && throng_client_state(self.client) != THRONG_CLIENT_REFUSED;
             turn++) {
            size_t size = turn % 2 ? sizeof whole - 1 : 1 + random_below(&random, sizeof whole - 1);
            uint8_t *body = malloc(size);
            assert_non_null(body);
            memcpy(body, whole, size);
            body[random_below(&random, size)] = (uint8_t) "\"\\{}[]:, u"[random_below(&random, 11)];
            wait_for_request(&self);
            assert_memory_equal(self.request.url, "http", 4);
            throng_client_answer(self.client, self.request.id, statuses[random_below(&random, 4)],
                                 body, size, 0);
            free(body);
        }
        throng_client_destroy(self.client);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_stays_text),
        cmocka_unit_test(waits_double_up_to_eight_seconds),
        cmocka_unit_test(it_pings_queues_moves_on_and_then_stays),
        cmocka_unit_test(it_follows_only_a_few_redirects),
        cmocka_unit_test(an_answer_after_leaving_is_ignored),
        cmocka_unit_test(wrong_options_are_named),
        cmocka_unit_test(any_damage_to_an_answer_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

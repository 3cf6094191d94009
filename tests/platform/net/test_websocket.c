/* WebSockets, seen from a raw socket. The server echoes. */
#include "platform/net/http.h"

#include "test.h"

#include <unistd.h>

enum { MORE = 0, BINARY = 2, PING = 9, PONG = 10, FINAL = 128, PATIENCE_US = 30000000 };

typedef struct scene {
    uv_loop_t loop;
    http_server *server;
    int client;
    websocket *socket;
    char *origin;
} scene;

static void *on_opened(void *user, websocket *socket, const http_request *request)
{
    scene *self = user;
    self->origin = g_strdup(request->origin);
    return self->socket = socket;
}

static void echo(void *socket, const uint8_t *bytes, size_t size)
{
    websocket_send(socket, bytes, size);
}

static void on_closed(void *socket)
{
    (void)socket;
}

static void receive(scene *self, uint8_t *bytes, size_t size)
{
    for (int64_t end_us = g_get_monotonic_time() + PATIENCE_US; size;) {
        assert_true(g_get_monotonic_time() < end_us);
        uv_run(&self->loop, UV_RUN_NOWAIT);
        ssize_t count = recv(self->client, bytes, size, MSG_DONTWAIT);
        bytes += MAX(count, 0);
        size -= MAX(count, 0);
    }
}

static void dial(scene *self, const char *origin)
{
    struct sockaddr_storage place;
    address_to_socket((address[]){http_server_address(self->server)}, &place);
    self->client = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(self->client, (struct sockaddr *)&place, sizeof place), 0);
    dprintf(self->client,
            "GET / HTTP/1.1\r\nHost: localhost\r\nOrigin: %s\r\nConnection: Upgrade\r\n"
            "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
            origin);
    char head[1024] = "";
    for (size_t size = 0; !g_str_has_suffix(head, "\r\n\r\n"); size++)
        receive(self, (uint8_t *)head + size, 1);
    assert_contains(head, "101");
}

/* The mask is zero, which leaves the text as it is. */
static void send_frame(scene *self, int kind, const char *text)
{
    dprintf(self->client, "%c%c%c%c%c%c%s", kind, 128 | (int)strlen(text), 0, 0, 0, 0, text);
}

static void expect_frame(scene *self, int kind, const char *text)
{
    uint8_t head[2];
    char body[128] = "";
    receive(self, head, sizeof head);
    assert_int_equal(head[0], kind);
    receive(self, (uint8_t *)body, head[1] & 127);
    assert_string_equal(body, text);
}

static int set_up(void **state)
{
    scene *self = *state = g_new0(scene, 1);
    uv_loop_init(&self->loop);
    const http_handlers handlers = {
        .user = self, .opened = on_opened, .received = echo, .closed = on_closed};
    self->server =
        http_server_open(&self->loop, &(address){{127, 0, 0, 1}, 0, 4}, NULL, &handlers, NULL);
    return !self->server;
}

static int tear_down(void **state)
{
    scene *self = *state;
    close(self->client);
    http_server_close(self->server);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    g_free(self->origin);
    g_free(self);
    return 0;
}

static void fragments_are_joined_around_a_ping(void **state)
{
    dial(*state, "http://localhost");
    send_frame(*state, BINARY, "one ");
    send_frame(*state, FINAL | PING, "ping");
    expect_frame(*state, FINAL | PONG, "ping");
    send_frame(*state, MORE, "");
    send_frame(*state, FINAL | MORE, "message");
    expect_frame(*state, FINAL | BINARY, "one message");
}

static void an_empty_fragment_can_end_a_message(void **state)
{
    dial(*state, "http://localhost");
    send_frame(*state, BINARY, "first");
    send_frame(*state, FINAL | MORE, "");
    send_frame(*state, FINAL | BINARY, "second");
    expect_frame(*state, FINAL | BINARY, "first");
    expect_frame(*state, FINAL | BINARY, "second");
}

static void messages_that_the_system_takes_in_parts_arrive_whole(void **state)
{
    enum { MESSAGES = 200, SIZE = 60000 };
    static uint8_t message[SIZE];
    static uint8_t frame[4 + SIZE];
    scene *self = *state;
    dial(self, "http://localhost");
    for (int index = 0; index < MESSAGES; index++)
        websocket_send(self->socket, memset(message, index, SIZE), SIZE);
    for (int turn = 0; turn < 20 * MESSAGES; turn++)
        uv_run(&self->loop, UV_RUN_NOWAIT);
    assert_true(websocket_backlog(self->socket) > 0);
    for (int index = 0; index < MESSAGES; index++) {
        receive(self, frame, sizeof frame);
        assert_int_equal(frame[2] << 8 | frame[3], SIZE);
        assert_int_equal(memcmp(frame + 4, memset(message, index, SIZE), SIZE), 0);
    }
}

static void a_long_origin_is_not_taken_for_none(void **state)
{
    g_autofree char *origin = g_strnfill(260, 'a');
    dial(*state, origin);
    assert_string_not_equal(((scene *)*state)->origin, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(fragments_are_joined_around_a_ping, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_empty_fragment_can_end_a_message, set_up, tear_down),
        cmocka_unit_test_setup_teardown(messages_that_the_system_takes_in_parts_arrive_whole,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_long_origin_is_not_taken_for_none, set_up, tear_down),
    };
    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

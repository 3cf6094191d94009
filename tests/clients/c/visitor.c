/* A visitor of ../tour/scenario.mjs. Having no HTTP, it prints "request URL BODY", and then reads a
   line of "STATUS BODY". */
#include <throng/client.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WAITING = 256 };

typedef struct visitor {
    throng_client *client;
    throng_field position, name, number, edition;
    throng_id fountain, statue;
    uint32_t steps, asked;
    char said[256];
    uint32_t waiting[MOST_WAITING][2], waiting_count; /* Echoes, until its avatar is in view. */
} visitor;

static void serve_request(throng_client *client)
{
    throng_http_request request;
    static char answer[8192];
    if (!throng_client_next_request(client, &request))
        return;
    printf("request %s %s\n", request.url, request.body ? request.body : "");
    fflush(stdout);
    if (!fgets(answer, sizeof answer, stdin))
        exit(EXIT_FAILURE);
    char *body;
    int32_t status = (int32_t)strtol(answer, &body, 10);
    throng_client_answer(client, request.id, status, (const uint8_t *)body, strlen(body), 0.01);
}

static void say_state(visitor *self)
{
    static const char *const states[] = {"idle", "connecting", "playing", "lost", "refused"};
    char line[sizeof self->said];
    snprintf(line, sizeof line, "state %s %" PRIu32 " %s",
             states[throng_client_state(self->client)], throng_client_queue_position(self->client),
             throng_client_account(self->client));
    if (strcmp(line, self->said) != 0)
        puts(line);
    memcpy(self->said, line, sizeof line);
}

static void say_changes(visitor *self)
{
    for (throng_change change; throng_client_next_change(self->client, &change);) {
        throng_id id = change.entity;
        const char *type = throng_value_name(throng_client_entity(self->client, id));
        if (strcmp(type, "fountain") == 0)
            self->fountain = id;
        if (strcmp(type, "statue") == 0)
            self->statue = id;
        if (change.kind == THRONG_ENTITY_ENTERED)
            printf("entered %s\n", type);
        else if (change.kind == THRONG_ENTITY_LEFT && id == self->fountain)
            puts("left fountain");
        else if (change.kind == THRONG_ENTITY_LEFT)
            puts(id == self->statue ? "left statue" : "left visitor");
    }
}

static void walk(visitor *self)
{
    throng_client *client = self->client;
    while (throng_client_step_is_due(client)) {
        self->steps++;
        throng_value steer = throng_client_begin_input(client, "steer");
        throng_value_set_number(steer, "x", cos(self->steps / 10.0));
        throng_value_set_number(steer, "y", sin(self->steps / 10.0));
        throng_client_send_input(client);
        if (self->steps % 5 == 0) {
            throng_value_set_number(throng_client_begin_input(client, "ask"), "number",
                                    self->asked + 1);
            self->asked += throng_client_send_input(client);
        }
    }
    double stride = 6 * throng_client_tick_seconds(client);
    for (throng_value step; (step = throng_client_next_step(client)).field;)
        throng_client_move(client, (throng_vec3){(float)(throng_value_number(step, "x") * stride),
                                                 (float)(throng_value_number(step, "y") * stride)});
    throng_client_flush(client);
}

/* False on a farewell. */
static bool hear(visitor *self)
{
    throng_client *client = self->client;
    for (throng_value event; (event = throng_client_next_event(client)).field;) {
        throng_value number = throng_client_read(client, event, self->number);
        if (!number.field || self->waiting_count == MOST_WAITING)
            return false;
        uint32_t *echo = self->waiting[self->waiting_count++];
        echo[0] = (uint32_t)throng_value_number(number, "");
        echo[1] =
            (uint32_t)throng_value_number(throng_client_read(client, event, self->edition), "");
    }
    return true;
}

static void say_echoes(visitor *self)
{
    throng_client *client = self->client;
    throng_id avatar = throng_client_avatar(client);
    throng_value own = throng_client_entity(client, avatar);
    if (!own.field)
        return;
    throng_pose drawn;
    throng_client_poses(client, &avatar, 1, throng_client_draw_tick(client), &drawn);
    throng_vec3 sent = throng_value_vector(throng_client_read(client, own, self->position), "");
    for (uint32_t index = 0; index < self->waiting_count; index++)
        printf("echo %" PRIu32 " %" PRIu32 " %" PRIu64 " %s %" PRIu64 " %f 0\n",
               self->waiting[index][0], self->waiting[index][1], avatar,
               throng_value_text(throng_client_read(client, own, self->name), ""),
               throng_client_count(client, THRONG_COUNT_CORRECTIONS),
               throng_vec3_distance(drawn.position, sent));
    self->waiting_count = 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    throng_client *client = throng_client_create(NULL, NULL);
    visitor self = {.client = client,
                    .position = throng_client_field(client, "visitor.position", NULL),
                    .name = throng_client_field(client, "visitor.name", NULL),
                    .number = throng_client_field(client, "echo.number", NULL),
                    .edition = throng_client_field(client, "echo.edition", NULL)};
    throng_join_options options = {.size = sizeof options,
                                   .url = argv[1],
                                   .name = argv[2],
                                   .requirements = "{\"latency_ms\": 2000}"};
    throng_client_expect_steps(client, "steer");
    throng_client_join(client, &options, NULL);
    while (throng_client_update(client) != THRONG_CLIENT_REFUSED && hear(&self)) {
        say_state(&self);
        say_changes(&self);
        walk(&self);
        say_echoes(&self);
        serve_request(client);
        fflush(stdout);
        usleep(16000);
    }
    fputs(throng_client_reason(client), stderr);
    throng_client_destroy(client);
    return EXIT_SUCCESS;
}

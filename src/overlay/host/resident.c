#include "overlay/host/resident.h"

#include "base/error.h"

#include <glib.h>
#include <math.h>

enum { STRIDE_MS = 50 };

static const double views_walked_per_second = 0.25;

struct resident {
    uv_loop_t *loop;
    udp_socket *udp;
    uv_timer_t timer;
    throng_overlay *peer;
    char *name;
    double world_size, view;
    double x, y, goal_x, goal_y;
    uint64_t strode_ms;
    uint64_t rejected; /* Datagrams. */
    chat_log chat;
};

static const uint8_t ipv4_prefix[12] = {[10] = 0xff, [11] = 0xff};

static throng_overlay_address to_overlay(const address *place)
{
    throng_overlay_address converted = {.port = place->port};
    memcpy(converted.ip, place->version == 4 ? ipv4_prefix : place->bytes, 12);
    memcpy(converted.ip + 12, place->bytes + (place->version == 4 ? 0 : 12), 4);
    return converted;
}

static address from_overlay(const throng_overlay_address *place)
{
    size_t skipped = memcmp(place->ip, ipv4_prefix, sizeof ipv4_prefix) == 0 ? 12 : 0;
    address converted = {.port = place->port, .version = skipped ? 4 : 6};
    memcpy(converted.bytes, place->ip + skipped, 16 - skipped);
    return converted;
}

static bool is_walking(const resident *self)
{
    return self->x != self->goal_x || self->y != self->goal_y;
}

static void on_timer(uv_timer_t *timer);

static void schedule(resident *self)
{
    uint64_t now_ms = uv_now(self->loop);
    uint64_t due_ms = throng_overlay_due_ms(self->peer);
    if (is_walking(self))
        due_ms = MIN(due_ms, self->strode_ms + STRIDE_MS);
    uv_timer_start(&self->timer, on_timer, due_ms > now_ms ? due_ms - now_ms : 1, 0);
}

static void stride(resident *self)
{
    uint64_t now_ms = uv_now(self->loop);
    /* After a pause of the whole process, a single long stride would count as a teleport. */
    double seconds = fmin((double)(now_ms - self->strode_ms) / 1000, 1);
    self->strode_ms = now_ms;
    if (!is_walking(self))
        return;
    double distance = hypot(self->goal_x - self->x, self->goal_y - self->y);
    double share = views_walked_per_second * self->view * seconds / distance;
    self->x = share < 1 ? self->x + share * (self->goal_x - self->x) : self->goal_x;
    self->y = share < 1 ? self->y + share * (self->goal_y - self->y) : self->goal_y;
    throng_overlay_move(self->peer, self->x, self->y, now_ms);
}

static void on_timer(uv_timer_t *timer)
{
    resident *self = timer->data;
    stride(self);
    throng_overlay_update(self->peer, uv_now(self->loop));
    schedule(self);
}

static void on_datagram(void *user, const address *from, uint8_t *bytes, size_t size)
{
    resident *self = user;
    throng_overlay_address sender = to_overlay(from);
    uint64_t due_ms = throng_overlay_due_ms(self->peer);
    self->rejected += !throng_overlay_receive(self->peer, &sender, bytes, size, uv_now(self->loop));
    if (throng_overlay_due_ms(self->peer) < due_ms)
        schedule(self);
}

static void send_datagram(void *context, const throng_overlay_address *to, const uint8_t *bytes,
                          size_t size)
{
    address recipient = from_overlay(to);
    udp_send(((resident *)context)->udp, &recipient, bytes, size);
}

static void on_message(void *context, const throng_overlay_message *message)
{
    chat_hear(&((resident *)context)->chat, message);
}

resident *resident_open(uv_loop_t *loop, const resident_options *options, throng_error *error)
{
    resident *self = g_new0(resident, 1);
    throng_overlay_options core = options->overlay;
    core.send = send_datagram;
    core.deliver = on_message;
    core.context = self;
    self->peer = throng_overlay_create(&core, uv_now(loop), error);
    self->udp = self->peer ? udp_open(loop, &options->listen, on_datagram, self, error) : NULL;
    if (!self->udp) {
        resident_free(self);
        return NULL;
    }
    self->loop = loop;
    self->name = g_strdup(core.name);
    self->world_size = core.world_size;
    self->view = core.view;
    self->x = core.x;
    self->goal_x = core.x;
    self->y = core.y;
    self->goal_y = core.y;
    self->chat.lines = json_array();
    uv_timer_init(loop, &self->timer);
    self->timer.data = self;
    if (options->join) {
        throng_overlay_address member = to_overlay(options->join);
        throng_overlay_join(self->peer, &member, uv_now(loop));
    }
    schedule(self);
    return self;
}

void resident_close(resident *self)
{
    if (!self)
        return;
    throng_overlay_leave(self->peer);
    udp_close(self->udp);
    uv_close((uv_handle_t *)&self->timer, NULL);
}

void resident_free(resident *self)
{
    if (!self)
        return;
    throng_overlay_destroy(self->peer);
    json_decref(self->chat.lines);
    g_free(self->name);
    g_free(self);
}

address resident_address(const resident *self)
{
    return udp_address(self->udp);
}

bool resident_joined(const resident *self)
{
    return throng_overlay_joined(self->peer);
}

void resident_walk_to(resident *self, double x, double y)
{
    stride(self);
    self->goal_x = CLAMP(x, 0, self->world_size);
    self->goal_y = CLAMP(y, 0, self->world_size);
    schedule(self);
}

void resident_halt(resident *self)
{
    stride(self);
    resident_walk_to(self, self->x, self->y);
}

void resident_teleport(resident *self, double x, double y)
{
    self->goal_x = CLAMP(x, 0, self->world_size);
    self->x = self->goal_x;
    self->goal_y = CLAMP(y, 0, self->world_size);
    self->y = self->goal_y;
    throng_overlay_move(self->peer, self->x, self->y, uv_now(self->loop));
    schedule(self);
}

bool resident_say(resident *self, const char *text, const double *place, throng_error *error)
{
    if (text[0] == '\0' || strlen(text) > CHAT_MAX_BYTES)
        return error_set(error, THRONG_INVALID, "the line is %zu bytes; use 1 to %d", strlen(text),
                         CHAT_MAX_BYTES);
    buffer payload = {0};
    chat_write(&payload, self->name, text);
    uint64_t now_ms = uv_now(self->loop);
    bool sent = place ? throng_overlay_route(self->peer, place[0], place[1], payload.items,
                                             payload.count, now_ms, error)
                      : throng_overlay_broadcast(self->peer, self->x, self->y, self->view,
                                                 payload.items, payload.count, now_ms, error);
    free(payload.items);
    schedule(self);
    return sent;
}

static json_t *describe_nearby(const resident *self)
{
    size_t count = throng_overlay_nearby(self->peer, NULL, 0);
    g_autofree throng_overlay_contact *contacts = g_new(throng_overlay_contact, count);
    throng_overlay_nearby(self->peer, contacts, count);
    json_t *nearby = json_array();
    for (size_t index = 0; index < count; index++) {
        const throng_overlay_contact *each = &contacts[index];
        json_array_append_new(
            nearby, json_pack("{so so sf sf sb sb}", "id", chat_id_value(each->id), "name",
                              chat_text_value(each->name), "x", each->x, "y", each->y, "in_view",
                              each->in_view, "neighbour", each->neighbour));
    }
    return nearby;
}

json_t *resident_describe(const resident *self, uint64_t *chat_seen)
{
    json_t *news = json_array();
    size_t kept = json_array_size(self->chat.lines);
    for (size_t index = kept - MIN(kept, self->chat.heard - *chat_seen); index < kept; index++)
        json_array_append(news, json_array_get(self->chat.lines, index));
    *chat_seen = self->chat.heard;
    return json_pack(
        "{so so sf sf sf sf sb sI so so}", "id", chat_id_value(throng_overlay_id(self->peer)),
        "name", chat_text_value(self->name), "x", self->x, "y", self->y, "world_size",
        self->world_size, "view", self->view, "joined", resident_joined(self), "rejected_datagrams",
        (json_int_t)self->rejected, "nearby", describe_nearby(self), "chat", news);
}

#include "overlay/host/page.h"

#include "base/error.h"
#include "platform/net/http.h"

extern const char overlay_html[], overlay_css[], overlay_script[], overlay_openapi[];

enum { REFRESH_MS = 66, MAX_TABS = 16 };

struct page_server {
    resident *player;
    http_server *http;
    uv_timer_t refresh;
    GList *tabs;
};

typedef struct tab {
    page_server *server;
    websocket *socket;
    uint64_t chat_seen;
} tab;

static bool obey(resident *player, json_t *order, throng_error *error)
{
    const char *text;
    double place[2];
    if (json_unpack(order, "{s[FF!]!}", "walk", &place[0], &place[1]) == 0)
        resident_walk_to(player, place[0], place[1]);
    else if (json_unpack(order, "{sn!}", "walk") == 0)
        resident_halt(player);
    else if (json_unpack(order, "{s[FF!]!}", "teleport", &place[0], &place[1]) == 0)
        resident_teleport(player, place[0], place[1]);
    else if (json_unpack(order, "{ss!}", "say", &text) == 0)
        return resident_say(player, text, NULL, error);
    else if (json_unpack(order, "{ss s[FF!]!}", "say", &text, "to", &place[0], &place[1]) == 0)
        return resident_say(player, text, place, error);
    else
        return error_set(error, THRONG_INVALID,
                         "send {\"walk\": [x, y]}, {\"teleport\": [x, y]} or {\"say\": \"text\"}");
    return true;
}

static bool obey_text(resident *player, const char *text, size_t size, throng_error *error)
{
    json_t *order = json_loadb(text, size, 0, NULL);
    bool obeyed = obey(player, order, error);
    json_decref(order);
    return obeyed;
}

static http_response respond(void *user, const http_request *request)
{
    static const struct {
        const char *path, *type, *text;
    } files[] = {
        {"/", "text/html; charset=utf-8", overlay_html},
        {"/overlay.css", "text/css; charset=utf-8", overlay_css},
        {"/overlay.js", "text/javascript; charset=utf-8", overlay_script},
        {"/v1/openapi.yaml", "application/yaml", overlay_openapi},
    };
    page_server *self = user;
    if (!http_is_from_own_page(request))
        return http_error(403, "only this peer's own page may use it; open it by its IP address");
    bool is_order = strcmp(request->method, "POST") == 0 && strcmp(request->path, "/v1/peer") == 0;
    if (!is_order && strcmp(request->method, "GET") != 0)
        return http_error(405, "there is nothing to %s at %.200s", request->method, request->path);
    for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
        if (strcmp(request->path, files[index].path) == 0)
            return http_static(files[index].type, files[index].text);
    }
    if (strcmp(request->path, "/v1/peer") != 0)
        return http_error(404, "there is no such route; see /v1/openapi.yaml");
    throng_error error;
    if (is_order && !obey_text(self->player, request->body, request->body_size, &error))
        return http_error(error.code == THRONG_INVALID ? 400 : 503, "%s", error.message);
    return http_json(200, resident_describe(self->player, &(uint64_t){0}));
}

/* Takes the reference. */
static void send_json(websocket *socket, json_t *document)
{
    char *text = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(8));
    websocket_send(socket, text, strlen(text));
    free(text);
    json_decref(document);
}

static void refresh_tabs(uv_timer_t *timer)
{
    page_server *self = timer->data;
    for (GList *link = self->tabs; link; link = link->next) {
        tab *each = link->data;
        /* A slow tab misses states, and gets the chat with the next that it takes. */
        if (websocket_backlog(each->socket) == 0)
            send_json(each->socket, resident_describe(self->player, &each->chat_seen));
    }
    if (!self->tabs)
        uv_timer_stop(timer);
}

static void *on_opened(void *user, websocket *socket, const http_request *request)
{
    page_server *self = user;
    if (!http_is_from_own_page(request) || strcmp(request->path, "/v1/peer") != 0 ||
        g_list_length(self->tabs) == MAX_TABS)
        return NULL;
    tab *opened = g_new(tab, 1);
    *opened = (tab){self, socket};
    self->tabs = g_list_prepend(self->tabs, opened);
    uv_timer_start(&self->refresh, refresh_tabs, 0, REFRESH_MS);
    return opened;
}

static void on_received(void *connection, const uint8_t *bytes, size_t size)
{
    tab *sender = connection;
    throng_error error;
    if (!obey_text(sender->server->player, (const char *)bytes, size, &error) &&
        websocket_backlog(sender->socket) < 2)
        send_json(sender->socket, json_pack("{ss}", "error", error.message));
}

static void on_closed(void *connection)
{
    tab *closed = connection;
    closed->server->tabs = g_list_remove(closed->server->tabs, closed);
    g_free(closed);
}

page_server *page_open(uv_loop_t *loop, const address *local, resident *player, throng_error *error)
{
    page_server *self = g_new0(page_server, 1);
    self->player = player;
    http_handlers handlers = {self, respond, on_opened, on_received, on_closed};
    self->http = http_server_open(loop, local, &handlers, error);
    if (!self->http) {
        g_free(self);
        return NULL;
    }
    uv_timer_init(loop, &self->refresh);
    self->refresh.data = self;
    return self;
}

address page_address(const page_server *self)
{
    return http_server_address(self->http);
}

void page_close(page_server *self)
{
    if (!self)
        return;
    uv_close((uv_handle_t *)&self->refresh, NULL);
    http_server_close(self->http);
}

void page_free(page_server *self)
{
    if (self)
        http_server_free(self->http);
    g_free(self);
}

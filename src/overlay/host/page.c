#include "overlay/host/page.h"

#include "base/error.h"
#include "platform/net/router.h"

extern const char overlay_html[], overlay_css[], overlay_script[], overlay_openapi[];

enum { REFRESH_MS = 66, MAX_TABS = 16 };

struct page_server {
    resident *player;
    http_router router;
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

static http_response describe(const http_call *call)
{
    const page_server *self = call->context;
    return http_json(200, resident_describe(self->player, &(uint64_t){0}));
}

static http_response take_order(const http_call *call)
{
    const page_server *self = call->context;
    throng_error error;
    return obey(self->player, call->body, &error) ? describe(call) : http_failure(&error);
}

static const http_route routes[] = {
    ROUTE_FILE("/", ACCESS_OWN_PAGE, "index.html", overlay_html),
    ROUTE_FILE("/overlay.css", ACCESS_OWN_PAGE, "overlay.css", overlay_css),
    ROUTE_FILE("/overlay.js", ACCESS_OWN_PAGE, "overlay.js", overlay_script),
    ROUTE_FILE("/v1/openapi.yaml", ACCESS_OWN_PAGE, "openapi.yaml", overlay_openapi),
    {"GET", "/v1/peer", ACCESS_OWN_PAGE, describe},
    {"POST", "/v1/peer", ACCESS_OWN_PAGE, take_order},
    {0},
};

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
    *opened = (tab){.server = self, .socket = socket};
    self->tabs = g_list_prepend(self->tabs, opened);
    uv_timer_start(&self->refresh, refresh_tabs, 0, REFRESH_MS);
    return opened;
}

static void on_received(void *connection, const uint8_t *bytes, size_t size)
{
    tab *sender = connection;
    throng_error error;
    json_auto_t *order = json_loadb((const char *)bytes, size, 0, NULL);
    if (!obey(sender->server->player, order, &error) && websocket_backlog(sender->socket) == 0)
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
    self->router.reference = "/v1/openapi.yaml";
    router_mount(&self->router, (http_service){.routes = routes, .context = self});
    const http_handlers handlers = {.respond = router_respond,
                                    .router = &self->router,
                                    .user = self,
                                    .opened = on_opened,
                                    .received = on_received,
                                    .closed = on_closed};
    self->http = http_server_open(loop, local, NULL, &handlers, error);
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
    g_free(self);
}

#include "content/catalog/service/service.h"

#include "base/clock.h"
#include "content/catalog/design/design.h"
#include "content/catalog/play/play.h"
#include "content/catalog/service/catalog_thread.h"
#include "content/catalog/stock/stocker.h"
#include "content/catalog/token.h"
#include "platform/net/rate.h"

#include <sodium.h>

enum { TOKEN_DAYS = 30, GUEST_TOKEN_DAYS = 3650, DAY_S = 86400 };
enum { PLAYER_REQUESTS_A_SECOND = 50, STRANGER_REQUESTS_A_SECOND = 200 };

extern const char puzzle_play_html[], puzzle_design_html[], puzzle_css[], puzzle_play_script[],
    puzzle_design_script[], puzzle_openapi[];

/* A long search on one thread holds up nobody on another. */
typedef enum thread_name {
    DEALING,
    HINTING,
    DESIGNING,
    EDITING,
    READING,
    THREAD_COUNT
} thread_name;

struct puzzle_service {
    puzzle_service_options options;
    catalog_thread *threads[THREAD_COUNT];
    stocker *stocking;
    catalog *for_privacy; /* Opened when it is first needed. */
    request_meter meter;
    rate_limit guests, players, strangers;
};

/* The data of a route that a thread answers. */
typedef struct thread_route {
    thread_name thread;
    catalog_handler *handle;
    reply_presenter *present;
} thread_route;

static void start_thread(puzzle_service *self, thread_name name, catalog *library)
{
    const puzzle_service_options *options = &self->options;
    if (name == DEALING && options->workers)
        self->stocking = stocker_start(&options->catalog, options->workers);
    catalog_thread_options settings = {.catalog = options->catalog,
                                       .deals = name == DEALING,
                                       .makes_first_stock = options->workers > 0,
                                       .meter = &self->meter,
                                       .gate = options->gate};
    self->threads[name] = catalog_thread_start(&settings, library);
}

static int64_t now_s(void)
{
    return (int64_t)(clock_unix_us() / 1000000);
}

static http_response hand_to_thread(const http_call *call)
{
    puzzle_service *self = call->context;
    const thread_route *route = call->route->data;
    if (!self->threads[route->thread])
        start_thread(self, route->thread, NULL);
    uint64_t issued_us = 0;
    if (call->player)
        g_free(puzzle_token_read(self->options.signing_key, http_bearer(call->request), now_s(),
                                 &issued_us));
    return catalog_thread_submit(self->threads[route->thread], call, issued_us, route->handle,
                                 route->present);
}

static http_response grant_token(const http_call *call)
{
    puzzle_service *self = call->context;
    double guests_per_second = self->options.guests_per_second;
    bool is_guest = !json_object_get(call->body, "player");
    if (!call->is_admin && !is_guest)
        return http_error(401, "naming a player takes the admin key");
    if (!call->is_admin && guests_per_second == 0)
        return http_error(401, "this server takes no guests; ask your game for a token");
    if (!call->is_admin &&
        !rate_admit_address(&self->guests, &call->request->peer, guests_per_second))
        return http_error(429, "over %g guests a second from this address; try again in a moment",
                          guests_per_second);
    uint64_t random;
    randombytes_buf(&random, sizeof random);
    g_autofree char *guest = g_strdup_printf("guest-%016" G_GINT64_MODIFIER "x", random);
    catalog_reply refusal = {0};
    const char *player =
        is_guest ? guest : call_player(&(catalog_call){.body = call->body}, &refusal);
    if (!player)
        return http_json(refusal.status, refusal.body);
    json_int_t expires_s = now_s() + (int64_t)DAY_S * (is_guest ? GUEST_TOKEN_DAYS : TOKEN_DAYS);
    g_autofree char *token =
        puzzle_token_write(self->options.signing_key, player, clock_unix_us(), expires_s);
    return http_json(
        200, json_pack("{ss ss sI}", "player", player, "token", token, "expires", expires_s));
}

static char *identify(void *context, const char *token)
{
    const puzzle_service *self = context;
    return puzzle_token_read(self->options.signing_key, token, now_s(), &(uint64_t){0});
}

static bool admit(const http_call *call, http_response *refusal)
{
    puzzle_service *self = call->context;
    if (call->is_admin || call->route->handle == grant_token)
        return true;
    if (call->player && !rate_admit_name(&self->players, call->player, PLAYER_REQUESTS_A_SECOND))
        *refusal =
            http_error(429, "over %d requests a second from this player; try again in a moment",
                       PLAYER_REQUESTS_A_SECOND);
    else if (!call->player && !rate_admit_address(&self->strangers, &call->request->peer,
                                                  STRANGER_REQUESTS_A_SECOND))
        *refusal =
            http_error(429, "over %d requests a second from this address; try again in a moment",
                       STRANGER_REQUESTS_A_SECOND);
    else
        return true;
    return false;
}

/* No cookie grants anything here, so a game's page may call from any origin. */
#define ROUTE(verb, route_path, who, ...)                                                          \
    {                                                                                              \
        .method = (verb), .path = (route_path), .access = (who), .handle = hand_to_thread,         \
        .data = &(const thread_route){__VA_ARGS__}, .cross_origin = true                           \
    }

static const http_route api_routes[] = {
    ROUTE("POST", "/next", ACCESS_PLAYER, DEALING, play_next),
    ROUTE("POST", "/attempts/{attempt}", ACCESS_PLAYER, DEALING, play_answer),
    ROUTE("POST", "/attempts/{attempt}/give-up", ACCESS_PLAYER, DEALING, play_give_up),
    ROUTE("POST", "/attempts/{attempt}/hint", ACCESS_PLAYER, HINTING, play_hint),
    ROUTE("GET", "/history", ACCESS_PLAYER, READING, play_history),
    ROUTE("GET", "/packs", ACCESS_PLAYER, READING, play_list_packs),
    ROUTE("GET", "/shared/{id}", ACCESS_ANYONE, READING, play_read_shared),
    ROUTE("POST", "/game", ACCESS_ADMIN, DEALING, play_for_game),
    ROUTE("POST", "/analyse", ACCESS_ADMIN, DESIGNING, design_analyse),
    ROUTE("POST", "/analyse/edits", ACCESS_ADMIN, EDITING, design_analyse_edits),
    ROUTE("GET", "/catalog", ACCESS_ADMIN, DESIGNING, design_search),
    ROUTE("POST", "/catalog", ACCESS_ADMIN, DESIGNING, design_save),
    ROUTE("POST", "/catalog/{id}", ACCESS_ADMIN, DESIGNING, design_change),
    ROUTE("POST", "/packs", ACCESS_ADMIN, DESIGNING, design_set_pack),
    ROUTE("GET", "/daily", ACCESS_ADMIN, DESIGNING, design_list_days),
    ROUTE("POST", "/daily", ACCESS_ADMIN, DESIGNING, design_set_day),
    ROUTE("GET", "/settings", ACCESS_ADMIN, READING, design_read_settings),
    ROUTE("POST", "/settings", ACCESS_ADMIN, READING, design_change_settings),
    ROUTE("GET", "/stock", ACCESS_ADMIN, READING, design_read_stock),
    ROUTE("GET", "/metrics", ACCESS_ADMIN, READING, design_read_stock, puzzle_metrics_respond),
    {.method = "POST",
     .path = "/tokens",
     .access = ACCESS_ANYONE,
     .handle = grant_token,
     .cross_origin = true},
    ROUTE_FILE("/openapi.yaml", ACCESS_ANYONE, "openapi.yaml", puzzle_openapi),
    {0},
};

static const http_route page_routes[] = {
    ROUTE_FILE("/", ACCESS_ANYONE, "play.html", puzzle_play_html),
    ROUTE_FILE("/play", ACCESS_ANYONE, "play.html", puzzle_play_html),
    ROUTE_FILE("/design", ACCESS_ANYONE, "design.html", puzzle_design_html),
    ROUTE_FILE("/puzzles.css", ACCESS_ANYONE, "puzzles.css", puzzle_css),
    ROUTE_FILE("/play.js", ACCESS_ANYONE, "play.js", puzzle_play_script),
    ROUTE_FILE("/design.js", ACCESS_ANYONE, "design.js", puzzle_design_script),
    {0},
};

static const http_route operator_routes[] = {
    ROUTE("GET", "/healthz", ACCESS_ANYONE, READING, design_read_stock, puzzle_health_respond),
    ROUTE("GET", "/metrics", ACCESS_ADMIN, READING, design_read_stock, puzzle_metrics_respond),
    {0},
};

void puzzle_service_mount(puzzle_service *self, http_router *router)
{
    router_mount(router, (http_service){.prefix = "/v1/puzzles",
                                        .routes = api_routes,
                                        .context = self,
                                        .identify = identify,
                                        .admit = admit});
    router_mount(router, (http_service){.prefix = "/puzzles", .routes = page_routes});
}

void puzzle_service_mount_alone(puzzle_service *self, http_router *router)
{
    puzzle_service_mount(self, router);
    router_mount(router, (http_service){.routes = page_routes});
    router_mount(router, (http_service){.routes = operator_routes, .context = self});
    router->reference = "/v1/puzzles/openapi.yaml";
}

static catalog *open_for_privacy(puzzle_service *self, throng_error *error)
{
    if (!self->for_privacy)
        self->for_privacy = catalog_open(&self->options.catalog, error);
    return self->for_privacy;
}

json_t *puzzle_service_export(void *service, const char *player, throng_error *error)
{
    catalog *library = open_for_privacy(service, error);
    return library ? play_export(library, player, error) : NULL;
}

bool puzzle_service_erase(void *service, const char *player, throng_error *error)
{
    catalog *library = open_for_privacy(service, error);
    return library && play_erase(library, player, error);
}

puzzle_service *puzzle_service_open(const puzzle_service_options *options, catalog *library)
{
    puzzle_service *self = g_new(puzzle_service, 1);
    *self = (puzzle_service){.options = *options, .meter.lock = PTHREAD_MUTEX_INITIALIZER};
    if (library)
        start_thread(self, DEALING, library);
    return self;
}

void puzzle_service_close(puzzle_service *self)
{
    if (!self)
        return;
    stocker_stop(self->stocking);
    for (thread_name name = 0; name < THREAD_COUNT; name++)
        catalog_thread_stop(self->threads[name]);
    catalog_close(self->for_privacy);
    rate_release(&self->guests);
    rate_release(&self->players);
    rate_release(&self->strangers);
    g_free(self);
}

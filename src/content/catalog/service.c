#include "content/catalog/service.h"

#include "base/clock.h"
#include "content/catalog/gauges.h"
#include "content/catalog/stocker.h"
#include "content/catalog/workbench.h"
#include "platform/net/rate.h"

#include <sodium.h>

#define ROUTES "/v1/puzzles/"
#define PAGES "/puzzles"

enum { TOKEN_DAYS = 30, GUEST_TOKEN_DAYS = 3650, DAY_S = 86400, PLAYER_REQUESTS_A_SECOND = 50 };

extern const char puzzle_play_html[], puzzle_design_html[], puzzle_css[], puzzle_play_script[],
    puzzle_design_script[], puzzle_openapi[];

/* A long search on one lane holds up nobody on another. */
typedef enum lane_name { DEALING, HINTING, DESIGNING, EDITING, READING, LANE_COUNT } lane_name;

struct puzzle_service {
    puzzle_service_options options;
    lane *lanes[LANE_COUNT];
    stocker *stocking;
    lane_meter meter;
    rate_limit guests, players;
};

typedef struct route {
    const char *method;
    const char *path; /* After ROUTES, with an attempt's number left out. */
    bool is_for_players;
    lane_name lane;
    catalog_handler *handle;
} route;

static const route routes[] = {
    {"POST", "next", true, DEALING, play_next},
    {"POST", "attempts/", true, DEALING, play_answer},
    {"POST", "attempts//give-up", true, DEALING, play_give_up},
    {"POST", "attempts//hint", true, HINTING, play_hint},
    {"GET", "history", true, READING, play_history},
    {"POST", "game", false, DEALING, play_for_game},
    {"POST", "analyse", false, DESIGNING, design_analyse},
    {"POST", "analyse/edits", false, EDITING, design_analyse_edits},
    {"GET", "catalog", false, DESIGNING, design_search},
    {"POST", "catalog", false, DESIGNING, design_save},
    {"GET", "settings", false, READING, design_read_settings},
    {"POST", "settings", false, READING, design_change_settings},
    {"GET", "stock", false, READING, design_read_stock},
};

static lane *start_lane(puzzle_service *self, lane_name name, catalog *books)
{
    const puzzle_service_options *options = &self->options;
    if (name == DEALING && options->workers)
        self->stocking = stocker_start(&options->catalog, options->workers);
    lane_options settings = {options->catalog, name == DEALING, options->workers > 0, &self->meter};
    return self->lanes[name] = lane_start(&settings, books);
}

static http_response submit(puzzle_service *self, lane_name name, lane_job job,
                            const http_request *request)
{
    lane *to = self->lanes[name] ? self->lanes[name] : start_lane(self, name, NULL);
    return lane_submit(to, job, request);
}

puzzle_service *puzzle_service_open(const puzzle_service_options *options, catalog *books)
{
    puzzle_service *self = g_new0(puzzle_service, 1);
    self->options = *options;
    if (books)
        start_lane(self, DEALING, books);
    return self;
}

void puzzle_service_close(puzzle_service *self)
{
    if (!self)
        return;
    stocker_stop(self->stocking);
    for (lane_name name = 0; name < LANE_COUNT; name++)
        lane_stop(self->lanes[name]);
    rate_release(&self->guests);
    rate_release(&self->players);
    g_free(self);
}

bool puzzle_service_takes(const char *path)
{
    return g_str_has_prefix(path, ROUTES) || g_str_has_prefix(path, PAGES "/");
}

/* An object, or NULL. */
static json_t *read_body(const http_request *request, json_error_t *problem)
{
    if (request->body_size) {
        json_t *body = json_loadb(request->body, request->body_size, 0, problem);
        if (!json_is_array(body))
            return body;
        g_strlcpy(problem->text, "it is a list", sizeof problem->text);
        json_decref(body);
        return NULL;
    }
    json_t *body = json_object();
    for (char **pair = request->query; pair && *pair; pair++) {
        const char *value = strchr(*pair, '=');
        if (value && value[1])
            json_object_setn_new(body, *pair, value - *pair, json_string(value + 1));
    }
    return body;
}

static int64_t now_s(void)
{
    return (int64_t)(clock_unix_us() / 1000000);
}

static http_response grant_token(puzzle_service *self, const address *from, json_t *body,
                                 bool is_admin)
{
    double guests_per_second = self->options.guests_per_second;
    bool is_guest = !json_object_get(body, "player");
    if (!is_admin && !(is_guest && guests_per_second > 0))
        return http_error(401, is_guest ? "this server takes no guests; ask your game for a token"
                                        : "naming a player takes the admin key");
    if (!is_admin && !rate_admit_address(&self->guests, from, guests_per_second))
        return http_error(429, "over %g guests a second from this address; try again in a moment",
                          guests_per_second);
    uint64_t random;
    randombytes_buf(&random, sizeof random);
    g_autofree char *guest = g_strdup_printf("guest-%016" G_GINT64_MODIFIER "x", random);
    catalog_reply refusal = {0};
    const char *player = is_guest ? guest : call_player(&(catalog_call){body}, &refusal);
    if (!player)
        return http_json(refusal.status, refusal.body);
    json_int_t expires_s = now_s() + (int64_t)DAY_S * (is_guest ? GUEST_TOKEN_DAYS : TOKEN_DAYS);
    g_autofree char *token = puzzle_token_write(self->options.signing_key, player, expires_s);
    return http_json(
        200, json_pack("{ss ss sI}", "player", player, "token", token, "expires", expires_s));
}

static const route *find_route(const http_request *request, int64_t *attempt, bool *has_path)
{
    const char *path = request->path + strlen(ROUTES);
    g_autofree char *general = NULL;
    if (g_str_has_prefix(path, "attempts/")) {
        const char *number = path + strlen("attempts/");
        const char *rest = number + strcspn(number, "/");
        char *end;
        *attempt = g_ascii_strtoll(number, &end, 10);
        *attempt = end == rest ? *attempt : 0;
        general = g_strconcat("attempts/", rest, NULL);
        path = general;
    }
    for (const route *each = routes; each < routes + G_N_ELEMENTS(routes); each++) {
        bool is_here = strcmp(path, each->path) == 0;
        *has_path |= is_here;
        if (is_here && strcmp(request->method, each->method) == 0)
            return each;
    }
    return NULL;
}

static http_response respond_to_route(puzzle_service *self, const http_request *request)
{
    json_error_t problem;
    json_auto_t *body = read_body(request, &problem);
    if (!body)
        return http_error(400, "the body must be a JSON object: %s", problem.text);
    bool is_admin = http_bears_key(request, self->options.admin_key);
    if (strcmp(request->path, ROUTES "tokens") == 0)
        return strcmp(request->method, "POST") == 0
                   ? grant_token(self, &request->peer, body, is_admin)
                   : http_error(405, "use POST");
    int64_t attempt = 0;
    bool has_path = false;
    const route *found = find_route(request, &attempt, &has_path);
    if (!found)
        return http_error(has_path ? 405 : 404,
                          "there is nothing to %s at %.200s; see %sopenapi.yaml", request->method,
                          request->path, ROUTES);
    g_autofree char *player =
        is_admin ? NULL
                 : puzzle_token_read(self->options.signing_key, http_bearer(request), now_s());
    if (!is_admin && !player)
        return http_error(401, "send 'Authorization: Bearer KEY', with the admin key%s",
                          found->is_for_players ? " or a player's token that has not expired" : "");
    if (!is_admin && !found->is_for_players)
        return http_error(403, "this route takes the admin key");
    if (player && !rate_admit_name(&self->players, player, PLAYER_REQUESTS_A_SECOND))
        return http_error(429, "over %d requests a second from this player; try again in a moment",
                          PLAYER_REQUESTS_A_SECOND);
    catalog_call call = {g_steal_pointer(&body), g_steal_pointer(&player), attempt};
    return submit(self, found->lane, (lane_job){found->handle, call}, request);
}

static http_response respond_to_page(const char *path)
{
    static const char html[] = "text/html; charset=utf-8";
    static const char script[] = "text/javascript; charset=utf-8";
    static const struct {
        const char *path, *type, *text;
    } files[] = {
        {"/", html, puzzle_play_html},
        {"/play", html, puzzle_play_html},
        {"/design", html, puzzle_design_html},
        {"/puzzles.css", "text/css; charset=utf-8", puzzle_css},
        {"/play.js", script, puzzle_play_script},
        {"/design.js", script, puzzle_design_script},
        {ROUTES "openapi.yaml", "application/yaml", puzzle_openapi},
    };
    const char *name = path + (g_str_has_prefix(path, PAGES "/") ? strlen(PAGES) : 0);
    for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
        if (strcmp(name, files[index].path) == 0)
            return http_static(files[index].type, files[index].text);
    }
    return http_error(404, "there is nothing at %.200s; see %sopenapi.yaml", path, ROUTES);
}

http_response puzzle_service_respond(puzzle_service *self, const http_request *request)
{
    const char *path = request->path;
    bool is_open = !g_str_has_prefix(path, ROUTES) || strcmp(path, ROUTES "metrics") == 0 ||
                   strcmp(path, ROUTES "openapi.yaml") == 0;
    if (is_open && strcmp(request->method, "GET") != 0)
        return http_error(405, "there is nothing to %s at %.200s", request->method, path);
    if (strcmp(path, "/healthz") == 0)
        return submit(self, READING, (lane_job){design_read_stock, .finish = gauges_health},
                      request);
    if (strcmp(path, "/metrics") == 0 || strcmp(path, ROUTES "metrics") == 0)
        return submit(self, READING,
                      (lane_job){design_read_stock, .finish = gauges_metrics, &self->meter},
                      request);
    if (is_open)
        return respond_to_page(path);
    /* No cookie grants anything here, so a game's page may call from any origin. */
    http_response response = strcmp(request->method, "OPTIONS") == 0
                                 ? http_static("text/plain", "")
                                 : respond_to_route(self, request);
    response.cross_origin = true;
    return response;
}

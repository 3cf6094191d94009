/* The console's page, and the admin routes for steering. */
#include "server/state.h"

#include "base/clock.h"
#include "base/error.h"

extern const char console_page[], console_script[], console_css[], report_chart_library[];

enum { MOST_CROWD = 5000, LONGEST_CROWD_S = 3600 };

http_response console_file(const char *path)
{
    if (strcmp(path, "/console") == 0 || strcmp(path, "/console/") == 0)
        return http_static("text/html; charset=utf-8", console_page);
    if (strcmp(path, "/console/main.js") == 0)
        return http_static("text/javascript", console_script);
    if (strcmp(path, "/console/chart.js") == 0)
        return http_static("text/javascript", report_chart_library);
    return strcmp(path, "/console/style.css") == 0 ? http_static("text/css", console_css)
                                                   : HTTP_DEFERRED;
}

static http_response describe(throng_host *host, const http_request *request, json_t *body)
{
    (void)request;
    (void)body;
    json_t *described = steering_describe(host->deck.pilot);
    json_object_set_new(described, "takes_guests", json_boolean(host->game->guests));
    json_object_set_new(described, "has_puzzles",
                        json_boolean(game_service_url(host->game, "puzzles")));
    return http_json(200, described);
}

static http_response add_online(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    (void)game;
    buffer hashes = {0};
    keeper_list_online(keeper, &hashes);
    g_autofree char *text = g_base64_encode(hashes.items, hashes.count);
    free(hashes.items);
    json_object_set_new(job->asked, "online", json_string(text));
    return http_json(200, json_incref(job->asked));
}

static http_response offer(throng_host *host, const http_request *request, json_t *body)
{
    (void)body;
    world_offer own;
    scheduler_offer(host->deck.pilot, &own);
    return keeper_thread_ask(host->keeper_thread, request,
                             (keeper_job){add_online, offer_to_json(&own)});
}

static bool read_time(const char *key, const char *text, double *unix_s, throng_error *error)
{
    g_autoptr(GDateTime) moment = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    *unix_s = moment ? (double)g_date_time_to_unix(moment) : *unix_s;
    return moment || !text ||
           error_set(error, THRONG_INVALID,
                     "%s is '%.60s'; write one like 2027-03-06T18:00:00Z, with its zone", key,
                     text);
}

static bool read_reservation(json_t *body, reservation *wanted, throng_error *error)
{
    json_error_t problem;
    const char *name;
    const char *region = "";
    const char *from = NULL;
    const char *until;
    int players;
    if (json_unpack_ex(body, &problem, JSON_STRICT, "{ss si s?s s?s ss}", "name", &name, "players",
                       &players, "region", &region, "from", &from, "until", &until))
        return error_set(error, THRONG_INVALID,
                         "%s; give name, players and until, and perhaps from and region",
                         problem.text);
    double now_s = (double)clock_unix_us() / 1e6;
    *wanted = (reservation){.players = players, .from_s = floor(now_s)};
    g_strlcpy(wanted->name, name, sizeof wanted->name);
    g_strlcpy(wanted->region, region, sizeof wanted->region);
    if (!join_is_plain_text(name, MOST_TRAIT_BYTES) || players < 1)
        return error_set(error, THRONG_INVALID,
                         "name must be 1 to %d bytes, and players at least 1", MOST_TRAIT_BYTES);
    return read_time("from", from, &wanted->from_s, error) &&
           read_time("until", until, &wanted->until_s, error) &&
           (wanted->until_s > fmax(wanted->from_s, now_s) ||
            error_set(error, THRONG_INVALID, "until must be after from, and in the future"));
}

static http_response answer_once_saved(cockpit *deck, const http_request *request)
{
    json_t *all = json_pack("{so}", "reservations", steering_describe_reservations(deck->pilot));
    *ARRAY_PUSH(deck->unsaved) = (held_answer){http_defer(request), http_json(200, all)};
    return HTTP_DEFERRED;
}

static http_response refuse_reservations(const cockpit *deck)
{
    if (deck->refusal.code)
        return http_error(503, "%s", deck->refusal.message);
    return deck->policy.enabled
               ? http_error(
                     503,
                     "this director is starting or standing by; try again, or ask the active one")
               : http_error(400, "reservations need 'steering' in world.yaml");
}

static http_response reserve(throng_host *host, const http_request *request, json_t *body)
{
    reservation wanted;
    throng_error error;
    if (!host->deck.has_loaded)
        return refuse_reservations(&host->deck);
    return read_reservation(body, &wanted, &error) &&
                   steering_reserve(host->deck.pilot, &wanted, &error)
               ? answer_once_saved(&host->deck, request)
               : http_error(400, "%s", error.message);
}

static http_response cancel(throng_host *host, const http_request *request, json_t *body)
{
    const char *name = json_string_value(json_object_get(body, "name"));
    if (!host->deck.has_loaded)
        return refuse_reservations(&host->deck);
    if (!name)
        return http_error(400, "give the reservation's name");
    steering_cancel(host->deck.pilot, name);
    return answer_once_saved(&host->deck, request);
}

static http_response send_crowd(throng_host *host, const http_request *request, json_t *body)
{
    (void)request;
    cockpit *deck = &host->deck;
    int bots = -1;
    double seconds = 60;
    if (json_unpack(body, "{si s?F}", "bots", &bots, "seconds", &seconds) || bots < 0 ||
        bots > MOST_CROWD || seconds <= 0 || seconds > LONGEST_CROWD_S)
        return http_error(400, "give from 0 to %d bots, for up to %d seconds", MOST_CROWD,
                          LONGEST_CROWD_S);
    if (!host->game->guests)
        return http_error(400, "bots are guests, and this world takes none");
    if (deck->crowd)
        bots_finish(g_steal_pointer(&deck->crowd), NULL);
    throng_error error;
    deck->crowd_until_us = clock_monotonic_us() + (uint64_t)(seconds * 1e6);
    const bots_options crowd = {deck->own_url, bots, deck->crowd_until_us, host->game->bots_path};
    if (bots && !(deck->crowd = bots_start(&crowd, &error)))
        return http_error(503, "%s", error.message);
    return http_json(200, json_pack("{si sf}", "bots", bots, "seconds", seconds));
}

bool console_respond(throng_host *host, const http_request *request, const char *action,
                     http_response *response)
{
    static const struct {
        const char *method, *action;
        http_response (*respond)(throng_host *, const http_request *, json_t *);
    } routes[] = {
        {"GET", "steering", describe}, {"GET", "offer", offer},       {"POST", "reserve", reserve},
        {"POST", "cancel", cancel},    {"POST", "crowd", send_crowd},
    };
    for (size_t index = 0; index < COUNT_OF(routes); index++) {
        if (strcmp(action, routes[index].action) != 0)
            continue;
        json_t *body = json_loadb(request->body, request->body_size, 0, NULL);
        *response = strcmp(request->method, routes[index].method) == 0
                        ? routes[index].respond(host, request, body)
                        : http_error(405, "use %s", routes[index].method);
        json_decref(body);
        return true;
    }
    return false;
}

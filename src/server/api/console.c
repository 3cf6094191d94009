/* The console's page, and the admin routes for steering. */
#include "base/clock.h"
#include "base/error.h"
#include "server/api/parts.h"
#include "server/api/text.h"

extern const char console_page[], console_script[], console_css[], report_chart_library[];

enum { MOST_CROWD = 5000, LONGEST_CROWD_S = 3600 };

const http_route console_routes[] = {
    ROUTE_FILE("", ACCESS_ANYONE, "index.html", console_page),
    ROUTE_FILE("/", ACCESS_ANYONE, "index.html", console_page),
    ROUTE_FILE("/main.js", ACCESS_ANYONE, "main.js", console_script),
    ROUTE_FILE("/chart.js", ACCESS_ANYONE, "chart.js", report_chart_library),
    ROUTE_FILE("/style.css", ACCESS_ANYONE, "style.css", console_css),
    {0},
};

static http_response describe(const http_call *call)
{
    const throng_host *host = call->context;
    const char *puzzles = game_service_url(host->game, "puzzles");
    json_t *described = steering_describe(host->director->steering->role);
    json_object_set_new(described, "takes_guests", json_boolean(host->game->guests));
    json_object_set_new(described, "has_puzzles", json_boolean(puzzles && *puzzles == '/'));
    return http_json(200, described);
}

static http_response add_online(keeper_job *job)
{
    buffer hashes = {0};
    keeper_list_online(job->keeper, &hashes);
    g_autofree char *text = g_base64_encode(hashes.items, hashes.count);
    free(hashes.items);
    json_object_set_new(job->asked, "online", json_string(text));
    return http_json(200, json_incref(job->asked));
}

static http_response offer(const http_call *call)
{
    const director_host *director = director_of(call);
    world_offer own;
    scheduler_offer(director->steering->role, &own);
    return keeper_thread_ask(director->keeper, call->request,
                             (keeper_job){.work = add_online, .asked = offer_to_json(&own)});
}

static bool read_time(const char *key, const char *text, double *unix_s, throng_error *error)
{
    g_autoptr(GDateTime) moment = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    if (moment)
        *unix_s = (double)g_date_time_to_unix(moment);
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
    if (!text_is_plain(name, MOST_TRAIT_BYTES) || players < 1)
        return error_set(error, THRONG_INVALID,
                         "name must be 1 to %d bytes, and players at least 1", MOST_TRAIT_BYTES);
    return read_time("from", from, &wanted->from_s, error) &&
           read_time("until", until, &wanted->until_s, error) &&
           (wanted->until_s > fmax(wanted->from_s, now_s) ||
            error_set(error, THRONG_INVALID, "until must be after from, and in the future"));
}

static http_response answer_once_saved(steering_host *steered, const http_request *request)
{
    json_t *all = json_pack("{so}", "reservations", steering_describe_reservations(steered->role));
    *ARRAY_PUSH(steered->unsaved) =
        (held_answer){.deferred = http_defer(request), .response = http_json(200, all)};
    return HTTP_DEFERRED;
}

static http_response refuse_reservations(const steering_host *steered)
{
    if (steered->refusal.code)
        return http_error(503, "%s", steered->refusal.message);
    if (!steered->policy.enabled)
        return http_error(400, "reservations need 'steering' in world.yaml");
    return http_error(503,
                      "this director is starting or standing by; try again, or ask the active one");
}

static http_response reserve(const http_call *call)
{
    steering_host *steered = director_of(call)->steering;
    reservation wanted;
    throng_error error;
    if (!steered->has_loaded)
        return refuse_reservations(steered);
    if (!read_reservation(call->body, &wanted, &error) ||
        !steering_reserve(steered->role, &wanted, &error))
        return http_error(400, "%s", error.message);
    return answer_once_saved(steered, call->request);
}

static http_response cancel(const http_call *call)
{
    steering_host *steered = director_of(call)->steering;
    const char *name = json_string_value(json_object_get(call->body, "name"));
    if (!steered->has_loaded)
        return refuse_reservations(steered);
    if (!name)
        return http_error(400, "give the reservation's name");
    steering_cancel(steered->role, name);
    return answer_once_saved(steered, call->request);
}

static http_response send_crowd(const http_call *call)
{
    const throng_host *host = call->context;
    int bots = -1;
    double seconds = 60;
    if (json_unpack(call->body, "{si s?F}", "bots", &bots, "seconds", &seconds) || bots < 0 ||
        bots > MOST_CROWD || seconds <= 0 || seconds > LONGEST_CROWD_S)
        return http_error(400, "give from 0 to %d bots, for up to %d seconds", MOST_CROWD,
                          LONGEST_CROWD_S);
    if (!host->game->guests)
        return http_error(400, "bots are guests, and this world takes none");
    throng_error error;
    if (!steering_host_send_crowd(host->director->steering, bots, seconds, &error))
        return http_error(503, "%s", error.message);
    return http_json(200, json_pack("{si sf}", "bots", bots, "seconds", seconds));
}

const http_route steering_routes[] = {
    {"GET", "/steering", ACCESS_ADMIN, describe}, {"GET", "/offer", ACCESS_ADMIN, offer},
    {"POST", "/reserve", ACCESS_ADMIN, reserve},  {"POST", "/cancel", ACCESS_ADMIN, cancel},
    {"POST", "/crowd", ACCESS_ADMIN, send_crowd}, {0},
};

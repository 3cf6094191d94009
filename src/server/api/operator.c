/* What an operator tells steering: of crowds to come, of those that came, and when to let go. */
#include "base/clock.h"
#include "base/error.h"
#include "base/timestamp.h"
#include "server/api/parts.h"
#include "server/api/text.h"

enum { USUAL_EVENT_S = 3600, LONGEST_SEED_STEP_S = 3600, DAY_S = 86400 };

bool operator_read_author(const json_t *body, const char **author, throng_error *error)
{
    const json_t *given = json_object_get(body, "author");
    *author = given ? json_string_value(given) : "admin";
    return (*author && text_is_plain(*author, MOST_AUTHOR_BYTES) && text_is_legible(*author) &&
            g_ascii_strcasecmp(*author, "steering") != 0) ||
           error_set(error, THRONG_INVALID,
                     "author must be a name of 1 to %d bytes, other than 'steering'",
                     MOST_AUTHOR_BYTES);
}

bool operator_read_hold(const steering_host *steered, const json_t *body, double *hold_s,
                        throng_error *error)
{
    const json_t *given = json_object_get(body, "hold_seconds");
    *hold_s = given ? json_number_value(given) : steered->policy.hold_s;
    return !given || (json_is_number(given) && *hold_s >= 0 && *hold_s <= LONGEST_HOLD_S) ||
           error_set(error, THRONG_INVALID, "hold_seconds must be a number from 0 to %d",
                     LONGEST_HOLD_S);
}

static bool read_time(const char *key, const char *text, double *unix_s, throng_error *error)
{
    return !text || timestamp_read_moment(text, unix_s) ||
           error_set(error, THRONG_INVALID,
                     "%s is '%.60s'; write one like 2027-03-06T18:00:00Z, with its zone", key,
                     text);
}

static bool read_place(const loaded_game *game, json_t *body, reservation *event,
                       throng_error *error)
{
    bool has_place =
        json_object_get(body, "x") || json_object_get(body, "y") || json_object_get(body, "radius");
    event->radius = has_place ? game->view_radius : 0;
    return !has_place ||
           (json_unpack(body, "{sF sF s?F}", "x", &event->x, "y", &event->y, "radius",
                        &event->radius) == 0 &&
            event->radius > 0 && event->radius <= 1e9) ||
           error_set(error, THRONG_INVALID, "a place is x and y, and perhaps a radius above 0");
}

static bool read_reservation(json_t *body, bool is_event, reservation *wanted, throng_error *error)
{
    json_error_t problem;
    const char *name;
    const char *region = "";
    const char *from = NULL;
    const char *until = NULL;
    int players;
    if (json_unpack_ex(body, &problem, 0, is_event ? "{ss si s?s s?s s?s}" : "{ss si s?s s?s ss}",
                       "name", &name, "players", &players, "region", &region, "from", &from,
                       "until", &until))
        return error_set(error, THRONG_INVALID,
                         "%s; give name, players and until, and perhaps from and region",
                         problem.text);
    double now_s = (double)clock_unix_us() / 1e6;
    *wanted = (reservation){.players = players, .from_s = floor(now_s), .is_event = is_event};
    g_strlcpy(wanted->name, name, sizeof wanted->name);
    g_strlcpy(wanted->region, region, sizeof wanted->region);
    if (!text_is_plain(name, MOST_TRAIT_BYTES) || players < 1)
        return error_set(error, THRONG_INVALID,
                         "name must be 1 to %d bytes, and players at least 1", MOST_TRAIT_BYTES);
    if (!read_time("from", from, &wanted->from_s, error))
        return false;
    wanted->until_s = wanted->from_s + USUAL_EVENT_S;
    return read_time("until", until, &wanted->until_s, error) &&
           (wanted->until_s > fmax(wanted->from_s, now_s) ||
            error_set(error, THRONG_INVALID, "until must be after from, and in the future"));
}

/* Takes the answer. */
static http_response answer_once_saved(const http_call *call, json_t *answer)
{
    *ARRAY_PUSH(director_of(call)->steering->unsaved) =
        (held_answer){.deferred = http_defer(call->request), .response = http_json(200, answer)};
    return HTTP_DEFERRED;
}

static json_t *describe_crowds(const steering *role)
{
    return json_pack("{so so}", "reservations", steering_describe_reservations(role, false),
                     "events", steering_describe_reservations(role, true));
}

/* Gives the author, or else the refusal. */
static const char *admit(const http_call *call, http_response *refusal)
{
    const steering_host *steered = director_of(call)->steering;
    const char *author = NULL;
    throng_error error;
    if (!steered->policy.enabled)
        *refusal = http_error(400, "that needs 'steering' in world.yaml");
    else if (!steered->has_loaded && steered->refusal.code)
        *refusal = http_error(503, "%s", steered->refusal.message);
    else if (!steered->has_loaded)
        *refusal = http_error(
            503, "this director is starting or standing by; try again, or ask the active one");
    else if (!operator_read_author(call->body, &author, &error))
        *refusal = http_failure(&error);
    else
        return author;
    return NULL;
}

static http_response add_crowd(const http_call *call, bool is_event)
{
    const throng_host *host = call->context;
    steering *role = host->director->steering->role;
    http_response refusal;
    const char *author = admit(call, &refusal);
    if (!author)
        return refusal;
    reservation wanted = {0};
    throng_error error;
    if (!read_reservation(call->body, is_event, &wanted, &error) ||
        !read_place(host->game, call->body, &wanted, &error) ||
        !steering_reserve(role, &wanted, &error))
        return http_error(400, "%s", error.message);
    steering_record_by(role, author, "", "%s '%s', for %u players",
                       is_event ? "announce" : "reserve", wanted.name, wanted.players);
    return answer_once_saved(call, describe_crowds(role));
}

static http_response reserve(const http_call *call)
{
    return add_crowd(call, false);
}

static http_response announce(const http_call *call)
{
    return add_crowd(call, true);
}

static http_response cancel(const http_call *call)
{
    steering *role = director_of(call)->steering->role;
    const char *name = json_string_value(json_object_get(call->body, "name"));
    http_response refusal;
    const char *author = admit(call, &refusal);
    if (!author)
        return refusal;
    if (!name)
        return http_error(400, "give the name of the reservation or event");
    bool was_there = steering_cancel(role, name);
    if (was_there)
        steering_record_by(role, author, "", "cancel '%s'", name);
    json_t *answer = describe_crowds(role);
    json_object_set_new(answer, "cancelled", json_boolean(was_there));
    return answer_once_saved(call, answer);
}

static http_response release(const http_call *call)
{
    const json_t *given = json_object_get(call->body, "shard");
    json_int_t shard = json_integer_value(given);
    http_response refusal;
    const char *author = admit(call, &refusal);
    if (!author)
        return refusal;
    if (given && (shard < 1 || shard > UINT32_MAX))
        return http_error(400, "'shard' must be an id from /v1/admin/status");
    json_int_t released = steering_release(director_of(call)->steering->role, shard, author);
    return answer_once_saved(call, json_pack("{sI}", "released", released));
}

static bool read_counts(const json_t *counts, crowd_history *past, throng_error *error)
{
    past->count = json_array_size(counts);
    past->players = g_new(double, past->count);
    double observed_s = 0;
    for (uint32_t index = 0; index < past->count; index++) {
        const json_t *count = json_array_get(counts, index);
        past->players[index] = json_is_number(count) ? json_number_value(count) : NAN;
        if (!json_is_null(count) && !(past->players[index] >= 0 && past->players[index] <= 1e9))
            return error_set(error, THRONG_INVALID,
                             "players[%u] must be a count from 0 to 1e9, or null for a gap", index);
        observed_s += json_is_null(count) ? 0 : past->step_s;
    }
    return observed_s >= DAY_S ||
           error_set(error, THRONG_INVALID,
                     "the history holds %.1f hours of counts; give at least a day",
                     observed_s / 3600);
}

/* Free its players even after a failure. */
static bool read_history(json_t *body, crowd_history *past, throng_error *error)
{
    json_error_t problem;
    const char *start;
    const char *region = "";
    json_t *counts;
    if (json_unpack_ex(body, &problem, 0, "{ss sF so s?s}", "start", &start, "step_seconds",
                       &past->step_s, "players", &counts, "region", &region))
        return error_set(error, THRONG_INVALID,
                         "%s; give start, step_seconds and players, and perhaps region",
                         problem.text);
    g_strlcpy(past->region, region, sizeof past->region);
    if (past->step_s < 1 || past->step_s > LONGEST_SEED_STEP_S)
        return error_set(error, THRONG_INVALID,
                         "its samples are %g s apart; give a history with one at least every hour",
                         past->step_s);
    if (!read_time("start", start, &past->start_s, error) || !read_counts(counts, past, error))
        return false;
    double ahead_s = past->start_s + past->count * past->step_s - (double)clock_unix_us() / 1e6;
    return ahead_s < 2 * LONGEST_SEED_STEP_S ||
           error_set(error, THRONG_INVALID,
                     "the history ends %.0f hours from now; times with no zone are taken as UTC",
                     ahead_s / 3600);
}

static http_response seed(const http_call *call)
{
    steering_host *steered = director_of(call)->steering;
    http_response refusal;
    const char *author = admit(call, &refusal);
    if (!author)
        return refusal;
    if (steered->policy.confidence == 0)
        return http_error(400, "this world's 'confidence' is 0, so it makes no forecasts");
    if (forecast_host_is_seeding(steered->forecasts))
        return http_error(503, "it is still learning the last history; try again in a moment");
    crowd_history past = {0};
    throng_error error;
    if (!read_history(call->body, &past, &error) ||
        !steering_check_region(steered->role, past.region, &error)) {
        g_free(past.players);
        return http_failure(&error);
    }
    steering_record_by(steered->role, author, "", "seed the forecast for %s with %.1f days",
                       *past.region ? past.region : "every region",
                       past.count * past.step_s / DAY_S);
    steering_host_save_soon(steered);
    return forecast_host_seed(steered->forecasts, call->request, past);
}

const http_route operator_routes[] = {
    {"POST", "/reserve", ACCESS_ADMIN, reserve,
     .keys = ROUTE_KEYS("name", "players", "region", "from", "until", "author")},
    {"POST", "/announce", ACCESS_ADMIN, announce,
     .keys =
         ROUTE_KEYS("name", "players", "region", "from", "until", "x", "y", "radius", "author")},
    {"POST", "/cancel", ACCESS_ADMIN, cancel},
    {"POST", "/release", ACCESS_ADMIN, release, .keys = ROUTE_KEYS("shard", "author")},
    {"POST", "/seed", ACCESS_ADMIN, seed,
     .keys = ROUTE_KEYS("start", "step_seconds", "players", "region", "author")},
    {0},
};

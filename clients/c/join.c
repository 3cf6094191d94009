/* Getting into a world, and back in. This decides what to ask and when; the game's HTTP library
   does the asking, one request at a time.

       (GET /v1/regions, then GET each ping_url three times)    if latency_ms lacks pings
       POST /v1/join   200 connect   202 ask again   307 ask there   else wait, or give up */
#include "c/state.h"

#include "base/error.h"
#include "base/options.h"
#include "c/json_span.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_URL = 511,
    MAX_NAME = 255,
    MAX_CREDENTIAL = 1023,
    MAX_QUEUE = 63,
    MAX_REQUIREMENTS = 32767,
    MAX_REGIONS = 16383, /* Bytes of the answer that lists them. */
    PINGS_A_REGION = 3,  /* The best counts, since the first also opens the connection. */
    MOST_REDIRECTS = 4,
};
#define QUOTED(bytes) (6 * (bytes) + 3)

static const double first_retry_seconds = 0.25;
static const double last_retry_seconds = 8;
static const double queue_poll_seconds = 1;
static const double patience_seconds = 10;
static const double ping_patience_seconds = 2;

typedef enum join_stage { STAGE_REGIONS, STAGE_PING, STAGE_JOIN, STAGE_ADMITTED } join_stage;

typedef struct region_pings {
    char listed[MAX_REGIONS + 1];
    cursor rest, name; /* Within `listed`. */
    char url[MAX_URL + 1];
    uint32_t tries;
    double best_seconds;
    char measured[MAX_REGIONS + 1]; /* Members of a JSON object, each after a comma. */
} region_pings;

typedef struct client_join {
    join_stage stage;
    bool is_asking;
    double due, retry_seconds;
    uint32_t redirects;
    bool is_matched; /* It stays with this world, whatever others offer. */

    char server[MAX_URL + 1];
    char quoted_name[QUOTED(MAX_NAME)];
    char requirements[MAX_REQUIREMENTS + 1]; /* A JSON object, or empty. */
    region_pings pings;

    int32_t status;
    uint32_t queue_position;
    char queue[MAX_QUEUE + 1];
    char credential[MAX_CREDENTIAL + 1];
    char account[MAX_NAME + 1];
    char contract[512];

    char url[MAX_URL + sizeof "/v1/join?matched=1"];
    char body[QUOTED(MAX_NAME) + QUOTED(MAX_CREDENTIAL) + QUOTED(MAX_QUEUE) + MAX_REQUIREMENTS +
              MAX_REGIONS + 100];
} client_join;

static cursor cursor_of(const char *text)
{
    return cursor_over(text, strlen(text));
}

/* The length of the scheme, host and port; 0 unless it is for HTTP, since an engine's library may
   open files too. */
static int origin_length(const char *url)
{
    size_t scheme = strncmp(url, "http://", 7) == 0 ? 7 : strncmp(url, "https://", 8) == 0 ? 8 : 0;
    size_t host = strcspn(url + scheme, "/?# \t\r\n");
    return scheme && host && scheme + host <= MAX_URL ? (int)(scheme + host) : 0;
}

static void add_member(char *text, size_t capacity, cursor key, cursor value)
{
    size_t length = strlen(text);
    snprintf(text + length, capacity - length, ",%.*s:%.*s", (int)key.left, (const char *)key.at,
             (int)value.left, (const char *)value.at);
}

static void begin_attempt(client_join *join)
{
    cursor needs = cursor_of(join->requirements);
    bool lacks_pings = json_span_get(needs, "latency_ms").left &&
                       !json_span_get(needs, "pings").left && !*join->pings.measured;
    join->stage = lacks_pings ? STAGE_REGIONS : STAGE_JOIN;
}

static bool check_options(const throng_join_options *own, throng_error *error)
{
    if (!origin_length(own->url))
        return error_set(error, THRONG_INVALID, "url is '%s'; write one like http://127.0.0.1:7777",
                         own->url);
    if (strlen(own->name) > MAX_NAME)
        return error_set(error, THRONG_INVALID, "name is over %d bytes", MAX_NAME);
    if (strlen(own->credential) > MAX_CREDENTIAL)
        return error_set(error, THRONG_INVALID, "credential is over %d bytes, so no world's",
                         MAX_CREDENTIAL);
    cursor members = json_span_members(cursor_of(own->requirements));
    for (cursor key, value; json_span_next(&members, &key, &value);)
        continue;
    if (*own->requirements && (members.failed || strlen(own->requirements) > MAX_REQUIREMENTS))
        return error_set(error, THRONG_INVALID,
                         "requirements must be a JSON object of at most %d bytes, such as "
                         "{\"latency_ms\": 80}",
                         MAX_REQUIREMENTS);
    return true;
}

bool throng_client_join(throng_client *client, const throng_join_options *options,
                        throng_error *error)
{
    throng_join_options own;
    if (!options_copy(&own, sizeof own, options, error))
        return false;
    const char **texts[] = {&own.url, &own.name, &own.credential, &own.requirements};
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        *texts[index] = *texts[index] ? *texts[index] : "";
    if (!check_options(&own, error))
        return false;
    if (sodium_init() < 0)
        return error_set(error, THRONG_FAILED, "libsodium would not start");
    client_join *join = memory_try_new(1, sizeof *join);
    if (!join)
        return error_set(error, THRONG_NO_MEMORY, "out of memory");

    snprintf(join->server, sizeof join->server, "%.*s", origin_length(own.url), own.url);
    json_span_quote(own.name, join->quoted_name);
    snprintf(join->credential, sizeof join->credential, "%s", own.credential);
    snprintf(join->requirements, sizeof join->requirements, "%s", own.requirements);
    join->retry_seconds = first_retry_seconds;
    begin_attempt(join);
    throng_client_leave(client);
    throng_client_restart(client);
    free(client->join);
    client->join = join;
    return true;
}

void throng_client_leave(throng_client *client)
{
    client_socket_close(client);
    client_end(client, THRONG_CLIENT_IDLE, "%s", "");
    if (client->join) {
        client->join->is_asking = false;
        client->join->queue_position = 0;
    }
}

/* At random, so that a mirror's players do not all come back at once. */
static void wait_to_retry(throng_client *client)
{
    client_join *join = client->join;
    double share = 0.5 + randombytes_uniform(1000) / 2000.0;
    join->due = client->clock.now + join->retry_seconds * share;
    join->retry_seconds = fmin(join->retry_seconds * 2, last_retry_seconds);
    join->redirects = 0;
    begin_attempt(join);
}

/* Asking -----------------------------------------------------------------------------------------
 */

/* Once it has played, it comes back to this world, and waits for nobody. */
static bool is_lasting(cursor key)
{
    return json_span_is_key(key, "latency_ms") || json_span_is_key(key, "pings") ||
           json_span_is_key(key, "snapshot_rate");
}

static void write_requirements(const client_join *join, char *text, size_t capacity)
{
    cursor members = json_span_members(cursor_of(join->requirements));
    char *first_comma = text + snprintf(text, capacity, ",\"requirements\":{");
    for (cursor key, value; json_span_next(&members, &key, &value);) {
        if (!*join->contract || is_lasting(key))
            add_member(text, capacity, key, value);
    }
    size_t length = strlen(text);
    if (*join->pings.measured)
        snprintf(text + length, capacity - length, ",\"pings\":{%s}}", join->pings.measured + 1);
    else
        snprintf(text + length, capacity - length, "}");
    if (*first_comma == ',')
        *first_comma = ' ';
}

static void add_text(client_join *join, const char *key, const char *text)
{
    char quoted[QUOTED(MAX_CREDENTIAL)];
    json_span_quote(text, quoted);
    if (*text)
        add_member(join->body, sizeof join->body, cursor_of(key), cursor_of(quoted));
}

static void write_join(client_join *join)
{
    snprintf(join->url, sizeof join->url, "%s/v1/join%s", join->server,
             join->is_matched ? "?matched=1" : "");
    snprintf(join->body, sizeof join->body, "{\"name\":%s", join->quoted_name);
    add_text(join, "\"credential\"", join->credential);
    add_text(join, "\"queue\"", join->queue);
    size_t length = strlen(join->body);
    if (*join->requirements)
        write_requirements(join, join->body + length, sizeof join->body - length);
    length = strlen(join->body);
    snprintf(join->body + length, sizeof join->body - length, "}");
}

bool throng_client_next_request(throng_client *client, throng_http_request *request)
{
    client_join *join = client->join;
    if (!join || client->state == THRONG_CLIENT_IDLE || client->state == THRONG_CLIENT_REFUSED)
        return false;
    if (client->state == THRONG_CLIENT_PLAYING)
        join->retry_seconds = first_retry_seconds;
    if (join->stage == STAGE_ADMITTED && client->state == THRONG_CLIENT_LOST)
        wait_to_retry(client);
    if (join->stage == STAGE_ADMITTED || join->is_asking || client->clock.now < join->due)
        return false;

    *request = (throng_http_request){
        .url = join->url, .timeout_seconds = patience_seconds, .id = ++client->last_request};
    if (join->stage == STAGE_REGIONS) {
        snprintf(join->url, sizeof join->url, "%s/v1/regions", join->server);
    } else if (join->stage == STAGE_PING) {
        request->url = join->pings.url;
        request->timeout_seconds = ping_patience_seconds;
    } else {
        write_join(join);
        request->body = join->body;
    }
    join->is_asking = true;
    return true;
}

/* Answers ----------------------------------------------------------------------------------------
 */

/* Whether a join that failed with this status could succeed later. Requirements that were met once
   may go unmet while a region's mirrors are replaced. */
static bool is_passing(const client_join *join, int32_t status)
{
    return status < 300 || status == 408 || status == 429 || status >= 500 ||
           (status == 422 && *join->contract);
}

static void fail(throng_client *client, int32_t status, cursor answer)
{
    client_join *join = client->join;
    int32_t state = is_passing(join, status) ? THRONG_CLIENT_LOST : THRONG_CLIENT_REFUSED;
    char reason[sizeof client->reason];
    json_span_text(json_span_get(answer, "error"), reason, sizeof reason);
    if (*reason)
        client_end(client, state, "%s", reason);
    else if (status >= 300)
        client_end(client, state, "the server answered %d", status);
    else if (status > 0)
        client_end(client, state, "%s does not answer as a Throng world does", join->server);
    else
        client_end(client, state, "cannot reach %s", join->server);
    join->status = status >= 300 ? status : 0;
    join->queue_position = 0;
    wait_to_retry(client);
}

static void ping_next_region(throng_client *client)
{
    client_join *join = client->join;
    region_pings *pings = &join->pings;
    pings->tries = 0;
    pings->best_seconds = ping_patience_seconds;
    for (cursor region; json_span_next(&pings->rest, &pings->name, &region);) {
        if (json_span_text(json_span_get(region, "ping_url"), pings->url, sizeof pings->url) &&
            origin_length(pings->url)) {
            join->stage = STAGE_PING;
            return;
        }
    }
    join->stage = STAGE_JOIN;
    if (*pings->measured)
        return;
    client_end(client, THRONG_CLIENT_LOST, "no region of %s answers", join->server);
    wait_to_retry(client);
}

static void take_regions(throng_client *client, int32_t status, cursor answer)
{
    region_pings *pings = &client->join->pings;
    cursor regions = json_span_get(answer, "regions");
    if (status != 200 || !regions.left || regions.left > MAX_REGIONS) {
        fail(client, status, answer);
        return;
    }
    memcpy(pings->listed, regions.at, regions.left);
    pings->rest = json_span_members(cursor_over(pings->listed, regions.left));
    ping_next_region(client);
}

/* A region that does not answer is left out. */
static void take_ping(throng_client *client, int32_t status, double seconds)
{
    region_pings *pings = &client->join->pings;
    pings->best_seconds = fmin(pings->best_seconds, fmax(seconds, 0));
    if (status > 0 && ++pings->tries < PINGS_A_REGION)
        return;
    char ms[16];
    snprintf(ms, sizeof ms, "%ld", lround(pings->best_seconds * 1000));
    if (status > 0)
        add_member(pings->measured, sizeof pings->measured, pings->name, cursor_of(ms));
    ping_next_region(client);
}

static bool take_admission(throng_client *client, cursor answer)
{
    client_join *join = client->join;
    char token[3072];
    char credential[sizeof join->credential];
    if (!json_span_text(json_span_get(answer, "connect_token"), token, sizeof token) ||
        !json_span_text(json_span_get(answer, "credential"), credential, sizeof credential))
        return false;
    memcpy(join->credential, credential, strlen(credential) + 1);
    json_span_text(json_span_get(answer, "account"), join->account, sizeof join->account);
    cursor contract = json_span_get(answer, "contract");
    if (contract.left && contract.left < sizeof join->contract)
        snprintf(join->contract, sizeof join->contract, "%.*s", (int)contract.left,
                 (const char *)contract.at);
    join->is_matched = *join->requirements;
    join->queue[0] = 0;
    join->stage = STAGE_ADMITTED;
    throng_error error;
    if (!throng_client_connect(client, token, &error))
        client_end(client, THRONG_CLIENT_LOST, "%s", error.message);
    return true;
}

static bool take_place(throng_client *client, cursor answer)
{
    client_join *join = client->join;
    join->queue_position = json_span_count(json_span_get(answer, "position"));
    join->due = client->clock.now + queue_poll_seconds;
    return json_span_text(json_span_get(answer, "queue"), join->queue, sizeof join->queue);
}

static bool take_redirect(client_join *join, cursor answer)
{
    char url[MAX_URL + 1];
    json_span_text(json_span_get(answer, "url"), url, sizeof url);
    if (!origin_length(url) || ++join->redirects > MOST_REDIRECTS)
        return false;
    snprintf(join->server, sizeof join->server, "%.*s", origin_length(url), url);
    join->is_matched = true;
    join->queue[0] = 0;
    return true;
}

static void take_verdict(throng_client *client, int32_t status, cursor answer)
{
    client_join *join = client->join;
    join->status = 0;
    join->queue_position = 0;
    bool is_understood = (status == 200 && take_admission(client, answer)) ||
                         (status == 202 && take_place(client, answer)) ||
                         (status == 307 && take_redirect(join, answer));
    if (!is_understood)
        fail(client, status, answer);
}

void throng_client_answer(throng_client *client, uint32_t request, int32_t status,
                          const uint8_t *body, size_t size, double seconds)
{
    client_join *join = client->join;
    if (!join || !join->is_asking || request != client->last_request)
        return;
    join->is_asking = false;
    if (join->stage == STAGE_REGIONS)
        take_regions(client, status, cursor_over(body, size));
    else if (join->stage == STAGE_PING)
        take_ping(client, status, seconds);
    else
        take_verdict(client, status, cursor_over(body, size));
}

const char *throng_client_credential(const throng_client *client)
{
    return client->join ? client->join->credential : "";
}

const char *throng_client_account(const throng_client *client)
{
    return client->join ? client->join->account : "";
}

const char *throng_client_contract(const throng_client *client)
{
    return client->join ? client->join->contract : "";
}

int32_t throng_client_join_status(const throng_client *client)
{
    return client->join ? client->join->status : 0;
}

uint32_t throng_client_queue_position(const throng_client *client)
{
    return client->join ? client->join->queue_position : 0;
}

/* POST /v1/join. Every rule for who may join, and where, is in this file. `join_respond` takes the
   steps in order:

     1. The world has started, and this address is within its rate.
     2. Who it is: an account that a backend vouches for, a credential's, or a new guest.
     3. The name.
     4. A mirror: by the scheduler on a director that steers, and otherwise any with room.
     5. A connect token for that mirror, and the credential.
     6. The account is not banned.

   The player brings the token to the mirror (connections.c), which passes the ticket in it to the
   account's desk (cluster/shard/accounts.c). That finds the account's avatar, or makes one. */
#include "platform/net/credential.h"
#include "server/api/parts.h"
#include "server/api/text.h"
#include "server/connect_token.h"
#include "server/mirror_host.h"

#include <sodium.h>

/* Each step fills in more of it, and returns false once it has set `refusal`. */
typedef struct joining {
    throng_host *host;
    const http_call *call;
    http_response refusal;
    join_ticket ticket;
    bool is_vouched; /* A backend chose the account and the name, so the player can change neither.
                      */
    const layout_mirror *mirror;
    json_t *contract; /* NULL if the join had no requirements. */
} joining;

static bool refuse(joining *join, http_response refusal)
{
    join->refusal = refusal;
    return false;
}

/* NULL if it is absent. */
static const char *given(const joining *join, const char *key)
{
    return json_string_value(json_object_get(join->call->body, key));
}

/* 1. The request ------------------------------------------------------------------------------- */

static bool check_request(joining *join)
{
    throng_host *host = join->host;
    const http_call *call = join->call;
    if (!host_layout(host))
        return refuse(join, http_error(503, STILL_STARTING));
    double rate = host->game->joins_per_second;
    if (!call->is_admin && !rate_admit_address(&host->joins, &call->request->peer, rate))
        return refuse(
            join, http_error(429, "over %g joins a second from this address; try again in a moment",
                             rate));
    if (!call->request->body_size)
        return refuse(join, http_error(400, "send JSON such as {\"name\": \"Ada\"}"));
    for (const char *const *key = ROUTE_KEYS("name", "credential", "account"); *key; key++) {
        const json_t *value = json_object_get(call->body, *key);
        if (value && !json_is_null(value) && !json_is_string(value))
            return refuse(join, http_error(400, "%s must be a string", *key));
    }
    return true;
}

/* 2. Who it is --------------------------------------------------------------------------------- */

static char *write_credential(const joining *join)
{
    const uint8_t *key = join->host->options.keys.signing;
    const join_ticket *ticket = &join->ticket;
    if (!join->is_vouched)
        return credential_sign(CREDENTIAL_ACCOUNT, key, ticket->account);
    g_autofree char *name = g_base64_encode((const uint8_t *)ticket->name, strlen(ticket->name));
    g_autofree char *claim = g_strconcat(name, ".", ticket->account, NULL);
    return credential_sign(CREDENTIAL_VOUCHED, key, claim);
}

static bool read_credential(joining *join, const char *credential)
{
    const uint8_t *key = join->host->options.keys.signing;
    join_ticket *ticket = &join->ticket;
    const char *account = credential_verify(CREDENTIAL_ACCOUNT, key, credential);
    const char *claim = credential_verify(CREDENTIAL_VOUCHED, key, credential);
    if (claim) {
        size_t name_length = strcspn(claim, ".");
        join->is_vouched =
            claim[name_length] &&
            !sodium_base642bin((uint8_t *)ticket->name, MAX_NAME_BYTES, claim, name_length, NULL,
                               NULL, NULL, sodium_base64_VARIANT_ORIGINAL);
        account = join->is_vouched ? claim + name_length + 1 : NULL;
    }
    if (!account)
        return refuse(join,
                      http_error(401, "this credential is not from this world; join without it"));
    g_strlcpy(ticket->account, account, sizeof ticket->account);
    return true;
}

static bool take_account(joining *join, const char *account)
{
    if (!join->call->is_admin)
        return refuse(
            join,
            http_error(401,
                       "naming an account takes the admin key; a player sends their credential"));
    if (!text_is_plain(account, MAX_ACCOUNT_BYTES))
        return refuse(join,
                      http_error(400, "account must be 1 to %d bytes, with no control characters",
                                 MAX_ACCOUNT_BYTES));
    g_strlcpy(join->ticket.account, account, sizeof join->ticket.account);
    join->is_vouched = true;
    return true;
}

static bool make_guest(joining *join)
{
    /* A standby, or a mirror with files of its own, takes none unless the active director does. */
    if (!join->host->game->guests)
        return refuse(join,
                      http_error(401, "this world takes no guests; see 'guests' in world.yaml"));
    uint8_t random[16];
    char digits[2 * sizeof random + 1];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(digits, sizeof digits, random, sizeof random);
    g_snprintf(join->ticket.account, sizeof join->ticket.account, "guest-%s", digits);
    join->ticket.is_new = true;
    return true;
}

static bool identify(joining *join)
{
    if (given(join, "account"))
        return take_account(join, given(join, "account"));
    if (given(join, "credential"))
        return read_credential(join, given(join, "credential"));
    return make_guest(join);
}

/* 3. The name ---------------------------------------------------------------------------------- */

static bool take_name(joining *join)
{
    if (*join->ticket.name) /* From the credential. */
        return true;
    const char *name = given(join, "name");
    if (!name || !text_is_plain(name, MAX_NAME_BYTES))
        return refuse(join,
                      http_error(400, "name must be 1 to %d bytes, with no control characters",
                                 MAX_NAME_BYTES));
    if (!text_is_legible(name))
        return refuse(join, http_error(400, "name must have a character that shows, and none that "
                                            "breaks a line or overrides the direction of text"));
    g_strlcpy(join->ticket.name, name, sizeof join->ticket.name);
    return true;
}

/* 4. A mirror ---------------------------------------------------------------------------------- */

static const layout_mirror *pick_any_mirror(const throng_host *host)
{
    if (host->director)
        return director_pick_mirror(host->director->role);
    /* A mirror takes the player itself, unless it is draining and another is not. */
    const layout *plan = host_layout(host);
    const layout_mirror *picked =
        layout_find_mirror(plan, mirror_get_status(host->mirror->role)->id);
    for (uint32_t index = 0; picked && picked->draining && index < plan->mirrors.count; index++) {
        if (layout_mirror_is_open(&plan->mirrors.items[index]))
            picked = &plan->mirrors.items[index];
    }
    return picked;
}

static http_response ask_to_wait(const join_requirements *needs, const join_verdict *verdict)
{
    if (!verdict->place || (!needs->is_stated && !needs->place))
        return http_error(503, "%s", verdict->reason);
    g_autofree char *place = g_strdup_printf("%" G_GINT64_MODIFIER "x", verdict->place);
    return http_json(202, json_pack("{ss sI ss ss}", "queue", place, "position",
                                    (json_int_t)verdict->position, "waiting_for",
                                    verdict->requirement, "reason", verdict->reason));
}

/* `matched` keeps that world from sending the player on again. */
static http_response send_elsewhere(const char *url)
{
    g_autofree char *whole = g_build_path("/", url, "v1/join?matched=1", NULL);
    http_response response = http_json(307, json_pack("{ss}", "url", whole));
    g_strlcpy(response.location, whole, sizeof response.location);
    return response;
}

/* A client that states no requirements is told nothing of the queue, so its name stands for it. */
static uint64_t fresh_place(const joining *join, const join_requirements *needs)
{
    uint64_t place = g_str_hash(join->ticket.name);
    if (needs->is_stated)
        randombytes_buf(&place, sizeof place);
    return place << 1 | 1;
}

static bool ask_scheduler(joining *join, const steering_host *steered,
                          const join_requirements *needs)
{
    uint32_t offers = http_query(join->call->request, "matched") ? 0 : steered->offers.count;
    join_verdict verdict = scheduler_match(steered->role, needs, steered->offers.items, offers,
                                           fresh_place(join, needs));
    if (verdict.kind == JOIN_UNMET)
        return refuse(join, http_json(422, json_pack("{ss ss}", "error", verdict.reason, "unmet",
                                                     verdict.requirement)));
    if (verdict.kind == JOIN_ELSEWHERE)
        return refuse(join, send_elsewhere(verdict.url));
    join->mirror = layout_find_mirror(host_layout(join->host), verdict.mirror);
    if (!join->mirror)
        return refuse(join, ask_to_wait(needs, &verdict));
    join->ticket.contract = verdict.contract;
    if (needs->is_stated)
        join->contract = json_pack(
            "{ss sf so sf sI}", "region", verdict.region, "log_ms", verdict.log_ms, "latency_ms",
            needs->latency_ms ? json_real(needs->latency_ms) : json_null(), "snapshot_rate",
            needs->snapshot_rate, "bandwidth", (json_int_t)join->host->game->bandwidth);
    return true;
}

static bool find_mirror(joining *join)
{
    const director_host *director = join->host->director;
    join_requirements needs;
    throng_error error;
    if (!requirements_read(join->call->body, &needs, &error))
        return refuse(join, http_error(400, "%s", error.message));
    if (needs.is_stated && !director)
        return refuse(
            join,
            http_error(400, "this is a mirror; a join with requirements goes to the director"));
    if (director && (needs.is_stated || director->steering->policy.enabled))
        return ask_scheduler(join, director->steering, &needs);
    join->mirror = pick_any_mirror(join->host);
    return join->mirror ||
           refuse(join, http_error(503, "no mirror has room yet; try again in a moment"));
}

/* 5. The token --------------------------------------------------------------------------------- */

static http_response grant(const joining *join)
{
    const http_request *request = join->call->request;
    layout_mirror to = *join->mirror;
    to.udp = connect_address(to.udp, request->host, request->local);
    buffer token = {0};
    g_autofree char *url =
        connect_token_write(join->host, join->ticket, &to, request->host, &token);
    g_autofree char *base64 = g_base64_encode(token.items, token.count);
    g_autofree char *credential = write_credential(join);
    free(token.items);
    return http_json(200, json_pack("{ss ss ss ss ss ss so*}", "connect_token", base64,
                                    "websocket_url", url, "udp", address_format(&to.udp).text,
                                    "credential", credential, "account", join->ticket.account,
                                    "world", join->host->game->name, "contract", join->contract));
}

/* 6. Bans -------------------------------------------------------------------------------------- */

/* Only a courtesy, which a mirror has no keeper for: a token does a banned player no good. */
static http_response check_ban(keeper_job *job)
{
    account_ban ban;
    keeper_read_account(job->keeper, job->argument, &ban, NULL, NULL);
    if (!ban.until_us)
        return HTTP_DEFERRED;
    g_autofree char *refusal = keeper_describe_ban(&ban);
    return http_error(403, "%s", refusal);
}

http_response join_respond(const http_call *call)
{
    joining join = {.host = call->context, .call = call};
    if (!check_request(&join) || !identify(&join) || !take_name(&join) || !find_mirror(&join))
        return join.refusal;
    http_response granted = grant(&join);
    if (join.ticket.is_new || !join.host->director)
        return granted;
    keeper_job job = {
        .work = check_ban, .argument = g_strdup(join.ticket.account), .fallback = granted};
    return keeper_thread_ask(join.host->director->keeper, call->request, job);
}

/* GET /v1/regions: where a player measures the pings for a join's requirements. */
http_response join_list_regions(const http_call *call)
{
    const throng_host *host = call->context;
    const layout *plan = host_layout(host);
    json_t *regions = json_object();
    for (uint32_t index = 0; plan && index < plan->mirrors.count; index++) {
        const layout_mirror *mirror = &plan->mirrors.items[index];
        if (!layout_mirror_is_open(mirror) || json_object_get(regions, mirror->region))
            continue;
        g_autofree char *url = connect_url(host, mirror, call->request->host, "http", "/v1/ping");
        json_object_set_new(regions, mirror->region, json_pack("{ss}", "ping_url", url));
    }
    return http_json(200, json_pack("{so}", "regions", regions));
}

/* POST /v1/join. `join_respond` takes the steps in order:

     1. Who it is: see identity.c.
     2. The name.
     3. The character.
     4. A mirror: by the scheduler on a director that steers, and otherwise any with room.
     5. On a director, what the store says: bans, revocations, links and characters.
     6. A connect token for that mirror, and the credential.

   The player brings the token to the mirror (connections.c), which passes the ticket in it to the
   account's desk (cluster/shard/accounts.c). That finds the avatar, or makes one. A mirror's own
   joins skip step 5, so the desk has the store asked too (cluster/accounts/accounts.c). */
#include "base/error.h"
#include "cluster/accounts/characters.h"
#include "server/api/identity.h"
#include "server/api/parts.h"
#include "server/connect_token.h"
#include "server/mirror_host.h"

#include <sodium.h>

/* Each step fills in more of it, and returns false once it has set `refusal`. */
typedef struct joining {
    throng_host *host;
    const http_call *call;
    http_response refusal;
    identity who;
    const layout_mirror *mirror;
    json_t *contract; /* NULL if the join had no requirements. */
} joining;

static bool refuse(joining *join, http_response refusal)
{
    join->refusal = refusal;
    return false;
}

/* 2. The name ---------------------------------------------------------------------------------- */

/* Where characters have names of their own, only a new one needs it. */
static bool take_name(joining *join)
{
    const json_t *name = json_object_get(join->call->body, "name");
    if (join->who.ticket.is_vouched ||
        (join->host->game->accounts.characters && !json_is_string(name)))
        return true;
    throng_error error;
    return identity_read_name(name, join->who.ticket.name, &error) ||
           refuse(join, http_failure(&error));
}

/* 3. The character ----------------------------------------------------------------------------- */

static bool needs_store(const joining *join)
{
    return identity_needs_store(&join->who) ||
           (join->host->game->accounts.characters && !join->who.ticket.character);
}

static bool check_server(joining *join)
{
    return join->host->director || !needs_store(join) ||
           refuse(join, http_error(400, "this is a mirror; join at the director, whose answer has "
                                        "a credential that works here too"));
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
    uint64_t place = g_str_hash(join->who.ticket.name);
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
    join->who.ticket.contract = verdict.contract;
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

/* 5 and 6. The store, and the token ------------------------------------------------------------ */

typedef struct join_state {
    identity who;
    token_draft draft;
    bool may_write;
} join_state;

/* `place` is what the answer says of the mirror. */
static http_response grant(const join_state *state, json_t *place)
{
    const join_ticket *ticket = &state->who.ticket;
    buffer token = {0};
    connect_token_seal(&state->draft, *ticket, &token);
    g_autofree char *base64 = g_base64_encode(token.items, token.count);
    g_autofree char *credential = identity_write_credential(&state->who, ticket->character);
    free(token.items);
    json_t *answer =
        json_pack("{ss ss ss sI}", "connect_token", base64, "credential", credential, "account",
                  ticket->account, "character", (json_int_t)MAX(ticket->character, 1));
    json_object_update_new(answer, json_deep_copy(place));
    return http_json(200, answer);
}

/* An account with no character gets one, with the join's name. */
static bool choose_character(const account_book *book, identity *who, throng_error *error)
{
    join_ticket *ticket = &who->ticket;
    if (!who->has_chosen)
        ticket->character =
            characters_choose(book, ticket->account, ticket->character, ticket->name);
    if (ticket->character)
        return characters_name_if_nameless(book, ticket, error);
    if (!*ticket->name)
        return error_set(error, THRONG_INVALID,
                         "this account has no character; give a name for one");
    accounts_enrol(book, ticket->account, ticket->is_vouched);
    ticket->character = characters_create(book, ticket->account, ticket->name, error);
    return ticket->character;
}

static http_response admit(const account_book *book, identity *who)
{
    throng_error error;
    http_response refusal = identity_settle(book, who);
    if (refusal.body)
        return refusal;
    if (book->game->accounts.characters && !choose_character(book, who, &error))
        return http_error(*who->ticket.name ? 409 : 400, "%s", error.message);
    return who->ticket.character ? identity_admit(book, &who->ticket) : (http_response){0};
}

static http_response ask_store(keeper_job *job)
{
    join_state *state = job->state;
    const account_book book =
        keeper_begin(job->keeper, state->may_write ? STORE_WRITE : STORE_READ);
    http_response refusal = identity_commit(job->keeper, &state->who, admit(&book, &state->who));
    if (!refusal.body)
        return grant(state, job->asked);
    if (!job->fallback.body || !store_has_failed(book.kept))
        return refusal;
    g_bytes_unref(refusal.body);
    return HTTP_DEFERRED;
}

http_response join_respond(const http_call *call)
{
    joining join = {.host = call->context, .call = call};
    const throng_host *host = join.host;
    if (!identity_read(call, &join.who, &join.refusal) || !take_name(&join) ||
        !check_server(&join) || !find_mirror(&join))
        return join.refusal;
    const http_request *request = call->request;
    layout_mirror to = *join.mirror;
    to.udp = connect_address(to.udp, request->host, request->local);
    g_autofree char *url = connect_url(host, &to, request->host, "ws", "/v1/play");
    json_auto_t *place =
        json_pack("{ss ss ss so*}", "websocket_url", url, "udp", address_format(&to.udp).text,
                  "world", host->game->name, "contract", join.contract);
    const join_state state = {.who = join.who,
                              .draft = connect_token_draft(host, 0, &to, request->host),
                              .may_write = needs_store(&join) || join.who.is_vouching ||
                                           host->game->accounts.characters};
    /* This is also the answer if the store gives none. */
    http_response granted = needs_store(&join) ? (http_response){0} : grant(&state, place);
    if (granted.body && (join.who.ticket.is_new || !host->director))
        return granted;
    keeper_job job = {.work = ask_store,
                      .asked = g_steal_pointer(&place),
                      .state = g_memdup2(&state, sizeof state),
                      .fallback = granted};
    return keeper_thread_ask(host->director->keeper, request, job);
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

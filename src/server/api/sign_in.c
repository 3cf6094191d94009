/* What a player does before joining: signing in, linking, and managing characters. */
#include "cluster/accounts/characters.h"
#include "server/api/identity.h"
#include "server/api/parts.h"

/* Runs once the account is let in, within the transaction. Gives a refusal, or no body. */
typedef struct player_request player_request;
typedef http_response player_action(const account_book *book, player_request *request);

struct player_request {
    player_action *act;
    identity who;
    char name[MAX_NAME_BYTES + 1];       /* Of a new character. */
    char subject[MAX_ACCOUNT_BYTES + 1]; /* To link. */
    bool may_end_visit;
};

static const http_response no_refusal = {0};

static json_t *describe(const account_book *book, const identity *who)
{
    const join_ticket *ticket = &who->ticket;
    json_t *characters = characters_list(book, ticket->account);
    uint32_t most = book->game->accounts.characters;
    for (size_t index = 0; index < json_array_size(characters); index++) {
        json_t *each = json_array_get(characters, index);
        uint32_t number = json_integer_value(json_object_get(each, "character"));
        g_autofree char *own = identity_write_credential(who, most ? number : 0);
        json_object_set_new(each, "credential", json_string(own));
    }
    g_autofree char *credential = identity_write_credential(who, ticket->character);
    return json_pack("{ss ss so* so sI}", "account", ticket->account, "credential", credential,
                     "character", ticket->character ? json_integer(ticket->character) : NULL,
                     "characters", characters, "most_characters", (json_int_t)MAX(most, 1));
}

static http_response ask_store(keeper_job *job)
{
    player_request *request = job->state;
    const account_book book = keeper_begin(job->keeper, STORE_WRITE);
    http_response refusal = identity_settle(&book, &request->who);
    refusal = refusal.body ? refusal : request->act(&book, request);
    json_auto_t *answer = describe(&book, &request->who);
    refusal = identity_commit(job->keeper, &request->who, refusal);
    if (!refusal.body && request->may_end_visit)
        keeper_check_again(job->keeper, request->who.ticket.account);
    return refusal.body ? refusal : http_json(200, json_incref(answer));
}

static http_response submit(const http_call *call, const player_request *request)
{
    if (!director_of(call))
        return http_error(400, "this is a mirror; ask the director");
    return keeper_thread_ask(
        director_of(call)->keeper, call->request,
        (keeper_job){.work = ask_store, .state = g_memdup2(request, sizeof *request)});
}

/* For what a new guest has nothing to do with. */
static http_response submit_if_known(const http_call *call, const player_request *request)
{
    return request->who.ticket.is_new ? http_error(401, "give the player's 'credential'")
                                      : submit(call, request);
}

/* Signing in ----------------------------------------------------------------------------------- */

static http_response check_character(const account_book *book, player_request *request)
{
    join_ticket *ticket = &request->who.ticket;
    if (request->who.has_chosen)
        return identity_admit(book, ticket);
    if (characters_choose(book, ticket->account, ticket->character, "") != ticket->character)
        ticket->character = 0;
    return no_refusal;
}

static http_response sign_in(const http_call *call)
{
    player_request request = {.act = check_character};
    http_response refusal;
    return identity_read(call, &request.who, &refusal) ? submit(call, &request) : refusal;
}

static http_response link_subject(const account_book *book, player_request *request)
{
    const char *obstacle = accounts_link(book, request->who.ticket.account, request->subject);
    return obstacle ? http_error(409, "%s", obstacle) : no_refusal;
}

static http_response link_guest(const http_call *call)
{
    player_request request = {.act = link_subject};
    identity signed_in = {0};
    http_response refusal;
    if (!identity_read_without_token(call, &request.who, &refusal) ||
        !identity_read_token(call, &signed_in, &refusal))
        return refusal;
    g_strlcpy(request.subject, signed_in.ticket.account, sizeof request.subject);
    return submit_if_known(call, &request);
}

/* Characters ----------------------------------------------------------------------------------- */

static http_response refuse_without_characters(void)
{
    return http_error(400, "an account of this world has just the character that its first join "
                           "makes; see 'characters' under 'accounts' in world.yaml");
}

static http_response add_character(const account_book *book, player_request *request)
{
    join_ticket *ticket = &request->who.ticket;
    throng_error error;
    accounts_enrol(book, ticket->account, ticket->is_vouched);
    ticket->character = characters_create(book, ticket->account, request->name, &error);
    return ticket->character ? no_refusal : http_error(409, "%s", error.message);
}

static http_response create_character(const http_call *call)
{
    const throng_host *host = call->context;
    player_request request = {.act = add_character};
    http_response refusal;
    throng_error error;
    if (!identity_read(call, &request.who, &refusal))
        return refusal;
    if (!host->game->accounts.characters)
        return refuse_without_characters();
    return identity_read_name(json_object_get(call->body, "name"), request.name, &error)
               ? submit(call, &request)
               : http_failure(&error);
}

static http_response remove_character(const account_book *book, player_request *request)
{
    join_ticket *ticket = &request->who.ticket;
    if (!characters_delete(book, ticket->account, ticket->character))
        return http_error(404, "this account has no such character");
    ticket->character = 0;
    return no_refusal;
}

static http_response delete_character(const http_call *call)
{
    const throng_host *host = call->context;
    player_request request = {.act = remove_character, .may_end_visit = true};
    http_response refusal;
    if (!identity_read(call, &request.who, &refusal))
        return refusal;
    if (!host->game->accounts.characters)
        return refuse_without_characters();
    return request.who.has_chosen ? submit_if_known(call, &request)
                                  : http_error(400, "give the number of the 'character' to delete");
}

#define CALLER "credential", "id_token", "account"

const http_route sign_in_routes[] = {
    {"POST", "/sign-in", ACCESS_ANYONE, sign_in, .cross_origin = true,
     .keys = ROUTE_KEYS(CALLER, "name", "character", "roles", "entitlements")},
    {"POST", "/link", ACCESS_ANYONE, link_guest, .cross_origin = true, .keys = ROUTE_KEYS(CALLER)},
    {"POST", "/characters/create", ACCESS_ANYONE, create_character, .cross_origin = true,
     .keys = ROUTE_KEYS(CALLER, "name")},
    {"POST", "/characters/delete", ACCESS_ANYONE, delete_character, .cross_origin = true,
     .keys = ROUTE_KEYS(CALLER, "character")},
    {0},
};

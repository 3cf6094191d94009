#include "cluster/log/redis_servers.h"

#include "base/error.h"

#include <openssl/ssl.h>

enum {
    COMPLAINT_INTERVAL_MS = 10000,
    DOUBTED_MAP_TURNS = 100 / REDIS_TURN_MS,
    TRUSTED_MAP_TURNS = 5000 / REDIS_TURN_MS,
    SUSPECT_TURNS = 500 / REDIS_TURN_MS, /* Of silence from a master. */
    WANTED_TURNS = 10000 / REDIS_TURN_MS,
};

static redis_server *find_server(redis_servers *servers, const char *host, int port)
{
    for (guint index = 0; index < servers->list->len; index++) {
        redis_server *server = servers->list->pdata[index];
        if (server->member.port == port && strcmp(server->member.host, host) == 0)
            return server;
    }
    redis_server *server = g_new(redis_server, 1);
    *server = (redis_server){.member.port = port,
                             .all = servers,
                             .commands = {&servers->dialer, &server->member},
                             .subscriptions = {&servers->dialer, &server->member,
                                               servers->on_notice, servers->listener}};
    g_strlcpy(server->member.host, host, sizeof server->member.host);
    g_ptr_array_add(servers->list, server);
    return server;
}

/* A member that names no host means its own. */
static redis_server *find_named(const redis_server *teller, const char *host, int port)
{
    return find_server(teller->all, host && *host ? host : teller->member.host, port);
}

static void on_trouble(void *troubled, const redis_member *member, const char *cause)
{
    redis_servers *servers = troubled;
    error_set(&servers->trouble, THRONG_FAILED, "cannot use Redis at %s:%d: %s", member->host,
              member->port, cause);
    uint64_t now_ms = uv_now(servers->dialer.loop);
    /* By its start, since the rest may name a line of the script. */
    bool is_new = strncmp(cause, servers->last_cause, sizeof servers->last_cause - 1) != 0;
    uint64_t wait_ms = is_new ? COMPLAINT_INTERVAL_MS / 10 : COMPLAINT_INTERVAL_MS;
    if (!servers->is_quiet && now_ms >= servers->complained_ms + wait_ms) {
        g_printerr("throng: %s\n", servers->trouble.message);
        servers->complained_ms = now_ms;
        g_strlcpy(servers->last_cause, cause, sizeof servers->last_cause);
    }
}

static void connect_to(redis_server *server)
{
    if (server->all->dialer.address.is_secure && !server->all->dialer.tls)
        return;
    redis_connection_open(&server->commands);
    if (server->is_master)
        redis_connection_open(&server->subscriptions);
}

/* The map of slots ----------------------------------------------------------------------------- */

static void forget_map(redis_servers *servers)
{
    memset((void *)servers->owners, 0, sizeof servers->owners);
    for (guint index = 0; index < servers->list->len; index++) {
        redis_server *server = servers->list->pdata[index];
        server->is_listed = false;
        server->is_master = false;
    }
}

static void give_slots(redis_server *server, long long first, long long last)
{
    for (long long slot = MAX(first, 0); slot <= last && slot < REDIS_SLOTS; slot++)
        server->all->owners[slot] = server;
    server->is_master = true;
    server->all->has_map = true;
    connect_to(server);
}

/* A range is [first slot, last slot, master, replica...], and a member is [host, port, ...]. */
static void read_range(const redis_server *teller, const redisReply *range)
{
    for (size_t index = 2; index < range->elements && range->element[index]->elements >= 2;
         index++) {
        redisReply *const *member = range->element[index]->element;
        redis_server *server = find_named(teller, member[0]->str, (int)member[1]->integer);
        server->is_listed = true;
        if (index == 2)
            give_slots(server, range->element[0]->integer, range->element[1]->integer);
    }
}

static void on_map(void *asked, const redisReply *reply)
{
    redis_server *teller = asked;
    redis_servers *servers = teller->all;
    if (!reply || !reply->elements) {
        servers->doubts_map = true;
        if (reply)
            on_trouble(servers, &teller->member,
                       redis_is_answer(reply) ? "its cluster has no slots yet" : reply->str);
        return;
    }
    forget_map(servers);
    for (size_t index = 0; index < reply->elements; index++)
        read_range(teller, reply->element[index]);
    servers->on_change(servers->user);
}

static bool is_answering(const redis_server *server)
{
    return server->commands.is_ready && server->commands.silent_turns < SUSPECT_TURNS;
}

/* Members are asked in turn, since any one of them may be behind. */
static void ask_for_map(redis_servers *servers)
{
    for (guint tried = 0; tried < servers->list->len; tried++) {
        redis_server *server = servers->list->pdata[servers->questions++ % servers->list->len];
        if (is_answering(server)) {
            redis_send(&server->commands, (const char *[]){"CLUSTER", "SLOTS", NULL}, on_map,
                       server);
            servers->doubts_map = false;
            servers->map_age_turns = 0;
            return;
        }
    }
}

static void on_ready(void *connected, redis_connection *connection)
{
    redis_servers *servers = connected;
    redis_server *server = (redis_server *)connection->member;
    servers->is_cluster = connection->is_cluster;
    if (!servers->is_cluster && !server->is_master) {
        forget_map(servers);
        give_slots(server, 0, REDIS_SLOTS - 1);
    } else if (!servers->has_map) {
        ask_for_map(servers);
    }
    servers->on_change(servers->user);
}

/* A redirection reads "MOVED SLOT HOST:PORT", or the same with ASK. */
static redis_server *follow_redirection(redis_server *teller, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 3);
    char *colon = g_strv_length(words) == 3 ? strrchr(words[2], ':') : NULL;
    if (!colon)
        return NULL;
    *colon = 0;
    redis_server *named = find_named(teller, words[2], (int)g_ascii_strtoll(colon + 1, NULL, 10));
    named->wanted_turns = WANTED_TURNS;
    connect_to(named);
    long long slot = g_ascii_strtoll(words[1], NULL, 10);
    if (strcmp(words[0], "MOVED") == 0) {
        give_slots(named, slot, slot);
        teller->all->doubts_map = true;
    }
    return named;
}

redis_server *redis_server_heed(redis_server *server, const redisReply *error)
{
    if (redis_is_error(error, "MOVED ") || redis_is_error(error, "ASK "))
        return follow_redirection(server, error->str);
    server->all->doubts_map = true;
    /* After a failover, its name may stand for another server. */
    server->commands.is_spoiled |= redis_is_error(error, "READONLY");
    if (!redis_is_error(error, "LOADING") && !redis_is_error(error, "TRYAGAIN"))
        on_trouble(server->all, &server->member, error->str);
    return NULL;
}

/* Keeping connected ---------------------------------------------------------------------------- */

/* If a file cannot be used, it is tried again every turn. */
static void load_tls(redis_servers *servers)
{
    redis_address *address = &servers->dialer.address;
    if (!address->is_secure || servers->dialer.tls)
        return;
    const tls_files own = {*address->cert ? address->cert : NULL, address->key};
    throng_error error;
    servers->dialer.tls = tls_open_client(*address->ca ? address->ca : NULL, &own, &error);
    if (!servers->dialer.tls)
        on_trouble(servers, servers->list->pdata[0], error.message);
}

/* While no master answers, any member that we know of may tell who has taken over. */
static void keep_connected(redis_server *server, bool has_master)
{
    if (!server->is_master)
        redis_connection_close(&server->subscriptions);
    if (server->is_master || server->wanted_turns ||
        (!has_master && (server->is_seed || server->is_listed)))
        connect_to(server);
    else
        redis_connection_close(&server->commands);
    server->wanted_turns -= server->wanted_turns > 0;
}

void redis_servers_tend(redis_servers *servers)
{
    load_tls(servers);
    bool has_master = false;
    for (guint index = 0; index < servers->list->len; index++) {
        redis_server *server = servers->list->pdata[index];
        redis_connection_tend(&server->commands);
        redis_connection_tend(&server->subscriptions);
        has_master |= server->is_master && is_answering(server);
        servers->doubts_map |= server->is_master && !is_answering(server);
    }
    for (guint index = 0; index < servers->list->len; index++)
        keep_connected(servers->list->pdata[index], has_master);
    servers->map_age_turns++;
    if (servers->is_cluster &&
        servers->map_age_turns >= (servers->doubts_map ? DOUBTED_MAP_TURNS : TRUSTED_MAP_TURNS))
        ask_for_map(servers);
}

bool redis_servers_are_idle(const redis_servers *servers)
{
    for (guint index = 0; index < servers->list->len; index++) {
        const redis_server *server = servers->list->pdata[index];
        if (server->is_master && (!server->commands.is_ready || !server->subscriptions.is_ready ||
                                  server->commands.awaited.length))
            return false;
    }
    return servers->has_map;
}

void redis_servers_open(redis_servers *servers, uv_loop_t *loop, const redis_address *address)
{
    servers->dialer = (redis_dialer){loop, *address, NULL, servers, on_ready, on_trouble};
    servers->list = g_ptr_array_new_with_free_func(g_free);
    find_server(servers, address->host, address->port)->is_seed = true;
    for (int index = 0; index < address->member_count; index++) {
        const redis_member *member = &address->members[index];
        find_server(servers, member->host, member->port)->is_seed = true;
    }
    servers->is_quiet = true; /* Its owner has yet to choose. */
    redis_servers_tend(servers);
    servers->is_quiet = false;
}

void redis_servers_close(redis_servers *servers)
{
    forget_map(servers);
    for (guint index = 0; index < servers->list->len; index++) {
        redis_server *server = servers->list->pdata[index];
        redis_connection_close(&server->commands);
        redis_connection_close(&server->subscriptions);
    }
    g_ptr_array_unref(servers->list);
    SSL_CTX_free(servers->dialer.tls);
}

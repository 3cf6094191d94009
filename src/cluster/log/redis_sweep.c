#include "cluster/log/redis_sweep.h"

static redis_server *current_server(const redis_sweep *sweep)
{
    return sweep->servers->list->pdata[sweep->server];
}

/* After any failure, such as a key that has moved, there is another round. */
static void on_reply(void *sweeping, const redisReply *reply)
{
    redis_sweep *sweep = sweeping;
    sweep->awaited--;
    if (redis_is_answer(reply)) {
        redis_sweep_resume(sweep);
        return;
    }
    sweep->must_repeat = true;
    if (reply)
        redis_server_heed(current_server(sweep), reply);
}

/* The reply is [cursor, keys]. */
static void on_scanned(void *sweeping, const redisReply *reply)
{
    redis_sweep *sweep = sweeping;
    bool is_read = reply && reply->elements == 2 && reply->element[0]->str;
    bool goes_on = is_read && strcmp(reply->element[0]->str, "0") != 0;
    g_strlcpy(sweep->cursor, goes_on ? reply->element[0]->str : "", sizeof sweep->cursor);
    for (size_t index = 0; is_read && index < reply->element[1]->elements; index++) {
        const char *key = reply->element[1]->element[index]->str;
        if (!key || (sweep->spares && redis_name_is_of(key, sweep->servers->dialer.address.database,
                                                       sweep->incarnation)))
            continue;
        redis_send(&current_server(sweep)->commands, (const char *[]){"UNLINK", key, NULL},
                   on_reply, sweep);
        sweep->awaited++;
    }
    on_reply(sweep, reply);
}

static void go_to(redis_sweep *sweep, guint server)
{
    sweep->server = server;
    g_strlcpy(sweep->cursor, "0", sizeof sweep->cursor);
}

void redis_sweep_resume(redis_sweep *sweep)
{
    if (!sweep->is_running || sweep->awaited || !sweep->servers->has_map)
        return;
    while (!*sweep->cursor || !current_server(sweep)->is_master) {
        go_to(sweep, (sweep->server + 1) % sweep->servers->list->len);
        if (sweep->server == 0) {
            sweep->is_running = sweep->must_repeat;
            sweep->must_repeat = false;
            return;
        }
    }
    redis_connection *connection = &current_server(sweep)->commands;
    /* Its successor may be one that this round has passed. */
    sweep->must_repeat |= !connection->is_ready;
    if (!connection->is_ready)
        return;
    const char *scan[] = {"SCAN", sweep->cursor, "MATCH", "throng:*", "COUNT", "200", NULL};
    redis_send(connection, scan, on_scanned, sweep);
    sweep->awaited++;
}

void redis_sweep_start(redis_sweep *sweep, const uint64_t *spared)
{
    sweep->spares = spared != NULL;
    sweep->incarnation = spared ? *spared : 0;
    sweep->must_repeat = sweep->is_running;
    if (!sweep->is_running)
        go_to(sweep, 0);
    sweep->is_running = true;
    redis_sweep_resume(sweep);
}

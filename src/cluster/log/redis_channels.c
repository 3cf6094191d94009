#include "cluster/log/redis_channels.h"

typedef struct redis_channel {
    redis_name name;
    GPtrArray *listeners;
    redis_server *server; /* Where it was last asked for. */
    uint32_t era;         /* Of that connection, or 0 if it is to be asked for again. */
    bool is_confirmed;
} redis_channel;

static bool is_asked_for(const redis_channel *channel)
{
    return channel->server && channel->server->subscriptions.is_ready &&
           channel->server->subscriptions.era == channel->era;
}

static void unsubscribe(const redis_channel *channel)
{
    if (channel->server && channel->server->subscriptions.is_ready)
        redis_send(&channel->server->subscriptions,
                   (const char *[]){"SUNSUBSCRIBE", channel->name.text, NULL}, NULL, NULL);
}

static void subscribe(const redis_channels *channels, redis_channel *channel)
{
    redis_server *owner = channels->servers->owners[channel->name.slot];
    if (!owner || !owner->subscriptions.is_ready ||
        (owner == channel->server && is_asked_for(channel)))
        return;
    if (owner != channel->server)
        unsubscribe(channel);
    channel->server = owner;
    channel->era = owner->subscriptions.era;
    channel->is_confirmed = false;
    redis_send(&owner->subscriptions, (const char *[]){"SSUBSCRIBE", channel->name.text, NULL},
               NULL, NULL);
}

void redis_channels_resume(redis_channels *channels)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, channels->by_name);
    for (redis_channel *channel; g_hash_table_iter_next(&all, NULL, (void **)&channel);)
        subscribe(channels, channel);
}

bool redis_channels_are_subscribed(const redis_channels *channels)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, channels->by_name);
    for (redis_channel *channel; g_hash_table_iter_next(&all, NULL, (void **)&channel);) {
        if (!channel->is_confirmed || !is_asked_for(channel))
            return false;
    }
    return true;
}

/* An error does not say which channel it is about. To ask twice for one does no harm. */
static void take_error(redis_channels *channels, redis_server *server, const redisReply *error)
{
    redis_server_heed(server, error);
    GHashTableIter all;
    g_hash_table_iter_init(&all, channels->by_name);
    for (redis_channel *channel; g_hash_table_iter_next(&all, NULL, (void **)&channel);) {
        if (channel->server == server && !channel->is_confirmed)
            channel->era = 0;
        if (channel->server != channels->servers->owners[channel->name.slot])
            subscribe(channels, channel);
    }
}

/* A notice is [kind, channel, message or count]. */
static void on_notice(void *listening, redis_connection *connection, const redisReply *notice)
{
    redis_channels *channels = listening;
    redis_server *server = (redis_server *)connection->member;
    if (!redis_is_answer(notice))
        take_error(channels, server, notice);
    if (notice->elements != 3 || !notice->element[1]->str)
        return;
    const char *kind = notice->element[0]->str;
    redis_channel *channel = g_hash_table_lookup(channels->by_name, notice->element[1]->str);
    if (!channel || channel->server != server)
        return;
    /* Its slot has moved, or this answers an earlier listener's leaving. */
    if (g_strcmp0(kind, "sunsubscribe") == 0) {
        channel->era = 0;
        subscribe(channels, channel);
        return;
    }
    bool is_message = g_strcmp0(kind, "smessage") == 0;
    channel->is_confirmed |= !is_message;
    for (guint index = 0; index < channel->listeners->len; index++) {
        redis_listener *listener = channel->listeners->pdata[index];
        if (is_message)
            listener->heard(listener,
                            cursor_over(notice->element[2]->str, notice->element[2]->len));
        else if (listener->subscribed)
            listener->subscribed(listener);
    }
}

void redis_channels_add(redis_channels *channels, const redis_name *name, redis_listener *listener)
{
    redis_channel *channel = g_hash_table_lookup(channels->by_name, name->text);
    if (!channel) {
        channel = g_new(redis_channel, 1);
        *channel = (redis_channel){*name, g_ptr_array_new()};
        g_hash_table_insert(channels->by_name, channel->name.text, channel);
        subscribe(channels, channel);
    }
    g_ptr_array_add(channel->listeners, listener);
    listener->channel = channel;
}

void redis_channels_remove(redis_channels *channels, redis_listener *listener)
{
    redis_channel *channel = g_steal_pointer(&listener->channel);
    if (!channel)
        return;
    g_ptr_array_remove(channel->listeners, listener);
    if (channel->listeners->len)
        return;
    unsubscribe(channel);
    g_hash_table_remove(channels->by_name, channel->name.text);
    g_ptr_array_unref(channel->listeners);
    g_free(channel);
}

static void on_published(void *server, const redisReply *reply)
{
    if (reply && !redis_is_answer(reply))
        redis_server_heed(server, reply);
}

void redis_channels_publish(redis_channels *channels, const redis_name *name, cursor bytes)
{
    redis_server *server = channels->servers->owners[name->slot];
    if (!server || !server->commands.is_ready ||
        tcp_client_backlog(server->commands.socket) >= LOG_INBOX_BYTES)
        return;
    buffer *out = redis_begin(&server->commands, 3, on_published, server);
    redis_put_text(out, "SPUBLISH");
    redis_put_text(out, name->text);
    redis_put_bytes(out, bytes.at, bytes.left);
}

void redis_channels_open(redis_channels *channels, redis_servers *servers)
{
    *channels = (redis_channels){servers, g_hash_table_new(g_str_hash, g_str_equal)};
    servers->on_notice = on_notice;
    servers->listener = channels;
}

void redis_channels_close(redis_channels *channels)
{
    g_hash_table_unref(channels->by_name);
}

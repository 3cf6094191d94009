/* A link has two connections: one for requests, which are pipelined, and one that blocks reading.
 */
#include "cluster/log/redis_connection.h"

extern const char redis_script[];

/* A read is interrupted when what to read changes. This bounds the wait if that comes too soon. */
enum { BLOCK_MS = 100 };

typedef struct subscription {
    uint32_t stream;
    uint64_t next; /* 0 while it is catching up. */
} subscription;

typedef struct redis_link {
    log_link link;
    redis_log *owner;
    log_waker waker;
    redis_connection requests, reader;
    log_news_list news;
    GQueue unaccepted; /* Of log_entry, to send again after reconnecting. */
    ARRAY(subscription) subscriptions;
    bool reads_inbox, told_lost;
    uint32_t inbox;
    uint64_t inbox_position;
} redis_link;

static void add_news(redis_link *link, log_news_kind kind, uint32_t stream, uint64_t number,
                     const redisReply *bytes)
{
    *ARRAY_PUSH(link->news) =
        (log_news){kind, stream, number, bytes ? log_bytes_copy(bytes->str, bytes->len) : NULL};
    if (link->waker.wake)
        link->waker.wake(link->waker.user);
}

static redis_link *link_for(void *connection, const redisReply *reply)
{
    return redis_connection_take(connection, reply) ? ((redis_connection *)connection)->owner
                                                    : NULL;
}

static subscription *find_subscription(const redis_link *link, uint32_t stream)
{
    for (uint32_t index = 0; index < link->subscriptions.count; index++) {
        if (link->subscriptions.items[index].stream == stream)
            return &link->subscriptions.items[index];
    }
    return NULL;
}

/* Appending -------------------------------------------------------------------------------------
 */

static void free_entry(void *entry)
{
    log_entry_release(entry);
    g_free(entry);
}

static void on_appended(redisAsyncContext *context, void *reply, void *connection)
{
    (void)context;
    redis_link *link = link_for(connection, reply);
    if (!link)
        return;
    const char *verdict = ((const redisReply *)reply)->str;
    log_entry *entry = g_queue_pop_head(&link->unaccepted);
    add_news(link,
             strcmp(verdict, "accepted") == 0 ? NEWS_ACCEPTED
             : strcmp(verdict, "closed") == 0 ? NEWS_CLOSED
                                              : NEWS_FENCED,
             entry->stream, entry->number, NULL);
    free_entry(entry);
}

static void send_entry(void *sent, void *sender)
{
    const log_entry *entry = sent;
    redis_link *link = sender;
    redis_command command = redis_command_script(link->owner, "append");
    const uint64_t numbers[] = {entry->stream,   entry->epoch,          entry->number,
                                entry->keyframe, entry->inbox_position, entry->close};
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        redis_command_print(&command, "%" G_GUINT64_FORMAT, numbers[index]);
    redis_command_add(&command, entry->frame.items, entry->frame.count);
    redis_command_add(&command, entry->spawned.items, entry->spawned.count * sizeof(throng_id));
    redis_command_add(&command, entry->destroyed.items, entry->destroyed.count * sizeof(throng_id));
    redis_command_add(&command, entry->messages.items, entry->messages.count);
    redis_command_add(&command, entry->epochs.items, entry->epochs.count * sizeof(log_epoch));
    redis_command_send(&command, &link->requests, on_appended);
}

static void link_append(log_link *opened, log_entry *entry)
{
    redis_link *link = (redis_link *)opened;
    g_queue_push_tail(&link->unaccepted, g_memdup2(entry, sizeof *entry));
    if (link->requests.ready)
        send_entry(entry, link);
    *entry = (log_entry){0};
}

static void link_send(log_link *opened, cursor messages)
{
    redis_link *link = (redis_link *)opened;
    if (!link->requests.ready)
        return;
    redis_command command = redis_command_script(link->owner, "send");
    redis_command_add(&command, messages.at, messages.left);
    redis_command_send(&command, &link->requests, NULL);
}

/* Reading ---------------------------------------------------------------------------------------
 */

static void read_on(void *reading);
static void catch_up(redis_link *link, subscription *reading);

static uint64_t entry_number(const redisReply *entry)
{
    return g_ascii_strtoull(entry->element[0]->str, NULL, 10);
}

static void take_frames(redis_link *link, subscription *reading, const redisReply *entries)
{
    for (size_t index = 0; reading && reading->next && index < entries->elements; index++) {
        uint64_t number = entry_number(entries->element[index]);
        /* Redis skips trimmed entries without a word. */
        if (number > reading->next)
            catch_up(link, reading);
        else if (number == reading->next)
            add_news(link, NEWS_FRAME, reading->stream, reading->next++,
                     redis_entry_bytes(entries->element[index]));
    }
}

static void take_batches(redis_link *link, const redisReply *entries)
{
    for (size_t index = 0; index < entries->elements; index++) {
        uint64_t end = entry_number(entries->element[index]);
        if (end > link->inbox_position)
            add_news(link, NEWS_MESSAGES, link->inbox, link->inbox_position = end,
                     redis_entry_bytes(entries->element[index]));
    }
}

static void on_read(redisAsyncContext *context, void *reply, void *connection)
{
    (void)context;
    redis_link *link = link_for(connection, reply);
    if (!link)
        return;
    const redisReply *streams = reply;
    for (size_t index = 0; index < streams->elements; index++) {
        const char *colon = strrchr(streams->element[index]->element[0]->str, ':');
        const redisReply *entries = streams->element[index]->element[1];
        if (colon[-1] == 'i')
            take_batches(link, entries);
        else
            take_frames(link, find_subscription(link, g_ascii_strtoull(colon + 1, NULL, 10)),
                        entries);
    }
    read_on(link);
}

static void read_on(void *reading)
{
    redis_link *link = reading;
    bool inbox = link->reads_inbox && link->inbox_position != LOG_INBOX_END;
    uint32_t sources = inbox;
    for (uint32_t index = 0; index < link->subscriptions.count; index++)
        sources += link->subscriptions.items[index].next != 0;
    if (!link->reader.ready || link->reader.awaited || !sources)
        return;

    const char *incarnation = link->owner->incarnation;
    const subscription *streams = link->subscriptions.items;
    redis_command command = redis_command_begin("XREAD");
    redis_command_print(&command, "BLOCK");
    redis_command_print(&command, "%d", BLOCK_MS);
    redis_command_print(&command, "STREAMS");
    for (uint32_t index = 0; index < link->subscriptions.count; index++) {
        if (streams[index].next)
            redis_command_print(&command, "throng:%s:f:%u", incarnation, streams[index].stream);
    }
    if (inbox)
        redis_command_print(&command, "throng:%s:i:%u", incarnation, link->inbox);
    for (uint32_t index = 0; index < link->subscriptions.count; index++) {
        if (streams[index].next)
            redis_command_print(&command, "%" G_GUINT64_FORMAT "-0", streams[index].next - 1);
    }
    if (inbox)
        redis_command_print(&command, "%" G_GUINT64_FORMAT "-0", link->inbox_position);
    redis_command_send(&command, &link->reader, on_read);
}

static void read_anew(redis_link *link)
{
    if (link->reader.ready && link->reader.awaited && link->requests.ready) {
        redis_command command = redis_command_begin("CLIENT");
        redis_command_print(&command, "UNBLOCK");
        redis_command_print(&command, "%lld", link->reader.client_id);
        redis_command_send(&command, &link->requests, NULL);
    }
    read_on(link);
}

static void on_caught_up(redisAsyncContext *context, void *reply, void *connection)
{
    (void)context;
    redis_link *link = link_for(connection, reply);
    redisReply *const *parts = link ? ((const redisReply *)reply)->element : NULL;
    subscription *reading = parts ? find_subscription(link, (uint32_t)parts[0]->integer) : NULL;
    if (!reading || reading->next)
        return;
    add_news(link, NEWS_RESTART, reading->stream, 0, NULL);
    for (size_t index = 0; index < parts[2]->elements; index++)
        add_news(link, NEWS_FRAME, reading->stream, entry_number(parts[2]->element[index]),
                 redis_entry_bytes(parts[2]->element[index]));
    add_news(link, NEWS_CAUGHT_UP, reading->stream, parts[1]->integer, NULL);
    reading->next = parts[1]->integer + 1;
    read_anew(link);
}

static void ask(redis_link *link, const char *request, uint32_t about, redisCallbackFn *callback)
{
    if (!link->requests.ready)
        return;
    redis_command command = redis_command_script(link->owner, request);
    redis_command_print(&command, "%u", about);
    redis_command_send(&command, &link->requests, callback);
}

static void catch_up(redis_link *link, subscription *reading)
{
    reading->next = 0;
    ask(link, "catch-up", reading->stream, on_caught_up);
}

static void link_follow(log_link *opened, uint32_t stream)
{
    redis_link *link = (redis_link *)opened;
    subscription *reading = find_subscription(link, stream);
    reading = reading ? reading : ARRAY_PUSH(link->subscriptions);
    reading->stream = stream;
    catch_up(link, reading);
}

static void link_unfollow(log_link *opened, uint32_t stream)
{
    redis_link *link = (redis_link *)opened;
    subscription *reading = find_subscription(link, stream);
    if (reading)
        *reading = link->subscriptions.items[--link->subscriptions.count];
}

static void on_inbox_end(redisAsyncContext *context, void *reply, void *connection)
{
    (void)context;
    redis_link *link = link_for(connection, reply);
    if (!link)
        return;
    link->inbox_position = ((const redisReply *)reply)->integer;
    read_anew(link);
}

static void link_read_inbox(log_link *opened, uint32_t inbox, uint64_t position)
{
    redis_link *link = (redis_link *)opened;
    link->reads_inbox = true;
    link->inbox = inbox;
    link->inbox_position = position;
    if (position == LOG_INBOX_END)
        ask(link, "inbox-end", inbox, on_inbox_end);
    else
        read_anew(link);
}

static void on_cut(redisAsyncContext *context, void *reply, void *connection)
{
    (void)context;
    redis_link *link = link_for(connection, reply);
    redisReply *const *parts = link ? ((const redisReply *)reply)->element : NULL;
    if (parts)
        add_news(link, NEWS_CUT, 0, parts[0]->integer, parts[1]);
}

static void link_cut(log_link *opened, uint64_t number, const uint32_t *streams, uint32_t count)
{
    redis_link *link = (redis_link *)opened;
    if (!link->requests.ready)
        return;
    redis_command command = redis_command_script(link->owner, "cut");
    redis_command_print(&command, "%" G_GUINT64_FORMAT, number);
    redis_command_add(&command, streams, count * sizeof *streams);
    redis_command_send(&command, &link->requests, on_cut);
}

static void link_poll(log_link *opened, log_news_list *news)
{
    log_news_move(news, &((redis_link *)opened)->news);
}

/* Connecting ------------------------------------------------------------------------------------
 */

static void repeat_requests(void *reconnected)
{
    redis_link *link = reconnected;
    g_queue_foreach(&link->unaccepted, send_entry, link);
    if (link->reads_inbox && link->inbox_position == LOG_INBOX_END)
        ask(link, "inbox-end", link->inbox, on_inbox_end);
    for (uint32_t index = 0; index < link->subscriptions.count; index++) {
        if (!link->subscriptions.items[index].next)
            catch_up(link, &link->subscriptions.items[index]);
    }
}

static void tend(void *tended, void *unused)
{
    (void)unused;
    redis_link *link = tended;
    redis_connection_tend(&link->requests);
    redis_connection_tend(&link->reader);
    if (link->owner->lost && !link->told_lost)
        add_news(link, NEWS_LOST, 0, 0, NULL);
    link->told_lost = link->owner->lost;
}

static void link_close(log_link *opened)
{
    redis_link *link = (redis_link *)opened;
    g_ptr_array_remove_fast(link->owner->links, link);
    redis_connection_close(&link->requests);
    redis_connection_close(&link->reader);
    g_queue_clear_full(&link->unaccepted, free_entry);
    log_news_release(&link->news);
    free(link->subscriptions.items);
    g_free(link);
}

static log_link *open_link(log_service *service, log_waker waker)
{
    static const log_operations operations = {link_append,   link_send,       link_follow,
                                              link_unfollow, link_read_inbox, link_poll,
                                              link_close,    link_cut};
    redis_log *log = (redis_log *)service;
    redis_link *link = g_new(redis_link, 1);
    *link =
        (redis_link){{&operations}, log, waker, {log, link, repeat_requests}, {log, link, read_on}};
    g_ptr_array_add(log->links, link);
    tend(link, NULL);
    return &link->link;
}

static void on_turn(uv_timer_t *timer)
{
    g_ptr_array_foreach(((redis_log *)timer->data)->links, tend, NULL);
}

static void on_timer_closed(uv_handle_t *timer)
{
    redis_log *log = timer->data;
    g_ptr_array_unref(log->links);
    g_free(log->script_hash);
    g_free(log);
}

static void destroy(log_service *service)
{
    uv_close((uv_handle_t *)&((redis_log *)service)->timer, on_timer_closed);
}

log_service *redis_log_create(uv_loop_t *loop, const redis_address *server)
{
    redis_log *log = g_new(redis_log, 1);
    *log =
        (redis_log){{open_link, destroy},
                    loop,
                    .server = *server,
                    .script_hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, redis_script, -1),
                    .links = g_ptr_array_new()};
    uv_timer_init(loop, &log->timer);
    log->timer.data = log;
    uv_timer_start(&log->timer, on_turn, REDIS_TURN_MS, REDIS_TURN_MS);
    return &log->service;
}

#include "cluster/log/redis_log.h"

#include "cluster/log/redis_link.h"
#include "platform/thread/timer.h"

enum { EPOCH_DIGITS = 20 };

/* Requests ------------------------------------------------------------------------------------- */

void redis_link_wake(const redis_link *link)
{
    if (link->waker.wake)
        link->waker.wake(link->waker.user);
}

void redis_link_answer(redis_link *link, log_news news)
{
    *ARRAY_PUSH(link->answers) = news;
    redis_link_wake(link);
}

static int database_of(const redis_link *link)
{
    return link->owner->servers.dialer.address.database;
}

redis_name redis_link_stream_name(const redis_link *link, uint32_t stream)
{
    return redis_stream_name(database_of(link), link->incarnation, stream);
}

redis_request redis_link_request(redis_link *link, const char *kind, uint32_t stream,
                                 uint64_t epoch)
{
    redis_request request = {.user = link, .stream = stream, .argument_count = 3};
    redis_put_text(&request.arguments, kind);
    redis_put_number(&request.arguments, link->incarnation, 0);
    redis_put_number(&request.arguments, epoch, EPOCH_DIGITS);
    return request;
}

void redis_request_add_number(redis_request *request, uint64_t number)
{
    redis_put_number(&request->arguments, number, 0);
    request->argument_count++;
}

void redis_link_send(redis_link *link, const redis_request *request)
{
    const redis_name key = redis_link_stream_name(link, request->stream);
    link->references++;
    redis_requests_add(&link->owner->requests, &key, request);
}

void redis_link_release(redis_link *link)
{
    if (--link->references)
        return;
    log_news_release(&link->answers);
    g_free(link);
}

/* Streams -------------------------------------------------------------------------------------- */

static void link_enter(log_link *opened, uint64_t incarnation)
{
    ((redis_link *)opened)->incarnation = incarnation;
}

static void on_appended(const redis_request *request, const redisReply *reply)
{
    if (reply && reply->str)
        redis_link_answer(request->user, (log_news){NEWS_VOID, request->stream,
                                                    g_ascii_strtoull(reply->str, NULL, 10)});
    else if (reply)
        redis_link_answer(request->user, (log_news){reply->integer ? NEWS_ACCEPTED : NEWS_FENCED,
                                                    request->stream, request->number});
    redis_link_release(request->user);
}

static void link_append(log_link *opened, log_entry *entry)
{
    redis_link *link = (redis_link *)opened;
    redis_request request = redis_link_request(link, "append", entry->stream, entry->epoch);
    request.answered = on_appended;
    request.number = entry->number;
    request.waits = entry->opens != 0;
    redis_request_add_number(&request, entry->number);
    redis_request_add_number(&request, entry->keyframe);
    redis_request_add_number(&request, entry->opens);
    redis_request_add_number(&request, entry->stream == DIRECTOR_ADDRESS);
    redis_put_bytes(&request.arguments, entry->frame.items, entry->frame.count);
    request.argument_count++;
    redis_link_send(link, &request);
    log_entry_release(entry);
}

static void on_peeked(const redis_request *request, const redisReply *reply)
{
    if (reply)
        redis_link_answer(request->user, (log_news){NEWS_TAIL, request->stream, reply->integer});
    redis_link_release(request->user);
}

static void link_peek(log_link *opened, uint32_t stream)
{
    redis_link *link = (redis_link *)opened;
    redis_request request = redis_link_request(link, "peek", stream, 0);
    request.answered = on_peeked;
    redis_link_send(link, &request);
}

static void on_removed(const redis_request *request, const redisReply *reply)
{
    (void)reply;
    redis_link_release(request->user);
}

static void link_remove(log_link *opened, uint32_t stream, uint64_t epoch)
{
    redis_link *link = (redis_link *)opened;
    redis_request request = redis_link_request(link, "remove", stream, epoch);
    request.answered = on_removed;
    request.waits = true;
    redis_link_send(link, &request);
}

static void link_sweep(log_link *opened)
{
    redis_link *link = (redis_link *)opened;
    redis_sweep_start(&link->owner->sweep, &link->incarnation);
}

/* Inboxes -------------------------------------------------------------------------------------- */

static void link_push(log_link *opened, uint32_t inbox, cursor bytes)
{
    redis_link *link = (redis_link *)opened;
    const redis_name name = redis_inbox_name(database_of(link), link->incarnation, inbox);
    redis_channels_publish(&link->owner->channels, &name, bytes);
}

static void on_pushed(redis_listener *listener, cursor bytes)
{
    redis_link *link = listener->user;
    if (link->pushed_bytes >= LOG_INBOX_BYTES)
        return;
    link->pushed_bytes += bytes.left;
    redis_link_answer(link, (log_news){NEWS_MESSAGES, link->inbox_address,
                                       .bytes = log_bytes_copy(bytes.at, bytes.left)});
}

static void link_listen(log_link *opened, uint32_t inbox)
{
    redis_link *link = (redis_link *)opened;
    const redis_name name = redis_inbox_name(database_of(link), link->incarnation, inbox);
    redis_channels_remove(&link->owner->channels, &link->inbox);
    link->inbox_address = inbox;
    redis_channels_add(&link->owner->channels, &name, &link->inbox);
}

/* The service ---------------------------------------------------------------------------------- */

static void link_poll(log_link *opened, log_news_list *news)
{
    redis_link *link = (redis_link *)opened;
    log_news_move(news, &link->answers);
    link->pushed_bytes = 0;
    redis_readings_poll(link, news);
}

static void link_close(log_link *opened)
{
    redis_link *link = (redis_link *)opened;
    g_ptr_array_remove_fast(link->owner->links, link);
    redis_channels_remove(&link->owner->channels, &link->inbox);
    redis_readings_close(link);
    link->waker = (log_waker){0};
    redis_link_release(link);
}

static log_link *open_link(log_service *service, log_waker waker)
{
    static const log_operations operations = {.enter = link_enter,
                                              .append = link_append,
                                              .take_over = redis_reading_take_over,
                                              .follow = redis_reading_follow,
                                              .unfollow = redis_reading_unfollow,
                                              .peek = link_peek,
                                              .remove = link_remove,
                                              .sweep = link_sweep,
                                              .push = link_push,
                                              .listen = link_listen,
                                              .poll = link_poll,
                                              .close = link_close};
    redis_link *link = g_new(redis_link, 1);
    *link = (redis_link){.link = {&operations},
                         .owner = (redis_log *)service,
                         .waker = waker,
                         .inbox = {.heard = on_pushed, .user = link},
                         .references = 1};
    g_ptr_array_add(link->owner->links, link);
    return &link->link;
}

static void on_change(void *changed)
{
    redis_log *log = changed;
    redis_channels_resume(&log->channels);
    redis_requests_resume(&log->requests, false);
}

static void on_turn(uv_timer_t *timer)
{
    redis_log *log = timer->data;
    redis_servers_tend(&log->servers);
    redis_channels_resume(&log->channels);
    redis_requests_resume(&log->requests, true);
    redis_sweep_resume(&log->sweep);
    for (guint index = 0; index < log->links->len; index++)
        redis_readings_tend(log->links->pdata[index]);
}

bool redis_log_is_idle(const log_service *service)
{
    const redis_log *log = (const redis_log *)service;
    return redis_servers_are_idle(&log->servers) && !g_hash_table_size(log->requests.queues) &&
           redis_channels_are_subscribed(&log->channels) && !log->sweep.is_running;
}

static void destroy(log_service *service)
{
    redis_log *log = (redis_log *)service;
    handle_destroy(log->timer);
    redis_servers_close(&log->servers);
    redis_requests_close(&log->requests);
    redis_channels_close(&log->channels);
    g_ptr_array_unref(log->links);
    g_free(log);
}

log_service *redis_log_create(uv_loop_t *loop, const redis_address *server)
{
    redis_log *log = g_new0(redis_log, 1);
    log->service = (log_service){open_link, destroy};
    log->links = g_ptr_array_new();
    log->sweep.servers = &log->servers;
    log->servers.on_change = on_change;
    log->servers.user = log;
    redis_requests_open(&log->requests, &log->servers);
    redis_channels_open(&log->channels, &log->servers);
    redis_servers_open(&log->servers, loop, server);
    log->timer = timer_new(loop, log);
    uv_timer_start(log->timer, on_turn, REDIS_TURN_MS, REDIS_TURN_MS);
    return &log->service;
}

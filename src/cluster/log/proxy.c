#include "cluster/log/proxy.h"

static void ask(log_link *link, log_request_kind kind, log_entry entry)
{
    log_proxy *proxy = (log_proxy *)link;
    proxy->ask(proxy, (log_request){.kind = kind, .entry = entry});
}

static void proxy_enter(log_link *link, uint64_t incarnation)
{
    ask(link, REQUEST_ENTER, (log_entry){.epoch = incarnation});
}

static void proxy_append(log_link *link, log_entry *entry)
{
    ask(link, REQUEST_APPEND, *entry);
    *entry = (log_entry){0};
}

static void proxy_take_over(log_link *link, uint32_t stream, uint64_t epoch)
{
    ask(link, REQUEST_TAKE_OVER, (log_entry){.stream = stream, .epoch = epoch});
}

static void proxy_follow(log_link *link, uint32_t stream)
{
    ask(link, REQUEST_FOLLOW, (log_entry){.stream = stream});
}

static void proxy_unfollow(log_link *link, uint32_t stream)
{
    ask(link, REQUEST_UNFOLLOW, (log_entry){.stream = stream});
}

static void proxy_peek(log_link *link, uint32_t stream)
{
    ask(link, REQUEST_PEEK, (log_entry){.stream = stream});
}

static void proxy_remove(log_link *link, uint32_t stream, uint64_t epoch)
{
    ask(link, REQUEST_REMOVE, (log_entry){.stream = stream, .epoch = epoch});
}

static void proxy_sweep(log_link *link)
{
    ask(link, REQUEST_SWEEP, (log_entry){0});
}

static void proxy_push(log_link *link, uint32_t inbox, cursor bytes)
{
    log_entry entry = {.stream = inbox};
    put_bytes(&entry.frame, bytes.at, bytes.left);
    ask(link, REQUEST_PUSH, entry);
}

static void proxy_listen(log_link *link, uint32_t inbox)
{
    ask(link, REQUEST_LISTEN, (log_entry){.stream = inbox});
}

static void proxy_poll(log_link *link, log_news_list *news)
{
    log_proxy *proxy = (log_proxy *)link;
    proxy->poll(proxy, news);
}

static void proxy_close(log_link *link)
{
    ask(link, REQUEST_CLOSE, (log_entry){0});
}

const log_operations log_proxy_operations = {.enter = proxy_enter,
                                             .append = proxy_append,
                                             .take_over = proxy_take_over,
                                             .follow = proxy_follow,
                                             .unfollow = proxy_unfollow,
                                             .peek = proxy_peek,
                                             .remove = proxy_remove,
                                             .sweep = proxy_sweep,
                                             .push = proxy_push,
                                             .listen = proxy_listen,
                                             .poll = proxy_poll,
                                             .close = proxy_close};

void log_request_write(const log_request *request, buffer *out)
{
    const log_entry *entry = &request->entry;
    put_u8(out, request->kind);
    put_u32(out, entry->stream);
    put_u64(out, entry->epoch);
    put_u64(out, entry->number);
    put_u64(out, entry->keyframe);
    put_u64(out, entry->opens);
    put_bytes(out, entry->frame.items, entry->frame.count);
}

bool log_request_read(cursor in, log_request *request)
{
    *request = (log_request){.kind = take_count(&in, REQUEST_CLOSE)};
    log_entry *entry = &request->entry;
    entry->stream = take_u32(&in);
    entry->epoch = take_u64(&in);
    entry->number = take_u64(&in);
    entry->keyframe = take_u64(&in);
    entry->opens = take_u64(&in);
    if (!in.failed)
        put_bytes(&entry->frame, in.at, in.left);
    return !in.failed;
}

void log_request_perform(log_request *request, log_link *link)
{
    const log_operations *log = link->log;
    log_entry *entry = &request->entry;
    switch (request->kind) {
    case REQUEST_ENTER:
        log->enter(link, entry->epoch);
        break;
    case REQUEST_APPEND:
        log->append(link, entry);
        break;
    case REQUEST_TAKE_OVER:
        log->take_over(link, entry->stream, entry->epoch);
        break;
    case REQUEST_FOLLOW:
        log->follow(link, entry->stream);
        break;
    case REQUEST_UNFOLLOW:
        log->unfollow(link, entry->stream);
        break;
    case REQUEST_PEEK:
        log->peek(link, entry->stream);
        break;
    case REQUEST_REMOVE:
        log->remove(link, entry->stream, entry->epoch);
        break;
    case REQUEST_SWEEP:
        log->sweep(link);
        break;
    case REQUEST_PUSH:
        log->push(link, entry->stream, cursor_over(entry->frame.items, entry->frame.count));
        break;
    case REQUEST_LISTEN:
        log->listen(link, entry->stream);
        break;
    case REQUEST_CLOSE:
        log->close(link);
        break;
    }
    log_entry_release(entry);
}

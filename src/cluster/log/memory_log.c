/* The log in one process. A link reads straight from its contents, under one lock. */
#include "cluster/log/contents.h"

#include <pthread.h>

typedef struct subscription {
    uint32_t stream;
    uint64_t next; /* 0 until it has started. */
} subscription;

typedef struct memory_link {
    log_link link;
    struct memory_log *owner;
    log_waker waker;
    log_news_list results;
    ARRAY(subscription) subscriptions;
    bool reads_inbox;
    uint32_t inbox;
    uint64_t inbox_position;
} memory_link;

typedef struct memory_log {
    log_service service;
    pthread_mutex_t lock;
    log_contents contents;
    GPtrArray *waiting_links; /* Those with a waker. */
} memory_log;

static void clear_batch(void *batch)
{
    log_bytes_release(((inbox_batch *)batch)->bytes);
}

log_stream *contents_stream(log_contents *contents, uint32_t id)
{
    log_stream *stream = id_map_get(&contents->streams, id + UINT64_C(1));
    if (stream)
        return stream;
    stream = g_new0(log_stream, 1);
    stream->id = id;
    stream->frames = g_ptr_array_new_with_free_func((GDestroyNotify)log_bytes_release);
    stream->batches = g_array_new(FALSE, FALSE, sizeof(inbox_batch));
    g_array_set_clear_func(stream->batches, clear_batch);
    id_map_put(&contents->streams, id + UINT64_C(1), stream);
    return stream;
}

static void free_stream(log_stream *stream)
{
    if (!stream)
        return;
    g_ptr_array_unref(stream->frames);
    g_array_unref(stream->batches);
    g_free(stream);
}

static log_bytes *take_buffer(buffer *bytes)
{
    log_bytes *taken = log_bytes_copy(bytes->items, bytes->count);
    free(bytes->items);
    *bytes = (buffer){0};
    return taken;
}

static subscription *find_subscription(const memory_link *link, uint32_t stream)
{
    for (uint32_t index = 0; index < link->subscriptions.count; index++) {
        if (link->subscriptions.items[index].stream == stream)
            return &link->subscriptions.items[index];
    }
    return NULL;
}

static void wake(const memory_link *link)
{
    if (link->waker.wake)
        link->waker.wake(link->waker.user);
}

/* Turns what was routed into batches, and wakes their readers and those of `appended`. */
static void finish_request(memory_log *log, const log_stream *appended)
{
    log_contents *contents = &log->contents;
    for (guint index = 0; index < log->waiting_links->len; index++) {
        const memory_link *link = log->waiting_links->pdata[index];
        if ((link->reads_inbox && contents_stream(contents, link->inbox)->arriving.count) ||
            (appended && find_subscription(link, appended->id)))
            wake(link);
    }
    while (contents->receiving.count) {
        log_stream *stream = contents->receiving.items[--contents->receiving.count];
        stream->inbox_end += stream->arriving.count;
        inbox_batch batch = {stream->inbox_end, take_buffer(&stream->arriving)};
        g_array_append_val(stream->batches, batch);
        bool direct = stream->id == DIRECTOR_ADDRESS || stream->id & MIRROR_ADDRESS_BIT;
        if (direct && stream->batches->len > LOG_DIRECT_BATCHES)
            g_array_remove_index(stream->batches, 0);
    }
}

static void trim(log_stream *stream, const log_entry *entry)
{
    guint read = 0;
    while (read < stream->batches->len &&
           g_array_index(stream->batches, inbox_batch, read).end <= entry->inbox_position)
        read++;
    g_array_remove_range(stream->batches, 0, read);
    stream->inbox_read = entry->inbox_position;

    stream->keyframe = entry->keyframe ? entry->keyframe : stream->keyframe;
    uint64_t kept = stream->tail - stream->keyframe + 1 + LOG_SPARE_FRAMES;
    if (stream->frames->len > kept)
        g_ptr_array_remove_range(stream->frames, 0, stream->frames->len - kept);
}

static void set_epochs(log_contents *contents, const log_entry *entry)
{
    for (uint32_t index = 0; index < entry->epochs.count; index++) {
        log_epoch raised = entry->epochs.items[index];
        log_stream *stream = contents_stream(contents, raised.stream);
        stream->epoch = raised.epoch;
        if (raised.epoch)
            continue;
        /* A mirror that was given up for dead may still be reading, so its position stays. */
        g_array_set_size(stream->batches, 0);
        if (!(raised.stream & MIRROR_ADDRESS_BIT)) {
            id_map_remove(&contents->streams, raised.stream + UINT64_C(1));
            free_stream(stream);
        }
    }
}

static log_news_kind apply_entry(memory_log *log, log_entry *entry)
{
    log_stream *stream = contents_stream(&log->contents, entry->stream);
    if (entry->epoch == stream->epoch && entry->number <= stream->tail)
        return stream->closed ? NEWS_CLOSED : NEWS_ACCEPTED;
    bool takes_over = entry->stream == DIRECTOR_ADDRESS && entry->epoch > stream->epoch;
    if ((entry->epoch != stream->epoch && !takes_over) || entry->number != stream->tail + 1)
        return NEWS_FENCED;

    stream->epoch = entry->epoch;
    stream->tail++;
    g_ptr_array_add(stream->frames, take_buffer(&entry->frame));
    trim(stream, entry);
    set_epochs(&log->contents, entry);
    contents_route_entry(&log->contents, stream, entry);
    finish_request(log, stream);
    stream->closed |= entry->close && stream->inbox_read == stream->inbox_end;
    return stream->closed ? NEWS_CLOSED : NEWS_ACCEPTED;
}

static memory_link *lock(log_link *opened)
{
    memory_link *link = (memory_link *)opened;
    pthread_mutex_lock(&link->owner->lock);
    return link;
}

static void unlock(memory_link *link)
{
    pthread_mutex_unlock(&link->owner->lock);
}

static void link_append(log_link *opened, log_entry *entry)
{
    memory_link *link = lock(opened);
    log_news result = {apply_entry(link->owner, entry), entry->stream, entry->number};
    unlock(link);
    *ARRAY_PUSH(link->results) = result;
    log_entry_release(entry);
    wake(link);
}

static void link_send(log_link *opened, cursor messages)
{
    memory_link *link = lock(opened);
    contents_route(&link->owner->contents, messages);
    finish_request(link->owner, NULL);
    unlock(link);
}

static void link_follow(log_link *opened, uint32_t stream)
{
    memory_link *link = lock(opened);
    subscription *existing = find_subscription(link, stream);
    *(existing ? existing : ARRAY_PUSH(link->subscriptions)) = (subscription){stream};
    unlock(link);
    wake(link);
}

static void link_unfollow(log_link *opened, uint32_t stream)
{
    memory_link *link = lock(opened);
    subscription *existing = find_subscription(link, stream);
    if (existing)
        *existing = link->subscriptions.items[--link->subscriptions.count];
    unlock(link);
}

static void link_read_inbox(log_link *opened, uint32_t inbox, uint64_t position)
{
    memory_link *link = lock(opened);
    link->reads_inbox = true;
    link->inbox = inbox;
    link->inbox_position = position == LOG_INBOX_END
                               ? contents_stream(&link->owner->contents, inbox)->inbox_end
                               : position;
    unlock(link);
    wake(link);
}

static void poll_stream(const log_stream *stream, subscription *reading, log_news_list *news)
{
    const log_stream absent = {.id = reading->stream, .frames = &(GPtrArray){0}};
    stream = stream ? stream : &absent;
    uint64_t oldest = stream->tail + 1 - stream->frames->len;
    bool restarts = reading->next < oldest;
    if (restarts) {
        *ARRAY_PUSH(*news) = (log_news){NEWS_RESTART, stream->id};
        reading->next = MAX(stream->keyframe, oldest);
    }
    for (; reading->next <= stream->tail; reading->next++) {
        log_bytes *bytes = log_bytes_share(stream->frames->pdata[reading->next - oldest]);
        *ARRAY_PUSH(*news) = (log_news){NEWS_FRAME, stream->id, reading->next, bytes};
    }
    if (restarts)
        *ARRAY_PUSH(*news) = (log_news){NEWS_CAUGHT_UP, stream->id, stream->tail};
}

static void poll_inbox(const log_stream *stream, memory_link *link, log_news_list *news)
{
    guint first = stream->batches->len;
    while (first > 0 &&
           g_array_index(stream->batches, inbox_batch, first - 1).end > link->inbox_position)
        first--;
    for (guint index = first; index < stream->batches->len; index++) {
        inbox_batch batch = g_array_index(stream->batches, inbox_batch, index);
        *ARRAY_PUSH(*news) =
            (log_news){NEWS_MESSAGES, stream->id, batch.end, log_bytes_share(batch.bytes)};
        link->inbox_position = batch.end;
    }
}

static void link_poll(log_link *opened, log_news_list *news)
{
    memory_link *link = lock(opened);
    log_contents *contents = &link->owner->contents;
    log_news_move(news, &link->results);
    for (uint32_t index = 0; index < link->subscriptions.count; index++) {
        subscription *reading = &link->subscriptions.items[index];
        poll_stream(id_map_get(&contents->streams, reading->stream + UINT64_C(1)), reading, news);
    }
    const log_stream *inbox = id_map_get(&contents->streams, link->inbox + UINT64_C(1));
    if (link->reads_inbox && inbox)
        poll_inbox(inbox, link, news);
    unlock(link);
}

static void link_cut(log_link *opened, uint64_t number, const uint32_t *streams, uint32_t count)
{
    buffer cut = {0};
    memory_link *link = lock(opened);
    for (uint32_t index = 0; index < count; index++) {
        const log_stream *stream =
            id_map_get(&link->owner->contents.streams, streams[index] + UINT64_C(1));
        bool has_inbox = stream && stream->id != DIRECTOR_ADDRESS;
        put_u32(&cut, streams[index]);
        put_u64(&cut, stream ? stream->tail : 0);
        put_u32(&cut, has_inbox ? stream->inbox_end - stream->inbox_read : 0);
        for (guint at = 0; has_inbox && at < stream->batches->len; at++) {
            const log_bytes *batch = g_array_index(stream->batches, inbox_batch, at).bytes;
            put_bytes(&cut, batch->data, batch->size);
        }
    }
    unlock(link);
    *ARRAY_PUSH(link->results) = (log_news){NEWS_CUT, .number = number, take_buffer(&cut)};
    wake(link);
}

static void link_close(log_link *opened)
{
    memory_link *link = lock(opened);
    g_ptr_array_remove_fast(link->owner->waiting_links, link);
    unlock(link);
    log_news_release(&link->results);
    free(link->subscriptions.items);
    g_free(link);
}

static log_link *open_link(log_service *service, log_waker waker)
{
    static const log_operations operations = {link_append,   link_send,       link_follow,
                                              link_unfollow, link_read_inbox, link_poll,
                                              link_close,    link_cut};
    memory_link *link = g_new(memory_link, 1);
    *link = (memory_link){{&operations}, (memory_log *)service, waker};
    lock(&link->link);
    if (waker.wake)
        g_ptr_array_add(link->owner->waiting_links, link);
    unlock(link);
    return &link->link;
}

static void destroy(log_service *service)
{
    memory_log *log = (memory_log *)service;
    for (uint32_t index = 0; index < log->contents.streams.capacity; index++)
        free_stream(log->contents.streams.entries[index].value);
    free(log->contents.streams.entries);
    free(log->contents.owners.entries);
    free(log->contents.receiving.items);
    g_ptr_array_unref(log->waiting_links);
    pthread_mutex_destroy(&log->lock);
    g_free(log);
}

log_service *memory_log_create(void)
{
    memory_log *log = g_new0(memory_log, 1);
    log->service = (log_service){open_link, destroy};
    log->waiting_links = g_ptr_array_new();
    pthread_mutex_init(&log->lock, NULL);
    return &log->service;
}

void memory_log_peek(log_service *service, uint32_t stream, uint64_t *epoch, uint64_t *tail)
{
    const log_stream *found = contents_stream(&((memory_log *)service)->contents, stream);
    *epoch = found->epoch;
    *tail = found->tail;
}

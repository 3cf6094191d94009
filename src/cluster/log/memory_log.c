/* A link reads straight from the log's contents, under one lock. redis.lua keeps the same rules,
   and tests/cluster/log holds both to them. */
#include "cluster/log/memory_log.h"

#include "base/random.h"

#include <pthread.h>

typedef struct subscription {
    uint32_t stream;
    uint64_t mark; /* The stream's, when the reader last heard of it. */
    uint64_t next; /* 0 until it has started. */
} subscription;

typedef struct memory_link {
    log_link link;
    struct memory_log *owner;
    log_waker waker;
    uint64_t incarnation;
    log_news_list answers;
    size_t pushed_bytes; /* Among those. */
    ARRAY(subscription) subscriptions;
    uint64_t inbox_key; /* 0 unless it listens. */
} memory_link;

typedef struct memory_log {
    log_service service;
    pthread_mutex_t lock;
    id_map streams;
    id_map listeners; /* For each inbox that has any, an array of links. */
    uint64_t last_mark;
    GPtrArray *waiting_links; /* Those with a waker. */
    log_journal *journal;     /* Or NULL. */
} memory_log;

/* Streams ---------------------------------------------------------------------------------------
 */

static uint64_t key_of(uint64_t incarnation, uint32_t address)
{
    return address == DIRECTOR_ADDRESS ? 1 : (random_mix(incarnation) | 1) << 32 | address;
}

static void tell_journal(const memory_log *log, const log_stream *stream)
{
    if (log->journal)
        log->journal->note_change(log->journal, stream, &log->streams);
}

static void forget_frames(log_stream *stream, uint32_t first, uint32_t count)
{
    for (uint32_t index = first; index < first + count; index++)
        stream->bytes -= ((const log_bytes *)stream->frames->pdata[index])->size;
    if (count)
        g_ptr_array_remove_range(stream->frames, first, count);
}

static void make_void(memory_log *log, log_stream *stream)
{
    bool had_frames = stream->tail;
    log->last_mark++;
    stream->mark = log->last_mark;
    stream->epoch = 0;
    stream->tail = 0;
    stream->keyframe = 0;
    forget_frames(stream, 0, stream->frames->len);
    if (had_frames)
        tell_journal(log, stream);
}

static log_stream *find_stream(const memory_link *link, uint32_t id)
{
    memory_log *log = link->owner;
    log_stream *stream = id_map_get(&log->streams, key_of(link->incarnation, id));
    if (stream)
        return stream;
    stream = g_new(log_stream, 1);
    *stream =
        (log_stream){.id = id,
                     .incarnation = link->incarnation,
                     .frames = g_ptr_array_new_with_free_func((GDestroyNotify)log_bytes_release)};
    make_void(log, stream);
    id_map_put(&log->streams, key_of(link->incarnation, id), stream);
    return stream;
}

static void free_stream(log_stream *stream)
{
    g_ptr_array_unref(stream->frames);
    g_free(stream);
}

static void drop_stream(memory_log *log, log_stream *stream)
{
    make_void(log, stream);
    id_map_remove(&log->streams, key_of(stream->incarnation, stream->id));
    free_stream(stream);
}

static void add_frame(log_stream *stream, const log_entry *entry)
{
    stream->epoch = entry->epoch;
    stream->tail = entry->number;
    g_ptr_array_add(stream->frames, log_bytes_copy(entry->frame.items, entry->frame.count));
    stream->bytes += entry->frame.count;
    stream->keyframe = entry->keyframe ? entry->keyframe : stream->keyframe;
    uint64_t kept = stream->tail - stream->keyframe + 1 + LOG_SPARE_FRAMES;
    if (stream->frames->len > kept)
        forget_frames(stream, 0, stream->frames->len - kept);
}

static log_news_kind apply_entry(const memory_link *link, log_stream *stream,
                                 const log_entry *entry)
{
    /* Readers count on from the number, which must not wrap. */
    if (!entry->number || entry->number > INT64_MAX)
        return NEWS_FENCED;
    if (!stream->tail) {
        if (entry->opens != stream->mark && entry->opens != LOG_ANY_MARK)
            return NEWS_VOID;
        if (entry->epoch < stream->epoch)
            return NEWS_FENCED;
        stream->incarnation = link->incarnation;
    } else {
        bool takes_over = entry->stream == DIRECTOR_ADDRESS && entry->epoch > stream->epoch;
        if (stream->incarnation != link->incarnation)
            return NEWS_FENCED;
        if (entry->epoch == stream->epoch && entry->number <= stream->tail)
            return NEWS_ACCEPTED;
        if ((entry->epoch != stream->epoch && !takes_over) || entry->number != stream->tail + 1)
            return NEWS_FENCED;
    }
    add_frame(stream, entry);
    tell_journal(link->owner, stream);
    return NEWS_ACCEPTED;
}

/* Links -----------------------------------------------------------------------------------------
 */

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

static void wake(const memory_link *link)
{
    if (link->waker.wake)
        link->waker.wake(link->waker.user);
}

static void answer(memory_link *link, log_news news)
{
    *ARRAY_PUSH(link->answers) = news;
    wake(link);
}

static subscription *find_subscription(const memory_link *link, uint32_t stream)
{
    for (uint32_t index = 0; index < link->subscriptions.count; index++) {
        if (link->subscriptions.items[index].stream == stream)
            return &link->subscriptions.items[index];
    }
    return NULL;
}

static void wake_followers(const memory_log *log, uint32_t stream)
{
    for (guint index = 0; index < log->waiting_links->len; index++) {
        if (find_subscription(log->waiting_links->pdata[index], stream))
            wake(log->waiting_links->pdata[index]);
    }
}

static void link_enter(log_link *opened, uint64_t incarnation)
{
    memory_link *link = lock(opened);
    link->incarnation = incarnation;
    unlock(link);
}

static void link_append(log_link *opened, log_entry *entry)
{
    memory_link *link = lock(opened);
    log_stream *stream = find_stream(link, entry->stream);
    log_news_kind verdict = apply_entry(link, stream, entry);
    answer(link, (log_news){.kind = verdict,
                            .stream = stream->id,
                            .number = verdict == NEWS_VOID ? stream->mark : entry->number});
    wake_followers(link->owner, stream->id);
    unlock(link);
    log_entry_release(entry);
}

static void subscribe(memory_link *link, uint32_t stream)
{
    subscription *place = find_subscription(link, stream);
    if (!place)
        place = ARRAY_PUSH(link->subscriptions);
    *place = (subscription){.stream = stream};
    wake(link);
}

static void poll_stream(const log_stream *stream, subscription *reading, log_news_list *news)
{
    if (reading->mark != stream->mark) {
        *reading = (subscription){.stream = stream->id, .mark = stream->mark};
        if (!stream->tail)
            *ARRAY_PUSH(*news) = (log_news){NEWS_VOID, stream->id, stream->mark};
    }
    if (!stream->keyframe)
        return;
    uint64_t oldest = log_stream_oldest(stream);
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

static void link_take_over(log_link *opened, uint32_t id, uint64_t epoch)
{
    memory_link *link = lock(opened);
    log_stream *stream = find_stream(link, id);
    if (epoch < stream->epoch) {
        answer(link, (log_news){.kind = NEWS_FENCED, .stream = id});
    } else {
        if (stream->tail && !stream->keyframe)
            make_void(link->owner, stream);
        stream->epoch = epoch;
        subscribe(link, id);
        poll_stream(stream, find_subscription(link, id), &link->answers);
    }
    unlock(link);
}

static void link_follow(log_link *opened, uint32_t stream)
{
    memory_link *link = lock(opened);
    subscribe(link, stream);
    unlock(link);
}

static void link_unfollow(log_link *opened, uint32_t stream)
{
    memory_link *link = lock(opened);
    subscription *existing = find_subscription(link, stream);
    if (existing)
        *existing = link->subscriptions.items[--link->subscriptions.count];
    unlock(link);
}

static void link_peek(log_link *opened, uint32_t id)
{
    memory_link *link = lock(opened);
    const log_stream *stream = find_stream(link, id);
    answer(link, (log_news){NEWS_TAIL, id, stream->keyframe ? stream->tail : 0});
    unlock(link);
}

static void link_remove(log_link *opened, uint32_t id, uint64_t epoch)
{
    memory_link *link = lock(opened);
    log_stream *stream = find_stream(link, id);
    if (stream->epoch <= epoch && stream->incarnation == link->incarnation)
        drop_stream(link->owner, stream);
    wake_followers(link->owner, id);
    unlock(link);
}

static void link_sweep(log_link *opened)
{
    memory_link *link = lock(opened);
    const id_map *streams = &link->owner->streams;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (uint32_t index = 0; index < streams->capacity; index++) {
        log_stream *stream = streams->entries[index].value;
        if (stream && stream->id != DIRECTOR_ADDRESS && stream->incarnation != link->incarnation)
            g_ptr_array_add(others, stream);
    }
    for (guint index = 0; index < others->len; index++)
        drop_stream(link->owner, others->pdata[index]);
    unlock(link);
}

static void link_push(log_link *opened, uint32_t inbox, cursor bytes)
{
    log_bytes *pushed = log_bytes_copy(bytes.at, bytes.left);
    memory_link *link = lock(opened);
    const GPtrArray *listeners =
        id_map_get(&link->owner->listeners, key_of(link->incarnation, inbox));
    for (guint index = 0; listeners && index < listeners->len; index++) {
        memory_link *listener = listeners->pdata[index];
        if (listener->pushed_bytes >= LOG_INBOX_BYTES)
            continue;
        listener->pushed_bytes += pushed->size;
        answer(listener, (log_news){NEWS_MESSAGES, inbox, .bytes = log_bytes_share(pushed)});
    }
    unlock(link);
    log_bytes_release(pushed);
}

static void stop_listening(memory_link *link)
{
    if (!link->inbox_key)
        return;
    GPtrArray *listeners = id_map_get(&link->owner->listeners, link->inbox_key);
    g_ptr_array_remove(listeners, link);
    if (listeners->len)
        return;
    id_map_remove(&link->owner->listeners, link->inbox_key);
    g_ptr_array_unref(listeners);
}

static void link_listen(log_link *opened, uint32_t inbox)
{
    memory_link *link = lock(opened);
    stop_listening(link);
    link->inbox_key = key_of(link->incarnation, inbox);
    GPtrArray *listeners = id_map_get(&link->owner->listeners, link->inbox_key);
    listeners = listeners ? listeners : g_ptr_array_new();
    g_ptr_array_add(listeners, link);
    id_map_put(&link->owner->listeners, link->inbox_key, listeners);
    unlock(link);
}

static void link_poll(log_link *opened, log_news_list *news)
{
    memory_link *link = lock(opened);
    log_news_move(news, &link->answers);
    link->pushed_bytes = 0;
    for (uint32_t index = 0; index < link->subscriptions.count; index++) {
        subscription *reading = &link->subscriptions.items[index];
        poll_stream(find_stream(link, reading->stream), reading, news);
    }
    unlock(link);
}

static void link_close(log_link *opened)
{
    memory_link *link = lock(opened);
    g_ptr_array_remove_fast(link->owner->waiting_links, link);
    stop_listening(link);
    unlock(link);
    log_news_release(&link->answers);
    free(link->subscriptions.items);
    g_free(link);
}

static log_link *open_link(log_service *service, log_waker waker)
{
    static const log_operations operations = {.enter = link_enter,
                                              .append = link_append,
                                              .take_over = link_take_over,
                                              .follow = link_follow,
                                              .unfollow = link_unfollow,
                                              .peek = link_peek,
                                              .remove = link_remove,
                                              .sweep = link_sweep,
                                              .push = link_push,
                                              .listen = link_listen,
                                              .poll = link_poll,
                                              .close = link_close};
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
    for (uint32_t index = 0; index < log->streams.capacity; index++)
        g_clear_pointer((log_stream **)&log->streams.entries[index].value, free_stream);
    free(log->streams.entries);
    free(log->listeners.entries);
    g_ptr_array_unref(log->waiting_links);
    pthread_mutex_destroy(&log->lock);
    g_free(log);
}

log_service *memory_log_create(void)
{
    return memory_log_create_with(NULL);
}

log_service *memory_log_create_with(log_journal *journal)
{
    memory_log *log = g_new0(memory_log, 1);
    log->journal = journal;
    log->service = (log_service){open_link, destroy};
    log->waiting_links = g_ptr_array_new();
    pthread_mutex_init(&log->lock, NULL);
    return &log->service;
}

void memory_log_look(log_link *opened, uint32_t stream, uint64_t *epoch, uint64_t *tail)
{
    memory_link *link = lock(opened);
    *epoch = find_stream(link, stream)->epoch;
    *tail = find_stream(link, stream)->tail;
    unlock(link);
}

void memory_log_lose(log_link *opened, uint32_t id)
{
    memory_link *link = lock(opened);
    for (uint32_t index = 0; index < link->owner->streams.capacity; index++) {
        log_stream *stream = link->owner->streams.entries[index].value;
        if (stream && stream->id == id)
            make_void(link->owner, stream);
    }
    unlock(link);
}

void memory_log_lose_tail(log_link *opened, uint32_t id, uint32_t frames)
{
    memory_link *link = lock(opened);
    log_stream *stream = find_stream(link, id);
    frames = MIN(frames, stream->keyframe ? stream->tail - stream->keyframe : 0);
    stream->tail -= frames;
    forget_frames(stream, stream->frames->len - frames, frames);
    unlock(link);
}

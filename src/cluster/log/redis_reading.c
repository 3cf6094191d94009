/* Following a stream. Frames come by its channel. Whenever that may have left one out, or says
   anything else, the reader asks redis.lua for what follows the last that it has. */
#include "cluster/log/redis_link.h"

enum { SILENT_TURNS = 200 / REDIS_TURN_MS, MOST_UNPOLLED_FRAMES = 4096 };

typedef struct stream_place {
    uint64_t mark, number;
} stream_place;

typedef struct stream_reading {
    redis_listener listener;
    redis_link *link;
    uint32_t stream;
    uint64_t mark; /* The stream's, when the reader last heard of it. */
    uint64_t next; /* 0 until it has started. */
    log_news_list ready;
    log_news_list gathered; /* A restart, which is held until it reaches `goal`. */
    uint64_t goal;
    uint64_t serial;   /* Of the request that is out, or 0. */
    stream_place told; /* The latest that the channel said meanwhile. */
    bool was_told, may_have_missed;
    bool is_followed; /* Or else only a `take_over` that is out has made it. */
    uint32_t silent_turns;
} stream_reading;

static stream_reading *find_reading(const redis_link *link, uint32_t stream)
{
    return id_map_get(&link->readings, stream + UINT64_C(1));
}

static void start_afresh(stream_reading *reading)
{
    log_news_clear(&reading->ready);
    log_news_clear(&reading->gathered);
    reading->mark = 0;
    reading->next = 0;
}

/* Asking --------------------------------------------------------------------------------------- */

static void on_read(const redis_request *request, const redisReply *reply);

/* The answer to any earlier request will be ignored. */
static void send_numbered(stream_reading *reading, redis_request *request, stream_place after)
{
    reading->serial = ++reading->link->last_serial;
    reading->was_told = false;
    reading->may_have_missed = false;
    request->number = reading->serial;
    redis_request_add_number(request, after.mark);
    redis_request_add_number(request, after.number);
    redis_link_send(reading->link, request);
}

static void read_on(stream_reading *reading)
{
    redis_request request = redis_link_request(reading->link, "read", reading->stream, 0);
    request.answered = on_read;
    send_numbered(reading, &request, (stream_place){reading->mark, reading->next});
}

static void add_frame(stream_reading *reading, log_news_list *news, const void *bytes, size_t size)
{
    *ARRAY_PUSH(*news) =
        (log_news){NEWS_FRAME, reading->stream, reading->next, log_bytes_copy(bytes, size)};
    reading->next++;
}

/* redis.lua describes it. After any other reply, silence makes the reader ask again. */
static bool is_piece(const redisReply *reply)
{
    return (reply->elements == 2 || reply->elements >= 4) && reply->element[0]->str;
}

/* Returns whether the stream has more. */
static bool take_piece(stream_reading *reading, const redisReply *piece)
{
    if (!is_piece(piece))
        return false;
    uint64_t mark = g_ascii_strtoull(piece->element[0]->str, NULL, 10);
    uint64_t tail = piece->element[1]->integer;
    bool is_shown = piece->elements > 2;
    bool restarts = is_shown && piece->element[2]->integer;
    if (mark != reading->mark || restarts) {
        log_news_clear(&reading->gathered);
        reading->mark = mark;
        reading->next = 0;
        if (!tail)
            *ARRAY_PUSH(reading->ready) = (log_news){NEWS_VOID, reading->stream, mark};
    }
    if (restarts) {
        *ARRAY_PUSH(reading->gathered) = (log_news){NEWS_RESTART, reading->stream};
        reading->next = piece->element[3]->integer;
        reading->goal = tail;
    }
    log_news_list *news = reading->gathered.count ? &reading->gathered : &reading->ready;
    for (size_t index = 4; index < piece->elements; index++)
        add_frame(reading, news, piece->element[index]->str, piece->element[index]->len);
    if (reading->gathered.count && reading->next > reading->goal) {
        *ARRAY_PUSH(*news) = (log_news){NEWS_CAUGHT_UP, reading->stream, reading->next - 1};
        log_news_move(&reading->ready, news);
    }
    return is_shown && reading->next <= tail;
}

static bool is_news(const stream_reading *reading, stream_place told)
{
    return told.mark != reading->mark || (told.number && told.number >= reading->next);
}

static void take_reply(stream_reading *reading, const redisReply *piece)
{
    reading->serial = 0;
    reading->silent_turns = 0;
    if (take_piece(reading, piece) || reading->may_have_missed ||
        (reading->was_told && is_news(reading, reading->told)))
        read_on(reading);
    if (reading->ready.count)
        redis_link_wake(reading->link);
}

static stream_reading *find_asker(const redis_request *request)
{
    stream_reading *reading = find_reading(request->user, request->stream);
    return reading && reading->serial == request->number ? reading : NULL;
}

static void on_read(const redis_request *request, const redisReply *reply)
{
    if (find_asker(request))
        take_reply(find_asker(request), reply);
    redis_link_release(request->user);
}

static void on_taken_over(const redis_request *request, const redisReply *reply)
{
    redis_link *link = request->user;
    stream_reading *reading = find_asker(request);
    bool is_fenced = reply && !reply->elements;
    if (is_fenced)
        redis_link_answer(link, (log_news){NEWS_FENCED, request->stream});
    if (reading && reply && !is_fenced) {
        reading->is_followed = true;
        start_afresh(reading);
        take_reply(reading, reply);
        log_news_move(&link->answers, &reading->ready); /* Before the answers to later requests. */
    } else if (reading && reading->is_followed) {
        read_on(reading);
    } else if (reading) {
        redis_reading_unfollow(&link->link, request->stream);
    }
    redis_link_release(link);
}

/* Listening ------------------------------------------------------------------------------------ */

static uint64_t take_decimal(cursor *in)
{
    uint64_t number = 0;
    while (in->left && g_ascii_isdigit(*in->at))
        number = number * 10 + take_u8(in) - '0';
    return number;
}

static void on_heard(redis_listener *listener, cursor bytes)
{
    stream_reading *reading = listener->user;
    stream_place told = {.mark = take_decimal(&bytes)};
    take_u8(&bytes);
    told.number = take_decimal(&bytes);
    bool has_frame = take_u8(&bytes) == ' ';
    if (reading->serial) {
        reading->told = told;
        reading->was_told = true;
        return;
    }
    if (reading->ready.count > MOST_UNPOLLED_FRAMES)
        start_afresh(reading);
    if (has_frame && told.mark == reading->mark && told.number == reading->next) {
        add_frame(reading, &reading->ready, bytes.at, bytes.left);
        reading->silent_turns = 0;
        redis_link_wake(reading->link);
    } else if (is_news(reading, told)) {
        read_on(reading);
    }
}

static void on_subscribed(redis_listener *listener)
{
    stream_reading *reading = listener->user;
    reading->may_have_missed = true;
    if (!reading->serial)
        read_on(reading);
}

/* A link's readings ---------------------------------------------------------------------------- */

static stream_reading *open_reading(redis_link *link, uint32_t stream)
{
    stream_reading *reading = find_reading(link, stream);
    if (reading)
        return reading;
    reading = g_new(stream_reading, 1);
    *reading = (stream_reading){{on_heard, on_subscribed, reading}, link, stream};
    id_map_put(&link->readings, stream + UINT64_C(1), reading);
    const redis_name name = redis_link_stream_name(link, stream);
    redis_channels_add(&link->owner->channels, &name, &reading->listener);
    return reading;
}

static void free_reading(stream_reading *reading)
{
    redis_channels_remove(&reading->link->owner->channels, &reading->listener);
    log_news_release(&reading->ready);
    log_news_release(&reading->gathered);
    g_free(reading);
}

void redis_reading_take_over(log_link *opened, uint32_t stream, uint64_t epoch)
{
    redis_link *link = (redis_link *)opened;
    stream_reading *reading = open_reading(link, stream);
    /* A restart from before must not pass for the answer. */
    if (reading->ready.count)
        start_afresh(reading);
    redis_request request = redis_link_request(link, "take", stream, epoch);
    request.answered = on_taken_over;
    request.waits = true;
    send_numbered(reading, &request, (stream_place){0});
}

void redis_reading_follow(log_link *opened, uint32_t stream)
{
    stream_reading *reading = open_reading((redis_link *)opened, stream);
    reading->is_followed = true;
    start_afresh(reading);
    read_on(reading);
}

void redis_reading_unfollow(log_link *opened, uint32_t stream)
{
    redis_link *link = (redis_link *)opened;
    stream_reading *reading = find_reading(link, stream);
    if (!reading)
        return;
    id_map_remove(&link->readings, stream + UINT64_C(1));
    free_reading(reading);
}

void redis_readings_poll(redis_link *link, log_news_list *news)
{
    for (uint32_t index = 0; index < link->readings.capacity; index++) {
        stream_reading *reading = link->readings.entries[index].value;
        if (reading && reading->ready.count)
            log_news_move(news, &reading->ready);
    }
}

/* Nothing is published when a key is flushed or evicted. */
void redis_readings_tend(redis_link *link)
{
    for (uint32_t index = 0; index < link->readings.capacity; index++) {
        stream_reading *reading = link->readings.entries[index].value;
        if (reading && !reading->serial && ++reading->silent_turns > SILENT_TURNS)
            read_on(reading);
    }
}

void redis_readings_close(redis_link *link)
{
    for (uint32_t index = 0; index < link->readings.capacity; index++)
        g_clear_pointer((stream_reading **)&link->readings.entries[index].value, free_reading);
    free(link->readings.entries);
    link->readings = (id_map){0};
}

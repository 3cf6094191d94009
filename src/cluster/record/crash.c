#include "cluster/record/crash.h"

#include "base/compress.h"
#include "base/error.h"
#include "base/file.h"
#include "model/schema/lineage.h"

#define CRASH_MAGIC "THRONGCR"
enum { CRASH_VERSION = 2, CRASH_MAGIC_BYTES = 8, MOST_FILE_BYTES = 1 << 30 };

/* No shard follows this one, so the file has the world's lineage as its frame. */
enum { LINEAGE_STREAM = DIRECTOR_ADDRESS };

static void write_news(const log_news *news, cursor bytes, buffer *out)
{
    put_u8(out, news->kind);
    put_u32(out, news->stream);
    put_varint(out, news->number);
    put_blob(out, bytes.at, bytes.left);
}

static void keep_news(crash_capture *capture, const log_news *news)
{
    write_news(news, news->bytes ? log_cursor(news->bytes) : (cursor){0}, &capture->news);
}

void crash_begin(crash_capture *capture)
{
    const tick_inputs *inputs = capture->inputs;
    log_link *link = capture->link;
    link->log->enter(link, inputs->plan->nonce);
    link->log->follow(link, inputs->shard);
    for (uint32_t index = 0; index < inputs->neighbours->streams.count; index++)
        link->log->follow(link, inputs->neighbours->streams.items[index].id);
    capture->streams_awaited = 1 + inputs->neighbours->streams.count;
    for (uint32_t index = 0; index < inputs->pushes->count; index++)
        keep_news(capture, &(log_news){.kind = NEWS_MESSAGES,
                                       .stream = inputs->shard,
                                       .bytes = inputs->pushes->items[index].bytes});
}

/* Whether the shard had read this when it crashed. The log has gone on since then. */
static bool was_read(const tick_inputs *inputs, const log_news *news)
{
    frame read;
    const followed_stream *stream = follower_find(inputs->neighbours, news->stream);
    return news->kind != NEWS_FRAME || !stream ||
           (frame_read(log_cursor(news->bytes), &read) && read.head.tick <= stream->tick);
}

bool crash_poll(crash_capture *capture)
{
    log_news_list arrived = {0};
    capture->link->log->poll(capture->link, &arrived);
    for (uint32_t index = 0; index < arrived.count; index++) {
        const log_news *news = &arrived.items[index];
        capture->has_heard = true;
        capture->streams_awaited -= news->kind == NEWS_CAUGHT_UP || news->kind == NEWS_VOID;
        if (news->kind <= NEWS_CAUGHT_UP && was_read(capture->inputs, news))
            keep_news(capture, news);
    }
    log_news_release(&arrived);
    return !capture->streams_awaited;
}

bool crash_write(const crash_capture *capture, const char *path, throng_error *error)
{
    const tick_inputs *inputs = capture->inputs;
    buffer part = {0};
    buffer plain = {0};
    layout_write(inputs->plan, NULL, &part);
    put_text(&plain, inputs->plan->folder);
    put_blob(&plain, part.items, part.count);
    put_u32(&plain, inputs->shard);
    put_varint(&plain, inputs->tick);
    put_bytes(&plain, capture->news.items, capture->news.count);
    part.count = 0;
    lineage_write(inputs->game->schema, &part);
    write_news(&(log_news){.kind = NEWS_FRAME, .stream = LINEAGE_STREAM},
               cursor_over(part.items, part.count), &plain);
    part.count = 0;
    put_bytes(&part, CRASH_MAGIC, CRASH_MAGIC_BYTES);
    put_u32(&part, CRASH_VERSION);
    compress_bytes(cursor_over(plain.items, plain.count), &part);
    g_autoptr(GError) problem = NULL;
    bool ok = g_file_set_contents_full(path, (char *)part.items, part.count,
                                       G_FILE_SET_CONTENTS_CONSISTENT, 0600, &problem);
    free(part.items);
    free(plain.items);
    return ok || error_set(error, THRONG_FAILED, "%s", problem->message);
}

static bool read_contents(crash_file *file, cursor in, throng_error *error)
{
    char magic[CRASH_MAGIC_BYTES];
    take_bytes(&in, magic, sizeof magic);
    uint32_t version = take_u32(&in);
    if (memcmp(magic, CRASH_MAGIC, sizeof magic) != 0)
        return error_set(error, THRONG_INVALID, "%s is no crash file", file->path);
    if (version > CRASH_VERSION)
        return error_set(error, THRONG_INVALID,
                         "%s is of version %u, and this release reads %d; upgrade Throng",
                         file->path, version, CRASH_VERSION);
    bool is_whole = compress_expand(in, &file->plain);
    in = cursor_over(file->plain.items, file->plain.count);
    take_text(&in, file->folder, sizeof file->folder);
    is_whole = is_whole && layout_read(take_blob(&in), &file->plan, NULL);
    file->shard = layout_find_shard(&file->plan, take_u32(&in));
    file->tick = take_varint(&in);
    file->news = in;
    return (is_whole && file->shard && !in.failed) ||
           error_set(error, THRONG_INVALID, "%s is damaged", file->path);
}

bool crash_read(crash_file *file, const char *path, throng_error *error)
{
    *file = (crash_file){.path = path};
    size_t size;
    g_autofree char *contents = file_read(path, MOST_FILE_BYTES, &size, error);
    return contents && read_contents(file, cursor_over(contents, size), error);
}

void crash_release(crash_file *file)
{
    layout_release(&file->plan);
    free(file->plain.items);
}

/* A link that gives what the file holds, and takes nothing. */
typedef struct saved_link {
    log_link link;
    cursor saved;
    log_news_list news;
} saved_link;

static void offer(saved_link *link, uint32_t stream, bool messages)
{
    for (cursor in = link->saved; in.left;) {
        log_news news = {.kind = take_count(&in, NEWS_MESSAGES)};
        news.stream = take_u32(&in);
        news.number = take_varint(&in);
        cursor bytes = take_blob(&in);
        if (news.stream != stream || (news.kind == NEWS_MESSAGES) != messages)
            continue;
        news.bytes = log_bytes_copy(bytes.at, bytes.left);
        *ARRAY_PUSH(link->news) = news;
    }
}

static void saved_follow(log_link *link, uint32_t stream)
{
    offer((saved_link *)link, stream, false);
}

static void saved_unfollow(log_link *link, uint32_t stream)
{
    (void)link;
    (void)stream;
}

static void saved_take_over(log_link *link, uint32_t stream, uint64_t epoch)
{
    (void)epoch;
    saved_follow(link, stream);
}

static void saved_listen(log_link *link, uint32_t inbox)
{
    offer((saved_link *)link, inbox, true);
}

static void saved_enter(log_link *link, uint64_t incarnation)
{
    (void)link;
    (void)incarnation;
}

static void saved_poll(log_link *link, log_news_list *news)
{
    log_news_move(news, &((saved_link *)link)->news);
}

static void saved_append(log_link *link, log_entry *entry)
{
    (void)link;
    log_entry_release(entry);
}

static void saved_close(log_link *link)
{
    log_news_release(&((saved_link *)link)->news);
}

bool crash_run(const crash_file *file, const loaded_game *game, const shard_hooks *hooks,
               throng_error *error)
{
    static const log_operations operations = {.enter = saved_enter,
                                              .append = saved_append,
                                              .take_over = saved_take_over,
                                              .follow = saved_follow,
                                              .unfollow = saved_unfollow,
                                              .listen = saved_listen,
                                              .poll = saved_poll,
                                              .close = saved_close};
    if (game->hash != file->plan.game_hash)
        return error_set(error, THRONG_INVALID, "%s has another schema, map or tick rate than %s",
                         game->folder, file->path);
    saved_link link = {.link = {.log = &operations}, .saved = file->news};
    offer(&link, LINEAGE_STREAM, false);
    if (link.news.count)
        lineage_follow(game->schema,
                       lineage_read(log_cursor(link.news.items->bytes), game->tick_us));
    log_news_clear(&link.news);
    throng_shard *shard = shard_create(game, hooks, &link.link, &file->plan, file->shard);
    shard_poll(shard);
    bool ran = shard_tick(shard, file->tick);
    shard_destroy(shard);
    return ran || error_set(error, THRONG_INVALID, "%s lacks what its tick needs", file->path);
}

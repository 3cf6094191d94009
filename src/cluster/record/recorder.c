#include "cluster/record/recorder.h"

#include "base/compress.h"
#include "base/error.h"
#include "cluster/record/format.h"
#include "cluster/record/set_aside.h"
#include "model/geometry/boxes.h"
#include "model/wire/frame.h"
#include "model/wire/layout.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

enum { FRAMES_WITH_KEYFRAME = KEYFRAME_INTERVAL + KEYFRAME_SLICES };

typedef struct taped_stream {
    uint32_t id;
    uint64_t tick;
    /* Enough frames have come since block `resume`. `frames` have since block `candidate`. */
    uint32_t resume, candidate, frames;
} taped_stream;

typedef struct taped_item {
    uint64_t tick;
    uint32_t stream;
    log_bytes *frame; /* NULL where the stream starts again. */
} taped_item;

struct recorder {
    char *path;
    FILE *file;
    uint32_t ticks_a_block;
    log_link *link;
    log_news_list news;
    layout plan;
    ARRAY(taped_stream) streams;
    GArray *items; /* Of the next block. */
    uint32_t blocks, resume;
    uint64_t newest_tick, written_tick;
};

static bool write_block(recorder *tape, block_head head, buffer *plain, throng_error *error)
{
    buffer packed = {0};
    compress_bytes(cursor_over(plain->items, plain->count), &packed);
    head.size = packed.count;
    bool ok = fwrite(&head, sizeof head, 1, tape->file) &&
              fwrite(packed.items, packed.count, 1, tape->file) && fflush(tape->file) == 0;
    free(packed.items);
    free(plain->items);
    return ok || error_set(error, THRONG_FAILED, "cannot write %s: %m", tape->path);
}

static bool write_head(recorder *tape, const loaded_game *game, throng_error *error)
{
    fputs(RECORDING_MAGIC, tape->file);
    fwrite(&(uint32_t){RECORDING_VERSION}, sizeof(uint32_t), 1, tape->file);
    buffer head = {0};
    buffer part = {0};
    put_text(&head, game->name);
    put_varint(&head, game->tick_us);
    schema_write(game->schema, ACCESS_SERVER, &part);
    put_blob(&head, part.items, part.count);
    part.count = 0;
    geometry_write(game->geometry, &part);
    put_blob(&head, part.items, part.count);
    free(part.items);
    return write_block(tape, (block_head){0}, &head, error);
}

static bool holds_something_else(const char *path)
{
    char magic[RECORDING_MAGIC_BYTES] = {0};
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    size_t size = fread(magic, 1, sizeof magic, file);
    fclose(file);
    return size && memcmp(magic, RECORDING_MAGIC, sizeof magic) != 0;
}

/* It will hold hidden fields and the names of accounts. */
static FILE *open_private(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return NULL;
    /* An empty file may have been there already. A pipe or a device keeps its mode. */
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        fchmod(descriptor, 0600);
    return fdopen(descriptor, "wb");
}

recorder *recorder_open(const char *path, const loaded_game *game, throng_error *error)
{
    if (holds_something_else(path)) {
        error_set(error, THRONG_INVALID, "%s exists, and is no recording; choose another name",
                  path);
        return NULL;
    }
    if (!set_aside(path, error))
        return NULL;
    FILE *file = open_private(path);
    if (!file) {
        error_set(error, THRONG_INVALID, "cannot write %s: %m", path);
        return NULL;
    }
    recorder *tape = g_new(recorder, 1);
    *tape = (recorder){g_strdup(path), file, MAX(1000000 / game->tick_us, 1),
                       .items = g_array_new(FALSE, FALSE, sizeof(taped_item))};
    if (write_head(tape, game, error))
        return tape;
    recorder_close(tape, NULL);
    return NULL;
}

void recorder_follow(recorder *tape, log_link *link)
{
    tape->link = link;
    link->log->follow(link, DIRECTOR_ADDRESS);
}

static taped_stream *find_stream(const recorder *tape, uint32_t id)
{
    for (uint32_t index = 0; index < tape->streams.count; index++) {
        if (tape->streams.items[index].id == id)
            return &tape->streams.items[index];
    }
    return NULL;
}

static void follow_layout(recorder *tape)
{
    for (uint32_t index = tape->streams.count; index-- > 0;) {
        if (layout_find_shard(&tape->plan, tape->streams.items[index].id))
            continue;
        tape->link->log->unfollow(tape->link, tape->streams.items[index].id);
        tape->streams.items[index] = tape->streams.items[--tape->streams.count];
    }
    for (uint32_t index = 0; index < tape->plan.shards.count; index++) {
        uint32_t id = tape->plan.shards.items[index].id;
        if (find_stream(tape, id))
            continue;
        *ARRAY_PUSH(tape->streams) = (taped_stream){id, 0, tape->blocks, tape->blocks};
        tape->link->log->follow(tape->link, id);
    }
}

static void take(recorder *tape, taped_stream *stream, log_news *news)
{
    frame read;
    bool is_frame = news->kind == NEWS_FRAME && frame_read(log_cursor(news->bytes), &read);
    if (!is_frame && (news->kind != NEWS_RESTART || !stream->tick))
        return;
    if (is_frame)
        stream->tick = read.head.tick;
    tape->newest_tick = MAX(tape->newest_tick, stream->tick);
    taped_item item = {stream->tick, stream->id, g_steal_pointer(&news->bytes)};
    g_array_append_val(tape->items, item);
    if (++stream->frames > FRAMES_WITH_KEYFRAME)
        *stream = (taped_stream){stream->id, stream->tick, stream->candidate, tape->blocks};
}

static int compare_ticks(const void *first, const void *second)
{
    uint64_t a = ((const taped_item *)first)->tick;
    uint64_t b = ((const taped_item *)second)->tick;
    return (a > b) - (a < b);
}

static bool write_items(recorder *tape, throng_error *error)
{
    g_array_sort(tape->items, compare_ticks);
    const taped_item *items = (taped_item *)tape->items->data;
    block_head head = {0, tape->resume, items[0].tick, tape->newest_tick};
    buffer plain = {0};
    for (guint index = 0; index < tape->items->len; index++) {
        cursor bytes = items[index].frame ? log_cursor(items[index].frame) : (cursor){0};
        put_varint(&plain, items[index].stream);
        put_blob(&plain, bytes.at, bytes.left);
        log_bytes_release(items[index].frame);
    }
    g_array_set_size(tape->items, 0);
    tape->written_tick = tape->newest_tick;
    tape->resume = tape->blocks++;
    for (uint32_t index = 0; index < tape->streams.count; index++)
        tape->resume = MIN(tape->resume, tape->streams.items[index].resume);
    return write_block(tape, head, &plain, error);
}

bool recorder_update(recorder *tape, throng_error *error)
{
    bool lost = false;
    bool replanned = false;
    tape->link->log->poll(tape->link, &tape->news);
    for (uint32_t index = 0; index < tape->news.count; index++) {
        log_news *news = &tape->news.items[index];
        taped_stream *stream = find_stream(tape, news->stream);
        lost |= news->kind == NEWS_LOST;
        if (stream)
            take(tape, stream, news);
        else if (news->kind == NEWS_FRAME && news->stream == DIRECTOR_ADDRESS)
            replanned |= layout_read(log_cursor(news->bytes), &tape->plan, NULL);
    }
    log_news_clear(&tape->news);
    if (replanned)
        follow_layout(tape);
    if (lost)
        return error_set(error, THRONG_FAILED, "the log has lost the world, so %s ends here",
                         tape->path);
    return tape->newest_tick < tape->written_tick + tape->ticks_a_block || write_items(tape, error);
}

bool recorder_close(recorder *tape, throng_error *error)
{
    bool ok = !tape->items->len || write_items(tape, error);
    fclose(tape->file);
    if (tape->link)
        tape->link->log->close(tape->link);
    log_news_release(&tape->news);
    layout_release(&tape->plan);
    free(tape->streams.items);
    g_array_unref(tape->items);
    g_free(tape->path);
    g_free(tape);
    return ok;
}

#include "cluster/record/recorder.h"

#include "base/compress.h"
#include "base/error.h"
#include "cluster/record/format.h"
#include "cluster/record/set_aside.h"
#include "model/map/loaded_map.h"
#include "model/schema/lineage.h"
#include "model/wire/frame.h"
#include "model/wire/layout.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

enum { FRAMES_WITH_KEYFRAME = KEYFRAME_INTERVAL + KEYFRAME_SLICES };

typedef struct recorded_stream {
    uint32_t id;
    uint64_t tick;
    uint32_t resume;    /* Reading from this block on gives a whole keyframe of the stream. */
    uint32_t candidate; /* A later block, which becomes `resume` once it does too. */
    uint32_t frames;    /* Since `candidate`. */
} recorded_stream;

typedef struct pending_frame {
    uint64_t tick;
    uint32_t stream;
    log_bytes *frame; /* NULL where the stream starts again. */
    uint32_t size;    /* Of the part that is kept. */
} pending_frame;

struct recorder {
    char *path;
    FILE *file;
    uint32_t ticks_a_block, generation;
    buffer head;
    bool is_outdated; /* The world has gone back to a save, or has a later schema. */
    log_link *link;
    log_news_list news;
    layout plan;
    ARRAY(recorded_stream) streams;
    GArray *items; /* Of the next block. */
    uint32_t blocks, resume;
    uint64_t newest_tick, written_tick;
};

static bool write_block(recorder *self, block_head head, const buffer *plain, throng_error *error)
{
    buffer packed = {0};
    compress_bytes(cursor_over(plain->items, plain->count), &packed);
    head.size = packed.count;
    bool ok = fwrite(&head, sizeof head, 1, self->file) &&
              fwrite(packed.items, packed.count, 1, self->file) && fflush(self->file) == 0;
    free(packed.items);
    return ok || error_set(error, THRONG_FAILED, "cannot write %s: %m", self->path);
}

static buffer describe_game(const loaded_game *game)
{
    buffer head = {0};
    buffer part = {0};
    put_text(&head, game->name);
    put_varint(&head, game->tick_us);
    lineage_write(game->schema, &part);
    put_blob(&head, part.items, part.count);
    put_blob(&head, game->map->bytes.items, game->map->bytes.count);
    for (uint32_t index = 0; index < game->areas.all.count; index++) {
        const game_area *area = &game->areas.all.items[index];
        put_u64(&head, area->key);
        put_text(&head, area->name);
        put_blob(&head, area->map->bytes.items,
                 area->map == game->map ? 0 : area->map->bytes.count);
    }
    free(part.items);
    return head;
}

static bool write_head(recorder *self, throng_error *error)
{
    fputs(RECORDING_MAGIC, self->file);
    fwrite(&(uint32_t){RECORDING_VERSION}, sizeof(uint32_t), 1, self->file);
    return write_block(self, (block_head){0}, &self->head, error);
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
    recorder *self = g_new(recorder, 1);
    *self = (recorder){.path = g_strdup(path),
                       .file = file,
                       .head = describe_game(game),
                       .generation = game->schema->generation,
                       .ticks_a_block = MAX(1000000 / game->tick_us, 1),
                       .items = g_array_new(FALSE, FALSE, sizeof(pending_frame))};
    if (write_head(self, error))
        return self;
    recorder_close(self, NULL);
    return NULL;
}

void recorder_follow(recorder *self, log_link *link)
{
    self->link = link;
    link->log->follow(link, DIRECTOR_ADDRESS);
}

static recorded_stream *find_stream(const recorder *self, uint32_t id)
{
    for (uint32_t index = 0; index < self->streams.count; index++) {
        if (self->streams.items[index].id == id)
            return &self->streams.items[index];
    }
    return NULL;
}

static void follow_layout(recorder *self)
{
    for (uint32_t index = self->streams.count; index-- > 0;) {
        if (layout_find_shard(&self->plan, self->streams.items[index].id))
            continue;
        self->link->log->unfollow(self->link, self->streams.items[index].id);
        self->streams.items[index] = self->streams.items[--self->streams.count];
    }
    for (uint32_t index = 0; index < self->plan.shards.count; index++) {
        uint32_t id = self->plan.shards.items[index].id;
        if (find_stream(self, id))
            continue;
        *ARRAY_PUSH(self->streams) =
            (recorded_stream){.id = id, .resume = self->blocks, .candidate = self->blocks};
        self->link->log->follow(self->link, id);
    }
}

static void take(recorder *self, recorded_stream *stream, log_news *news)
{
    frame read;
    bool is_frame = news->kind == NEWS_FRAME && frame_read(log_cursor(news->bytes), &read);
    self->is_outdated |= is_frame && read.head.generation > self->generation;
    if (self->is_outdated || (!is_frame && (news->kind != NEWS_RESTART || !stream->tick)))
        return;
    if (is_frame)
        stream->tick = read.head.tick;
    self->newest_tick = MAX(self->newest_tick, stream->tick);
    pending_frame item = {.tick = stream->tick,
                          .stream = stream->id,
                          .frame = g_steal_pointer(&news->bytes),
                          .size = is_frame ? read.parts_end : 0};
    g_array_append_val(self->items, item);
    stream->frames++;
    if (stream->frames > FRAMES_WITH_KEYFRAME) {
        stream->resume = stream->candidate;
        stream->candidate = self->blocks;
        stream->frames = 0;
    }
}

static int compare_ticks(const void *first, const void *second)
{
    uint64_t a = ((const pending_frame *)first)->tick;
    uint64_t b = ((const pending_frame *)second)->tick;
    return (a > b) - (a < b);
}

static bool write_items(recorder *self, throng_error *error)
{
    g_array_sort(self->items, compare_ticks);
    const pending_frame *items = (pending_frame *)self->items->data;
    block_head head = {
        .resume = self->resume, .first_tick = items[0].tick, .last_tick = self->newest_tick};
    buffer plain = {0};
    for (guint index = 0; index < self->items->len; index++) {
        put_varint(&plain, items[index].stream);
        const log_bytes *kept = items[index].frame;
        put_blob(&plain, kept ? kept->data : NULL, kept ? items[index].size : 0);
        log_bytes_release(items[index].frame);
    }
    g_array_set_size(self->items, 0);
    self->written_tick = self->newest_tick;
    self->resume = self->blocks++;
    for (uint32_t index = 0; index < self->streams.count; index++)
        self->resume = MIN(self->resume, self->streams.items[index].resume);
    bool ok = write_block(self, head, &plain, error);
    free(plain.items);
    return ok;
}

bool recorder_update(recorder *self, throng_error *error)
{
    uint64_t nonce = self->plan.nonce;
    bool replanned = false;
    self->link->log->poll(self->link, &self->news);
    for (uint32_t index = 0; index < self->news.count; index++) {
        log_news *news = &self->news.items[index];
        recorded_stream *stream = find_stream(self, news->stream);
        if (stream)
            take(self, stream, news);
        else if (news->kind == NEWS_FRAME && news->stream == DIRECTOR_ADDRESS)
            replanned |= layout_read(log_cursor(news->bytes), &self->plan, NULL);
    }
    log_news_clear(&self->news);
    self->is_outdated |= nonce && self->plan.nonce != nonce;
    if (self->is_outdated)
        return true;
    if (replanned && !nonce)
        self->link->log->enter(self->link, self->plan.nonce);
    if (replanned)
        follow_layout(self);
    return self->newest_tick < self->written_tick + self->ticks_a_block || write_items(self, error);
}

const layout *recorder_get_layout(const recorder *self)
{
    return &self->plan;
}

bool recorder_suits(const recorder *self, const loaded_game *game)
{
    buffer head = describe_game(game);
    bool is_same =
        head.count == self->head.count && memcmp(head.items, self->head.items, head.count) == 0;
    free(head.items);
    return is_same && !self->is_outdated;
}

bool recorder_close(recorder *self, throng_error *error)
{
    bool ok = !self->items->len || write_items(self, error);
    fclose(self->file);
    if (self->link)
        self->link->log->close(self->link);
    log_news_release(&self->news);
    layout_release(&self->plan);
    free(self->streams.items);
    free(self->head.items);
    g_array_unref(self->items);
    g_free(self->path);
    g_free(self);
    return ok;
}

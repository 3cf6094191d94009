#include "cluster/record/recording.h"

#include "base/compress.h"
#include "base/error.h"
#include "model/entities/listing.h"
#include "model/geometry/boxes.h"
#include "model/schema/lineage.h"

/* A stream that is silent for this long has closed. */
enum { STREAM_PATIENCE_TICKS = 1000 };

static bool take_block(cursor *in, recorded_block *block)
{
    take_bytes(in, &block->head, sizeof block->head);
    block->bytes = take_span(in, block->head.size);
    return !in->failed;
}

static bool read_head(recording *self, cursor *in)
{
    recorded_block block;
    if (!take_block(in, &block) || !compress_expand(block.bytes, &self->plain))
        return false;
    cursor head = cursor_over(self->plain.items, self->plain.count);
    take_text(&head, self->name, sizeof self->name);
    self->tick_us = take_count(&head, 1000000);
    cursor schema_bytes = take_blob(&head);
    cursor geometry_bytes = take_blob(&head);
    put_bytes(&self->areas, head.at, head.left);
    self->schema = lineage_read(schema_bytes, self->tick_us);
    self->geometry = geometry_read(&geometry_bytes);
    return self->tick_us && self->schema && self->geometry;
}

bool recording_find_area(const recording *self, throng_id instance, recorded_area *found)
{
    cursor purpose = listing_purpose(&self->table, instance);
    uint64_t wanted = purpose.left ? take_varint(&purpose) : instance;
    for (cursor rest = cursor_over(self->areas.items, self->areas.count); rest.left;) {
        uint64_t key = take_u64(&rest);
        take_text(&rest, found->name, sizeof found->name);
        found->geometry = take_blob(&rest);
        if (key == wanted && !rest.failed)
            return g_utf8_validate(found->name, -1, NULL);
    }
    return false;
}

static bool read_index(recording *self, const char *path, throng_error *error)
{
    cursor in =
        cursor_over(g_mapped_file_get_contents(self->file), g_mapped_file_get_length(self->file));
    char magic[RECORDING_MAGIC_BYTES];
    take_bytes(&in, magic, sizeof magic);
    uint32_t version = take_u32(&in);
    if (memcmp(magic, RECORDING_MAGIC, sizeof magic) != 0)
        return error_set(error, THRONG_INVALID,
                         "%s is no recording; make one with 'throng run --record FILE'", path);
    self->version = version;
    if (version < 1 || version > RECORDING_VERSION)
        return error_set(error, THRONG_INVALID,
                         "%s is of version %u, and this release reads %d; upgrade Throng", path,
                         version, RECORDING_VERSION);
    if (!read_head(self, &in))
        return error_set(error, THRONG_INVALID, "%s is damaged at its start", path);
    for (recorded_block block; in.left && take_block(&in, &block);) {
        if (block.head.resume > self->blocks.count || block.head.last_tick < self->last_tick ||
            block.head.first_tick > block.head.last_tick || block.head.last_tick >> 53) {
            cursor_fail(&in);
            break;
        }
        *ARRAY_PUSH(self->blocks) = block;
        self->last_tick = block.head.last_tick;
    }
    self->is_cut_short = in.failed;
    if (!self->blocks.count)
        return error_set(error, THRONG_INVALID, "%s holds no tick", path);
    self->first_tick = self->blocks.items->head.first_tick;
    return true;
}

static void follow_nothing(log_link *link, uint32_t stream)
{
    (void)link;
    (void)stream;
}

static void rewind_to(recording *self, uint32_t block)
{
    follower_release(&self->shards);
    table_release(&self->table);
    self->table = (entity_table){.schema = self->schema};
    self->shards = (follower){.table = &self->table, .link = &self->nowhere};
    self->next_block = block;
    self->unread = (cursor){0};
    self->tick = 0;
}

recording *recording_open(const char *path, throng_error *error)
{
    static const log_operations operations = {.follow = follow_nothing, .unfollow = follow_nothing};
    g_autoptr(GError) problem = NULL;
    recording *self = g_new(recording, 1);
    *self = (recording){.file = g_mapped_file_new(path, FALSE, &problem),
                        .nowhere = {.log = &operations}};
    if (!self->file)
        error_set(error, THRONG_INVALID, "%s", problem->message);
    if (!self->file || !read_index(self, path, error)) {
        recording_close(self);
        return NULL;
    }
    recording_seek(self, self->first_tick);
    return self;
}

void recording_close(recording *self)
{
    if (!self)
        return;
    rewind_to(self, 0);
    schema_free(self->schema);
    geometry_free(self->geometry);
    free(self->areas.items);
    if (self->file)
        g_mapped_file_unref(self->file);
    free(self->blocks.items);
    free(self->plain.items);
    free(self->nearby.items);
    g_free(self);
}

/* A damaged block ends the recording. */
static bool has_more(recording *self)
{
    while (!self->unread.left && self->next_block < self->blocks.count) {
        self->plain.count = 0;
        if (!compress_expand(self->blocks.items[self->next_block++].bytes, &self->plain)) {
            self->is_cut_short = true;
            self->next_block = self->blocks.count;
        }
        self->unread = cursor_over(self->plain.items, self->plain.count);
    }
    return self->unread.left;
}

/* No stream ever counts as caught up, so keyframes are always applied, and reading can begin
   anywhere. Returns the tick of the first frame that it leaves, or UINT64_MAX. */
static uint64_t apply_up_to(recording *self, uint64_t tick)
{
    while (has_more(self)) {
        cursor rest = self->unread;
        uint32_t stream = take_count(&rest, UINT32_MAX);
        cursor bytes = take_blob(&rest);
        frame read;
        bool is_frame = frame_read(bytes, &read);
        if (is_frame && read.head.tick > tick)
            return read.head.tick;
        self->unread = rest;
        follower_want(&self->shards, stream, STREAM_PATIENCE_TICKS);
        if (!is_frame) {
            follower_take(&self->shards, &(log_news){.kind = NEWS_RESTART, .stream = stream}, NULL);
            continue;
        }
        follower_apply(&self->shards, stream, &read);
        put_bytes(&self->nearby, read.parts[PART_NEARBY].at, read.parts[PART_NEARBY].left);
    }
    return UINT64_MAX;
}

static uint64_t advance_to(recording *self, uint64_t tick)
{
    /* A slot other than 0 tells the table that its user has seen the entity. */
    for (uint32_t index = 0; index < self->table.changed.count; index++)
        self->table.changed.items[index]->slot = 1;
    table_settle(&self->table);
    follower_age(&self->shards);
    self->nearby.count = 0;
    self->tick = tick;
    return apply_up_to(self, tick);
}

bool recording_step(recording *self)
{
    if (self->tick >= self->last_tick || !has_more(self))
        return false;
    advance_to(self, self->tick + 1);
    return true;
}

void recording_seek(recording *self, uint64_t tick)
{
    tick = CLAMP(tick, self->first_tick, self->last_tick);
    uint32_t resume = 0;
    for (uint32_t block = self->blocks.count;
         block-- > 0 && self->blocks.items[block].head.last_tick >= tick;)
        resume = self->blocks.items[block].head.resume;
    if (!self->shards.table || tick < self->tick || self->next_block <= resume)
        rewind_to(self, resume);
    for (uint64_t next = self->tick + 1; self->tick < tick;)
        next = advance_to(self, MIN(next, tick));
}

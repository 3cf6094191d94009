#include "cluster/record/recording.h"

#include "base/compress.h"
#include "base/error.h"
#include "model/geometry/boxes.h"

/* A stream that is silent for this long has closed. */
enum { STREAM_PATIENCE_TICKS = 1000 };

static bool take_block(cursor *in, recorded_block *block)
{
    take_bytes(in, &block->head, sizeof block->head);
    block->bytes = take_span(in, block->head.size);
    return !in->failed;
}

static bool read_head(recording *tape, cursor *in)
{
    recorded_block block;
    if (!take_block(in, &block) || !compress_expand(block.bytes, &tape->plain))
        return false;
    cursor head = cursor_over(tape->plain.items, tape->plain.count);
    take_text(&head, tape->name, sizeof tape->name);
    tape->tick_us = take_count(&head, 1000000);
    tape->schema = schema_read((cursor[]){take_blob(&head)});
    tape->geometry = geometry_read((cursor[]){take_blob(&head)});
    return tape->tick_us && tape->schema && tape->geometry;
}

static bool read_index(recording *tape, const char *path, throng_error *error)
{
    cursor in =
        cursor_over(g_mapped_file_get_contents(tape->file), g_mapped_file_get_length(tape->file));
    char magic[RECORDING_MAGIC_BYTES];
    take_bytes(&in, magic, sizeof magic);
    uint32_t version = take_u32(&in);
    if (memcmp(magic, RECORDING_MAGIC, sizeof magic) != 0)
        return error_set(error, THRONG_INVALID,
                         "%s is no recording; make one with 'throng run --record FILE'", path);
    if (version != RECORDING_VERSION)
        return error_set(error, THRONG_INVALID,
                         "%s is of version %u, and this release reads %d; upgrade Throng", path,
                         version, RECORDING_VERSION);
    if (!read_head(tape, &in))
        return error_set(error, THRONG_INVALID, "%s is damaged at its start", path);
    for (recorded_block block; in.left && take_block(&in, &block);) {
        if (block.head.resume > tape->blocks.count || block.head.last_tick < tape->last_tick ||
            block.head.first_tick > block.head.last_tick || block.head.last_tick >> 53)
            cursor_fail(&in);
        else
            tape->last_tick = (*ARRAY_PUSH(tape->blocks) = block).head.last_tick;
    }
    tape->is_cut_short = in.failed;
    if (!tape->blocks.count)
        return error_set(error, THRONG_INVALID, "%s holds no tick", path);
    tape->first_tick = tape->blocks.items->head.first_tick;
    return true;
}

static void follow_nothing(log_link *link, uint32_t stream)
{
    (void)link;
    (void)stream;
}

static void rewind_to(recording *tape, uint32_t block)
{
    follower_release(&tape->shards);
    table_release(&tape->table);
    tape->table = (entity_table){tape->schema};
    tape->shards = (follower){&tape->table, &tape->nowhere};
    tape->next_block = block;
    tape->unread = (cursor){0};
    tape->tick = 0;
}

recording *recording_open(const char *path, throng_error *error)
{
    static const log_operations operations = {.follow = follow_nothing, .unfollow = follow_nothing};
    g_autoptr(GError) problem = NULL;
    recording *tape = g_new(recording, 1);
    *tape = (recording){.file = g_mapped_file_new(path, FALSE, &problem), .nowhere = {&operations}};
    if (tape->file ? read_index(tape, path, error)
                   : error_set(error, THRONG_INVALID, "%s", problem->message)) {
        recording_seek(tape, tape->first_tick);
        return tape;
    }
    recording_close(tape);
    return NULL;
}

void recording_close(recording *tape)
{
    if (!tape)
        return;
    rewind_to(tape, 0);
    schema_free(tape->schema);
    geometry_free(tape->geometry);
    if (tape->file)
        g_mapped_file_unref(tape->file);
    free(tape->blocks.items);
    free(tape->plain.items);
    free(tape->nearby.items);
    g_free(tape);
}

/* A damaged block ends the recording. */
static bool has_more(recording *tape)
{
    while (!tape->unread.left && tape->next_block < tape->blocks.count) {
        tape->plain.count = 0;
        if (!compress_expand(tape->blocks.items[tape->next_block++].bytes, &tape->plain)) {
            tape->is_cut_short = true;
            tape->next_block = tape->blocks.count;
        }
        tape->unread = cursor_over(tape->plain.items, tape->plain.count);
    }
    return tape->unread.left;
}

/* No stream ever counts as caught up, so keyframes are always applied, and reading can begin
   anywhere. Returns the tick of the first frame that it leaves, or UINT64_MAX. */
static uint64_t apply_up_to(recording *tape, uint64_t tick)
{
    while (has_more(tape)) {
        cursor rest = tape->unread;
        uint32_t stream = take_count(&rest, UINT32_MAX);
        cursor bytes = take_blob(&rest);
        frame read;
        bool is_frame = frame_read(bytes, &read);
        if (is_frame && read.head.tick > tick)
            return read.head.tick;
        tape->unread = rest;
        follower_want(&tape->shards, stream, STREAM_PATIENCE_TICKS);
        if (!is_frame) {
            follower_take(&tape->shards, &(log_news){NEWS_RESTART, stream}, NULL);
            continue;
        }
        follower_apply(&tape->shards, stream, &read);
        put_bytes(&tape->nearby, read.parts[PART_NEARBY].at, read.parts[PART_NEARBY].left);
    }
    return UINT64_MAX;
}

static uint64_t advance_to(recording *tape, uint64_t tick)
{
    for (uint32_t index = 0; index < tape->table.changed.count; index++)
        tape->table.changed.items[index]->slot = 1;
    table_settle(&tape->table);
    follower_age(&tape->shards);
    tape->nearby.count = 0;
    tape->tick = tick;
    return apply_up_to(tape, tick);
}

bool recording_step(recording *tape)
{
    if (tape->tick >= tape->last_tick || !has_more(tape))
        return false;
    advance_to(tape, tape->tick + 1);
    return true;
}

void recording_seek(recording *tape, uint64_t tick)
{
    tick = CLAMP(tick, tape->first_tick, tape->last_tick);
    uint32_t resume = 0;
    for (uint32_t block = tape->blocks.count;
         block-- > 0 && tape->blocks.items[block].head.last_tick >= tick;)
        resume = tape->blocks.items[block].head.resume;
    if (!tape->shards.table || tick < tape->tick || tape->next_block <= resume)
        rewind_to(tape, resume);
    for (uint64_t next = tape->tick + 1; tape->tick < tick;)
        next = advance_to(tape, MIN(next, tick));
}

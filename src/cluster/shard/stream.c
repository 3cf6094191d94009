/* A shard's own stream: recovering from it, appending to it, and refilling it if it is lost. */
#include "cluster/shard/state.h"

#include "cluster/post/cut.h"
#include "model/entities/copies.h"
#include "model/entities/family.h"

#include <assert.h>

enum { KEYFRAME_SLICE_BYTES = 64000, MARK_TIME_TICKS = 10 };

/* Writing ---------------------------------------------------------------------------------------
 */

static void begin_keyframe(throng_shard *shard)
{
    const throng_world *world = &shard->world;
    shard->to_restate.count = 0;
    for (record_kind kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        RECORDS_EACH (&world->records, kind, key)
            *ARRAY_PUSH(shard->to_restate) = (restatement){.kind = kind, .key = key};
    }
    for (uint32_t type = 0; type <= world->game->schema->builtin.index; type++) {
        const entity_list *members = &world->censuses[type].members;
        for (uint32_t index = members->count; index-- > 0;) {
            if (members->items[index]->standing == ENTITY_OWNED)
                *ARRAY_PUSH(shard->to_restate) =
                    (restatement){.kind = RECORD_KIND_COUNT, .key = members->items[index]->id};
        }
    }
    shard->keyframe_start = shard->written + 1;
    shard->keyframe_size = shard->to_restate.count;
}

static void restate(throng_world *world, restatement due)
{
    if (due.kind == RECORD_KIND_COUNT && world_owned(world, due.key))
        publish_restatement(world, world_owned(world, due.key));
    else if (due.kind != RECORD_KIND_COUNT && records_have(&world->records, due.kind, due.key))
        records_state(due.kind, due.key, records_get(&world->records, due.kind, due.key),
                      &world->changes.records);
}

/* A keyframe covers what was here when it began. Whatever comes later is stated whole as it comes.
   Returns the number of its first frame if this completes it, or else 0. */
static uint64_t write_slice(throng_shard *shard, uint32_t least_count, size_t bytes)
{
    throng_world *world = &shard->world;
    size_t end = frame_writer_size(&world->changes) + bytes;
    for (uint32_t done = 0; shard->to_restate.count; done++) {
        if (done > least_count && frame_writer_size(&world->changes) > end)
            return 0;
        shard->to_restate.count--;
        restate(world, shard->to_restate.items[shard->to_restate.count]);
    }
    return shard->keyframe_start;
}

static void append(throng_shard *shard, log_entry entry)
{
    throng_world *world = &shard->world;
    shard->written++;
    const frame_head head = {.tick = world->tick,
                             .last_id = world->last_id,
                             .last_ticket = world->flows.last_ticket,
                             .revision = world->revision,
                             .is_held_up = world->channels.is_held_up || shard->ticks_missed,
                             .generation = world->game->schema->generation};
    shard->heads[shard->written % MOST_UNACCEPTED_FRAMES] = head;
    entry.stream = world->self.id;
    entry.epoch = world->self.epoch;
    entry.number = shard->written;
    frame_finish(&world->changes, &head, &entry.frame);
    shard->status.bytes_appended += entry.frame.count;
    shard->link->log->append(shard->link, &entry);
}

void stream_append_tick(throng_shard *shard)
{
    assert(shard->phase == RUNNING);
    bool is_stating = shard->to_restate.count > 0;
    if (!is_stating && (!shard->keyframe_start ||
                        shard->written + 1 >= shard->keyframe_start + KEYFRAME_INTERVAL)) {
        begin_keyframe(shard);
        is_stating = true;
    }
    uint32_t least_count = shard->keyframe_size / KEYFRAME_SLICES;
    uint64_t keyframe = is_stating ? write_slice(shard, least_count, KEYFRAME_SLICE_BYTES) : 0;
    append(shard, (log_entry){.keyframe = keyframe});
}

void stream_mark_time(throng_shard *shard)
{
    shard->ticks_missed++;
    if (shard->phase == RUNNING && shard->written == shard->accepted &&
        shard->ticks_missed % MARK_TIME_TICKS == 0)
        stream_append_tick(shard);
}

/* Recovering ------------------------------------------------------------------------------------
 */

static void take_up_state(throng_shard *shard)
{
    throng_world *world = &shard->world;
    assert(!shard->status.has_state);
    entity_list owned = {0};
    TABLE_EACH (&world->table, entity) {
        if (entity->standing == ENTITY_FOLLOWED) {
            *ARRAY_PUSH(owned) = entity;
            entity->standing = ENTITY_OWNED;
            g_clear_pointer(&entity->as_stated, entity_free);
            timers_adopt(entity);
        }
    }
    family_mend(&owned);
    for (uint32_t index = 0; index < owned.count; index++)
        copies_unpack_all(owned.items[index]);
    free(owned.items);
    census_settle(world);
    if (world->last_id < ID_BLOCK)
        world->last_id += layout_id_floor(world->plan, &world->self);
    world->records.journal = &world->changes.records;
    channels_resume(&world->channels);
    flows_resume(&world->flows);
    shard->status.has_state = true;
    placement_take_layout(world, world->plan, &world->self);
}

static void note_accepted(throng_shard *shard, uint64_t number, const frame_head *head)
{
    bool is_closed =
        number == shard->written && records_have(&shard->world.records, RECORD_CLOSED, 1);
    shard->has_news |= is_closed != shard->status.closed;
    shard->has_news |= shard->has_ticked != shard->status.running;
    shard->accepted = number;
    shard->status.tick = head->tick;
    shard->status.revision = head->revision;
    shard->status.closed = is_closed;
    shard->status.running = shard->has_ticked;
}

static void recover(throng_shard *shard, const log_news *news)
{
    throng_world *world = &shard->world;
    frame read;
    bool is_frame = follower_take(&world->neighbours, news, &read);
    records_follow(&world->records, news, is_frame ? &read : NULL);
    if (is_frame) {
        rewind_note_frame(world, read.head.tick);
        world->tick = read.head.tick;
        world->last_id = read.head.last_id;
        world->flows.last_ticket = read.head.last_ticket;
        world->revision = read.head.revision;
    }
    if (news->kind != NEWS_CAUGHT_UP)
        return;
    follower_forget(&world->neighbours, world->self.id);
    take_up_state(shard);
    shard->written = news->number;
    shard->phase = RUNNING;
    note_accepted(shard, news->number,
                  &(frame_head){.tick = world->tick, .revision = world->revision});
}

/* Losing it -------------------------------------------------------------------------------------
 */

static void halt(throng_shard *shard, shard_phase phase, uint64_t mark)
{
    follower_forget(&shard->world.neighbours, shard->world.self.id);
    /* The log may never have had the frames that these waited for. Batches are pushed again. */
    log_news_clear(&shard->world.channels.held);
    shard->phase = phase;
    shard->status.void_mark = mark;
    shard->status.is_fenced = phase == STOPPED;
    shard->status.running = false;
    shard->has_news = true;
}

void stream_refill_if_allowed(throng_shard *shard)
{
    const layout_shard *self = &shard->world.self;
    bool is_handed_back = self->epoch != shard->status.epoch;
    bool is_allowed = shard->phase == VOID && self->custody.mark == shard->status.void_mark &&
                      self->custody.opens_epoch == self->epoch;
    if (!is_handed_back && !is_allowed)
        return;
    if (!shard->status.has_state && (!self->custody.is_new || self->custody.from_epoch))
        return;
    if (!shard->status.has_state)
        take_up_state(shard);
    shard->phase = REFILLING;
    shard->opened_mark = self->custody.mark;
    shard->status.epoch = self->epoch;
    shard->status.void_mark = 0;
    shard->status.is_fenced = false;
    begin_keyframe(shard);
    log_entry piece = {.opens = shard->opened_mark};
    for (; !piece.keyframe; piece.opens = 0) {
        piece.keyframe = write_slice(shard, 0, OPENING_PIECE_BYTES);
        append(shard, piece);
    }
}

void stream_take_news(throng_shard *shard, const log_news *news)
{
    if (shard->phase == STOPPED)
        return;
    /* Answers to what it appended before it opened the stream are no news. */
    bool is_stale = shard->phase == REFILLING && news->number < shard->keyframe_start;
    if (news->kind == NEWS_VOID && news->number != shard->opened_mark) {
        halt(shard, VOID, news->number);
        stream_refill_if_allowed(shard);
    } else if (news->kind == NEWS_FENCED && !is_stale) {
        halt(shard, STOPPED, 0);
    } else if (shard->phase == RECOVERING) {
        recover(shard, news);
    } else if (news->kind == NEWS_ACCEPTED && shard->phase != VOID &&
               (shard->phase == RUNNING || news->number == shard->written)) {
        shard->phase = RUNNING;
        note_accepted(shard, news->number, &shard->heads[news->number % MOST_UNACCEPTED_FRAMES]);
    }
}

void shard_stand_down(throng_shard *shard)
{
    follower *neighbours = &shard->world.neighbours;
    halt(shard, STOPPED, 0);
    while (neighbours->streams.count)
        follower_drop(neighbours, neighbours->streams.items->id);
}

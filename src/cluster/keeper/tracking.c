/* Following every shard, and stopping each at a cut: its last frame up to one tick. No shard takes
   part in that or waits for it.

   A shard that is down never reaches that tick. Its last frame serves, once the log has confirmed
   that it is the last. Nothing in the other shards' frames can then depend on a later one. */
#include "cluster/keeper/state.h"

enum { SILENCE_US = 250000, MOST_WAITING_BYTES = 4 << 20 };

static kept_stream *find_stream(const throng_keeper *keeper, uint32_t id)
{
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        if (keeper->streams.items[index]->copy.id == id)
            return keeper->streams.items[index];
    }
    return NULL;
}

static void drop_stream(throng_keeper *keeper, uint32_t index)
{
    kept_stream *stream = keeper->streams.items[index];
    keeper->streams.items[index] = keeper->streams.items[--keeper->streams.count];
    shard_copy_release(&stream->copy);
    g_free(stream);
}

/* A cut must cover exactly the shards of its layout. */
static void follow_layout(throng_keeper *keeper)
{
    for (uint32_t index = keeper->streams.count; index-- > 0;) {
        if (layout_find_shard(&keeper->plan, keeper->streams.items[index]->copy.id))
            continue;
        drop_stream(keeper, index);
        tracking_end_cut(keeper);
    }
    for (uint32_t index = 0; index < keeper->plan.shards.count; index++) {
        uint32_t id = keeper->plan.shards.items[index].id;
        if (find_stream(keeper, id))
            continue;
        kept_stream *stream = g_new0(kept_stream, 1);
        *ARRAY_PUSH(keeper->streams) = stream;
        shard_copy_begin(&stream->copy, id, keeper->game->schema, keeper->link);
        tracking_end_cut(keeper);
    }
}

static void take_layout(throng_keeper *keeper, const log_news *news)
{
    uint64_t nonce = keeper->plan.nonce;
    if (keeper->status.lost || news->kind != NEWS_FRAME)
        return;
    keeper->layout_number = news->number;
    if (!layout_read(log_cursor(news->bytes), &keeper->plan, NULL))
        return;
    keeper->status.lost = nonce && keeper->plan.nonce != nonce;
    if (!nonce) {
        keeper->link->log->enter(keeper->link, keeper->plan.nonce);
        keeper->link->log->listen(keeper->link, KEEPER_ADDRESS);
    }
    if (!keeper->status.lost)
        follow_layout(keeper);
}

/* Taking frames ---------------------------------------------------------------------------------
 */

static void enter_phase(throng_keeper *keeper, cut_phase phase)
{
    keeper->phase = phase;
    keeper->phase_us = keeper->now_us;
}

static bool must_hold(const throng_keeper *keeper, kept_stream *stream, const log_news *news)
{
    frame read;
    stream->is_past_cut |= keeper->phase >= CUT_GATHERING && news->kind == NEWS_FRAME &&
                           frame_read(log_cursor(news->bytes), &read) &&
                           read.head.tick > keeper->cut_tick;
    return stream->is_past_cut;
}

static void apply_what_is_in_time(throng_keeper *keeper)
{
    uint32_t held = 0;
    for (uint32_t index = 0; index < keeper->news.count; index++) {
        log_news *news = &keeper->news.items[index];
        kept_stream *stream =
            news->kind <= NEWS_CAUGHT_UP ? find_stream(keeper, news->stream) : NULL;
        if (stream && must_hold(keeper, stream, news)) {
            keeper->news.items[held++] = *news;
            continue;
        }
        if (stream)
            shard_copy_take(&stream->copy, news);
        if (stream && keeper->phase == CUT_CHECKING)
            enter_phase(keeper, CUT_GATHERING);
        log_bytes_release(news->bytes);
    }
    keeper->news.count = held;
}

/* A join that goes unanswered is repeated by its mirror. */
static void take_push(throng_keeper *keeper, cursor push)
{
    for (message each; message_read(&push, &each);) {
        buffer *waiting = each.kind == MESSAGE_FAULT ? &keeper->reports : &keeper->joins;
        if (waiting->count < MOST_WAITING_BYTES)
            put_bytes(waiting, each.whole.at, each.whole.left);
    }
}

static void take_news(throng_keeper *keeper, const log_news *news)
{
    kept_stream *stream = find_stream(keeper, news->stream);
    if (news->kind == NEWS_MESSAGES) {
        take_push(keeper, log_cursor(news->bytes));
    } else if (news->stream == DIRECTOR_ADDRESS) {
        take_layout(keeper, news);
    } else if (news->kind == NEWS_RESTART) {
        tracking_end_cut(keeper);
    } else if (news->kind == NEWS_TAIL) {
        keeper->peeks_awaited--;
        if (stream)
            stream->tail = news->number;
    }
}

static void settle(throng_keeper *keeper, shard_copy *copy)
{
    for (uint32_t index = 0; index < copy->table.changed.count; index++) {
        if (copy->table.changed.items[index]->type == keeper->game->avatar)
            visitors_note_change(keeper, copy->table.changed.items[index]);
    }
    shard_copy_settle(copy);
}

/* Cuts ------------------------------------------------------------------------------------------
 */

static void peek(throng_keeper *keeper, const kept_stream *stream)
{
    keeper->peeks_awaited++;
    keeper->link->log->peek(keeper->link, stream->copy.id);
}

void tracking_begin_cut(throng_keeper *keeper)
{
    if (keeper->peeks_awaited)
        return;
    keeper->status.cuts_begun++;
    keeper->cut_us = keeper->now_us;
    enter_phase(keeper, CUT_CATCHING_UP);
    for (uint32_t index = 0; index < keeper->streams.count; index++)
        peek(keeper, keeper->streams.items[index]);
}

void tracking_end_cut(throng_keeper *keeper)
{
    keeper->phase = CUT_NONE;
    for (uint32_t index = 0; index < keeper->streams.count; index++)
        keeper->streams.items[index]->is_past_cut = false;
}

static void choose_tick(throng_keeper *keeper)
{
    /* All that closed shards sent had been taken by the last tick of each. */
    keeper->cut_tick = keeper->plan.closed_tick;
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        const kept_stream *stream = keeper->streams.items[index];
        if (stream->copy.number < stream->tail)
            return;
        keeper->cut_tick = MAX(keeper->cut_tick, stream->copy.head.tick);
    }
    enter_phase(keeper, CUT_GATHERING);
}

static bool has_reached_cut(const throng_keeper *keeper, const kept_stream *stream)
{
    return stream->is_past_cut ||
           (stream->copy.number && stream->copy.head.tick == keeper->cut_tick);
}

/* A new shard may have no stream yet. */
static bool is_new(const throng_keeper *keeper, const kept_stream *stream)
{
    return layout_find_shard(&keeper->plan, stream->copy.id)->custody.is_new;
}

static bool is_confirmed_silent(const throng_keeper *keeper, const kept_stream *stream)
{
    return keeper->phase == CUT_CHECKING && stream->tail == stream->copy.number &&
           (stream->tail || is_new(keeper, stream));
}

static void check_silent_streams(throng_keeper *keeper)
{
    enter_phase(keeper, CUT_CHECKING);
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        if (!has_reached_cut(keeper, keeper->streams.items[index]))
            peek(keeper, keeper->streams.items[index]);
    }
}

static bool complete_cut(throng_keeper *keeper)
{
    g_autofree shard_copy **copies = g_new(shard_copy *, keeper->streams.count);
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        kept_stream *stream = keeper->streams.items[index];
        copies[index] = &stream->copy;
        if (stream->copy.head.revision > keeper->plan.revision)
            return false;
        if (has_reached_cut(keeper, stream) || is_confirmed_silent(keeper, stream))
            continue;
        if (keeper->now_us - keeper->phase_us >= SILENCE_US)
            check_silent_streams(keeper);
        return false;
    }
    keeper->in_flight.count = 0;
    cut_verdict verdict =
        cut_write_messages(&keeper->plan, copies, keeper->streams.count, &keeper->in_flight);
    keeper->status.torn_cuts += verdict == CUT_TORN;
    if (verdict != CUT_WHOLE)
        tracking_end_cut(keeper);
    return verdict == CUT_WHOLE;
}

bool tracking_advance(throng_keeper *keeper)
{
    uint32_t first_new = keeper->news.count;
    keeper->link->log->poll(keeper->link, &keeper->news);
    for (uint32_t index = first_new; index < keeper->news.count; index++)
        take_news(keeper, &keeper->news.items[index]);
    apply_what_is_in_time(keeper);
    for (uint32_t index = 0; index < keeper->streams.count; index++)
        settle(keeper, &keeper->streams.items[index]->copy);
    if (keeper->peeks_awaited || keeper->status.lost)
        return false;
    if (keeper->phase == CUT_CATCHING_UP)
        choose_tick(keeper);
    return keeper->phase >= CUT_GATHERING && complete_cut(keeper);
}

/* Reading ---------------------------------------------------------------------------------------
 */

bool tracking_is_caught_up(const throng_keeper *keeper)
{
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        const kept_stream *stream = keeper->streams.items[index];
        if (!stream->copy.reader.streams.items->caught_up && !is_new(keeper, stream))
            return false;
    }
    return tracking_directory(keeper);
}

bool tracking_awaits_first_tick(const throng_keeper *keeper)
{
    const kept_stream *home = find_stream(keeper, HOME_SHARD);
    return home && home->copy.number && !home->copy.head.tick;
}

void tracking_release(throng_keeper *keeper)
{
    while (keeper->streams.count)
        drop_stream(keeper, 0);
    free(keeper->streams.items);
    log_news_release(&keeper->news);
    layout_release(&keeper->plan);
}

const throng_entity *tracking_directory(const throng_keeper *keeper)
{
    const kept_stream *home = find_stream(keeper, HOME_SHARD);
    return home && home->copy.head.tick ? table_find(&home->copy.table, DIRECTORY_ID) : NULL;
}

throng_id keeper_find_listed(const throng_keeper *keeper, uint64_t hash)
{
    return listing_find(tracking_directory(keeper), hash);
}

void keeper_list_online(const throng_keeper *keeper, buffer *hashes)
{
    attachment_span listed = entity_attachments(tracking_directory(keeper), ATTACHED_LISTING);
    for (uint32_t index = 0; index < listed.count; index++) {
        if (listed.items[index].key % 2)
            put_u32(hashes, listed.items[index].key >> 32);
    }
}

/* Between the two frames of a hand-off, it is as the shard that it left last had it. */
const throng_entity *keeper_find(const throng_keeper *keeper, throng_id id)
{
    const throng_entity *latest = NULL;
    uint64_t latest_rank = 0;
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        const throng_entity *entity = table_find(&keeper->streams.items[index]->copy.table, id);
        uint64_t rank = !entity ? 0
                                : 1 + 2 * (uint64_t)entity->words[HEAD_HANDOFFS] +
                                      (entity->standing == ENTITY_FOLLOWED);
        latest = rank > latest_rank ? entity : latest;
        latest_rank = MAX(rank, latest_rank);
    }
    for (uint32_t index = 0; latest && index < keeper->streams.count; index++) {
        if (follower_is_buried(&keeper->streams.items[index]->copy.reader, id,
                               latest->words[HEAD_HANDOFFS]))
            return NULL;
    }
    return latest && latest->type != &keeper->game->schema->builtin ? latest : NULL;
}

void keeper_list(const throng_keeper *keeper, const schema_type *type, throng_id after,
                 entity_list *found)
{
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        TABLE_EACH (&keeper->streams.items[index]->copy.table, entity) {
            if (entity->id > after && (!type || entity->type == type) &&
                keeper_find(keeper, entity->id) == entity)
                *ARRAY_PUSH(*found) = entity;
        }
    }
    table_sort(found->items, found->count);
}

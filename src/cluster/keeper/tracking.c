/* Following every shard, and stopping each at its place in a cut. A cut is only a reading of the
   streams' positions and inboxes, so no shard takes part in it or waits for it. */
#include "cluster/keeper/state.h"

static kept_stream *find_stream(const throng_keeper *keeper, uint32_t id)
{
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        if (keeper->streams.items[index]->id == id)
            return keeper->streams.items[index];
    }
    return id == DIRECTOR_ADDRESS ? (kept_stream *)&keeper->layouts : NULL;
}

static void drop_stream(throng_keeper *keeper, uint32_t index)
{
    kept_stream *stream = keeper->streams.items[index];
    keeper->streams.items[index] = keeper->streams.items[--keeper->streams.count];
    keeper->link->log->unfollow(keeper->link, stream->id);
    follower_release(&stream->reader);
    table_release(&stream->table);
    g_free(stream);
}

/* A cut must cover exactly the shards of its layout. */
static void take_layout(throng_keeper *keeper)
{
    for (uint32_t index = keeper->streams.count; index-- > 0;) {
        if (layout_find_shard(&keeper->plan, keeper->streams.items[index]->id))
            continue;
        drop_stream(keeper, index);
        tracking_end_cut(keeper);
    }
    for (uint32_t index = 0; index < keeper->plan.shards.count; index++) {
        uint32_t id = keeper->plan.shards.items[index].id;
        if (find_stream(keeper, id))
            continue;
        kept_stream *stream = *ARRAY_PUSH(keeper->streams) = g_new(kept_stream, 1);
        *stream = (kept_stream){id, {keeper->game->schema}, {&stream->table, keeper->link}};
        follower_want(&stream->reader, id, UINT32_MAX);
        tracking_end_cut(keeper);
    }
}

static void take_cut(throng_keeper *keeper, log_news *news)
{
    if (keeper->phase != CUT_ASKED || news->number != keeper->status.cuts_begun)
        return;
    keeper->phase = CUT_ANSWERED;
    keeper->cut = log_bytes_share(news->bytes);
    for (cursor in = log_cursor(keeper->cut); in.left;) {
        kept_stream *stream = find_stream(keeper, take_u32(&in));
        stream->tail = take_u64(&in);
        stream->unread = take_span(&in, take_u32(&in));
    }
}

static void apply(throng_keeper *keeper, kept_stream *stream, const log_news *news)
{
    if (news->kind == NEWS_FRAME || news->kind == NEWS_CAUGHT_UP)
        stream->applied = news->number;
    if (stream->id != DIRECTOR_ADDRESS)
        follower_take(&stream->reader, news, &(frame){0});
    else if (news->kind == NEWS_FRAME && layout_read(log_cursor(news->bytes), &keeper->plan, NULL))
        take_layout(keeper);
}

static void apply_what_is_in_time(throng_keeper *keeper)
{
    /* Were the cut given up meanwhile, a frame could overtake one that had been held back. */
    cut_phase phase = keeper->phase;
    uint32_t held = 0;
    for (uint32_t index = 0; index < keeper->news.count; index++) {
        log_news *news = &keeper->news.items[index];
        kept_stream *stream =
            news->kind <= NEWS_CAUGHT_UP ? find_stream(keeper, news->stream) : NULL;
        if (stream &&
            (phase == CUT_ASKED || (phase == CUT_ANSWERED && news->number > stream->tail))) {
            keeper->news.items[held++] = *news;
            continue;
        }
        if (stream)
            apply(keeper, stream, news);
        log_bytes_release(news->bytes);
    }
    keeper->news.count = held;
}

static void settle(throng_keeper *keeper, kept_stream *stream)
{
    if (stream->reader.streams.items->advanced)
        follower_age(&stream->reader);
    stream->reader.streams.items->ticks_left = UINT32_MAX;
    for (uint32_t index = 0; index < stream->table.changed.count; index++) {
        if (stream->table.changed.items[index]->type == keeper->game->avatar)
            visitors_note_change(keeper, stream->table.changed.items[index]);
    }
    table_settle(&stream->table);
}

bool tracking_advance(throng_keeper *keeper)
{
    uint32_t first_new = keeper->news.count;
    keeper->link->log->poll(keeper->link, &keeper->news);
    for (uint32_t index = first_new; index < keeper->news.count; index++) {
        log_news *news = &keeper->news.items[index];
        keeper->status.lost |= news->kind == NEWS_LOST;
        if (news->kind == NEWS_RESTART)
            tracking_end_cut(keeper);
        else if (news->kind == NEWS_CUT)
            take_cut(keeper, news);
        else if (news->kind == NEWS_MESSAGES)
            visitors_take_joins(keeper, log_cursor(news->bytes));
    }
    apply_what_is_in_time(keeper);
    bool reached = keeper->layouts.applied == keeper->layouts.tail;
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        kept_stream *stream = keeper->streams.items[index];
        settle(keeper, stream);
        reached &= stream->applied == stream->tail;
    }
    return reached && keeper->phase == CUT_ANSWERED;
}

bool tracking_is_caught_up(const throng_keeper *keeper)
{
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        if (!keeper->streams.items[index]->reader.streams.items->caught_up)
            return false;
    }
    return tracking_directory(keeper);
}

bool tracking_awaits_first_tick(const throng_keeper *keeper)
{
    const kept_stream *home = find_stream(keeper, HOME_SHARD);
    return home && home->reader.streams.items->caught_up && !tracking_directory(keeper);
}

void tracking_begin_cut(throng_keeper *keeper)
{
    g_autofree uint32_t *ids = g_new0(uint32_t, keeper->streams.count + 1);
    for (uint32_t index = 0; index < keeper->streams.count; index++)
        ids[index + 1] = keeper->streams.items[index]->id;
    keeper->phase = CUT_ASKED;
    keeper->cut_us = keeper->now_us;
    keeper->link->log->cut(keeper->link, ++keeper->status.cuts_begun, ids,
                           keeper->streams.count + 1);
}

void tracking_end_cut(throng_keeper *keeper)
{
    keeper->phase = CUT_NONE;
    g_clear_pointer(&keeper->cut, log_bytes_release);
}

void tracking_release(throng_keeper *keeper)
{
    tracking_end_cut(keeper);
    while (keeper->streams.count)
        drop_stream(keeper, 0);
    free(keeper->streams.items);
    log_news_release(&keeper->news);
    layout_release(&keeper->plan);
}

const throng_entity *tracking_directory(const throng_keeper *keeper)
{
    const kept_stream *home = find_stream(keeper, HOME_SHARD);
    return home ? table_find(&home->table, DIRECTORY_ID) : NULL;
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
        const throng_entity *entity = table_find(&keeper->streams.items[index]->table, id);
        uint64_t rank = !entity ? 0
                                : 1 + 2 * (uint64_t)entity->words[HEAD_HANDOFFS] +
                                      (entity->standing == ENTITY_FOLLOWED);
        latest = rank > latest_rank ? entity : latest;
        latest_rank = MAX(rank, latest_rank);
    }
    for (uint32_t index = 0; latest && index < keeper->streams.count; index++) {
        if (follower_is_buried(&keeper->streams.items[index]->reader, id,
                               latest->words[HEAD_HANDOFFS]))
            return NULL;
    }
    return latest && latest->type != &keeper->game->schema->builtin ? latest : NULL;
}

void keeper_list(const throng_keeper *keeper, const schema_type *type, throng_id after,
                 entity_list *found)
{
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        TABLE_EACH (&keeper->streams.items[index]->table, entity) {
            if (entity->id > after && (!type || entity->type == type) &&
                keeper_find(keeper, entity->id) == entity)
                *ARRAY_PUSH(*found) = entity;
        }
    }
    table_sort(found->items, found->count);
}

/* A shard that is down never reaches a cut's tick. Its last frame serves, once the log has
   confirmed that it is the last. Nothing in the other shards' frames can then depend on a later
   one. */
#include "cluster/keeper/scribe.h"

#include "cluster/keeper/parts.h"
#include "cluster/post/desk_records.h"
#include "model/entities/family.h"
#include "model/entities/listing.h"
#include "model/schema/lineage.h"

enum {
    SILENCE_US = 250000,
    PATIENCE_US = 2000000, /* For each step of a cut. */
    UNSAVED_RECORDS = 1 << RECORD_PLACE | 1 << RECORD_ACCOUNT | 1 << RECORD_SEAT | 1 << RECORD_ROOM,
};

typedef struct kept_stream {
    shard_copy copy;
    part_writer part;
    bool is_new, is_ordered;
    uint64_t tail;      /* As the log last gave it. */
    bool is_past_cut;   /* A frame from beyond it is held back. */
    bool is_restarting; /* No frame has come since NEWS_RESTART. */
    bool is_from_first; /* Its frames began with the shard's first, so it is whole after each. */
} kept_stream;

typedef enum scribe_phase {
    FOLLOWING,
    CATCHING_UP, /* With all that the log had when the cut began. */
    HOLDING,
    GATHERING, /* Until every shard has reached the cut. */
    CHECKING,  /* That those which have not are really silent. */
} scribe_phase;

struct throng_scribe {
    const loaded_game *game;
    log_link *link;
    store *kept;
    uint64_t nonce, run;
    log_news_list news; /* Frames wait here while they may lie beyond a cut. */
    ARRAY(kept_stream *) streams;
    id_map by_id;

    order_head order;
    scribe_report report;
    scribe_phase phase;
    uint64_t now_us, step_us, phase_us;
    uint32_t peeks_awaited;
};

throng_scribe *scribe_create(const loaded_game *game, log_link *link, store *kept)
{
    throng_scribe *scribe = g_new(throng_scribe, 1);
    *scribe = (throng_scribe){.game = game, .link = link, .kept = kept};
    return scribe;
}

static void drop_stream(throng_scribe *scribe, uint32_t index)
{
    kept_stream *stream = scribe->streams.items[index];
    scribe->streams.items[index] = scribe->streams.items[--scribe->streams.count];
    id_map_remove(&scribe->by_id, stream->copy.id);
    shard_copy_release(&stream->copy);
    part_writer_release(&stream->part);
    g_free(stream);
}

void scribe_destroy(throng_scribe *scribe)
{
    while (scribe->streams.count)
        drop_stream(scribe, 0);
    scribe->link->log->close(scribe->link);
    log_news_release(&scribe->news);
    free(scribe->streams.items);
    free(scribe->by_id.entries);
    g_free(scribe);
}

/* Orders --------------------------------------------------------------------------------------- */

static void enter_phase(throng_scribe *scribe, scribe_phase phase)
{
    scribe->phase = phase;
    scribe->phase_us = scribe->now_us;
    for (uint32_t index = 0; phase < HOLDING && index < scribe->streams.count; index++)
        scribe->streams.items[index]->is_past_cut = false;
}

static void peek(throng_scribe *scribe, const kept_stream *stream)
{
    scribe->peeks_awaited++;
    scribe->link->log->peek(scribe->link, stream->copy.id);
}

static void begin_copy(const throng_scribe *scribe, kept_stream *stream, uint32_t shard)
{
    shard_copy_begin(&stream->copy, shard, scribe->game->schema, scribe->link);
    stream->copy.records.ignored = UNSAVED_RECORDS;
}

static void follow(throng_scribe *scribe, ordered_shard shard)
{
    kept_stream *stream = id_map_get(&scribe->by_id, shard.id);
    if (!stream) {
        stream = g_new0(kept_stream, 1);
        *ARRAY_PUSH(scribe->streams) = stream;
        id_map_put(&scribe->by_id, shard.id, stream);
        begin_copy(scribe, stream, shard.id);
    }
    stream->is_new = shard.is_new;
    stream->is_ordered = true;
}

static void follow_all(throng_scribe *scribe, const scribe_order *order)
{
    for (uint32_t index = 0; index < order->shards.count; index++) {
        if (order->shards.items[index].id)
            follow(scribe, order->shards.items[index]);
    }
    for (uint32_t index = scribe->streams.count; index-- > 0;) {
        if (scribe->streams.items[index]->is_ordered)
            scribe->streams.items[index]->is_ordered = false;
        else
            drop_stream(scribe, index);
    }
}

static void end_chains(throng_scribe *scribe)
{
    for (uint32_t index = 0; index < scribe->streams.count; index++)
        part_writer_release(&scribe->streams.items[index]->part);
}

static void begin_cut(throng_scribe *scribe)
{
    scribe->report = (scribe_report){.term = scribe->order.term, .cut = scribe->order.cut};
    scribe->step_us = scribe->now_us;
    /* A log that has not answered the last ones is given no more. */
    scribe->report.has_given_up = scribe->peeks_awaited > 0;
    enter_phase(scribe, scribe->peeks_awaited ? FOLLOWING : CATCHING_UP);
    for (uint32_t index = 0; scribe->phase == CATCHING_UP && index < scribe->streams.count; index++)
        peek(scribe, scribe->streams.items[index]);
}

static bool is_before(order_head a, order_head b)
{
    return a.term != b.term ? a.term < b.term : a.cut != b.cut ? a.cut < b.cut : a.step < b.step;
}

void scribe_obey(throng_scribe *scribe, const layout *plan, const scribe_order *order,
                 uint64_t now_us)
{
    if (is_before(order->head, scribe->order))
        return;
    if (!scribe->nonce)
        scribe->link->log->enter(scribe->link, plan->nonce);
    scribe->nonce = plan->nonce;
    scribe->run = plan->run;
    scribe->now_us = now_us;
    const order_head former = scribe->order;
    scribe->order = order->head;
    follow_all(scribe, order);
    if (order->head.renewals &&
        (order->head.term != former.term || order->head.renewals != former.renewals))
        end_chains(scribe);
    if (!is_before(former, order->head))
        return;
    bool is_same_cut = former.term == order->head.term && former.cut == order->head.cut;
    if (order->head.step == STEP_HOLD) {
        begin_cut(scribe);
    } else if (order->head.step == STEP_WRITE && is_same_cut && scribe->phase == HOLDING) {
        scribe->step_us = now_us;
        enter_phase(scribe, GATHERING);
    } else {
        scribe->report = (scribe_report){.term = order->head.term,
                                         .cut = order->head.cut,
                                         .has_given_up = order->head.step == STEP_WRITE};
        enter_phase(scribe, FOLLOWING);
    }
}

/* Taking frames -------------------------------------------------------------------------------- */

static bool must_hold(const throng_scribe *scribe, kept_stream *stream, const log_news *news)
{
    frame read;
    stream->is_past_cut |=
        scribe->phase >= GATHERING && news->kind == NEWS_FRAME &&
        frame_read(log_cursor(news->bytes), &read) &&
        (read.head.tick > scribe->order.tick || read.head.revision > scribe->order.revision);
    return stream->is_past_cut || scribe->phase == HOLDING;
}

static void take(throng_scribe *scribe, kept_stream *stream, const log_news *news)
{
    if (news->kind == NEWS_RESTART) {
        part_writer_release(&stream->part);
        stream->is_restarting = true;
        stream->is_from_first = false;
    }
    shard_copy_take(&stream->copy, news);
    if (scribe->phase == CHECKING)
        enter_phase(scribe, GATHERING);
}

static void take_what_is_in_time(throng_scribe *scribe)
{
    uint32_t held = 0;
    for (uint32_t index = 0; index < scribe->news.count; index++) {
        log_news *news = &scribe->news.items[index];
        kept_stream *stream = id_map_get(&scribe->by_id, news->stream);
        if (stream && news->kind == NEWS_FRAME && stream->is_restarting) {
            stream->is_from_first = news->number == 1 && !stream->copy.number;
            stream->is_restarting = false;
        }
        if (news->kind == NEWS_TAIL) {
            scribe->peeks_awaited--;
            if (stream)
                stream->tail = news->number;
        } else if (stream && news->kind <= NEWS_CAUGHT_UP && must_hold(scribe, stream, news)) {
            scribe->news.items[held++] = *news;
            continue;
        } else if (stream && news->kind <= NEWS_CAUGHT_UP) {
            take(scribe, stream, news);
        }
        log_bytes_release(news->bytes);
    }
    scribe->news.count = held;
    for (uint32_t index = 0; index < scribe->streams.count; index++) {
        kept_stream *stream = scribe->streams.items[index];
        part_note_changes(&stream->part, &stream->copy.table);
        shard_copy_settle(&stream->copy);
    }
}

static bool is_caught_up(const kept_stream *stream)
{
    return stream->copy.reader.streams.items->caught_up;
}

/* Its host has yet to give it the release that the keeper or a shard has. */
static bool is_outdated(const throng_scribe *scribe)
{
    for (uint32_t index = 0; index < scribe->streams.count; index++) {
        const followed_stream *followed = scribe->streams.items[index]->copy.reader.streams.items;
        if (followed->generation > scribe->game->schema->generation)
            return true;
    }
    return scribe->order.release != scribe->game->release;
}

bool scribe_is_caught_up(const throng_scribe *scribe)
{
    for (uint32_t index = 0; index < scribe->streams.count; index++) {
        if (!is_caught_up(scribe->streams.items[index]) && !scribe->streams.items[index]->is_new)
            return false;
    }
    return !is_outdated(scribe);
}

/* Cuts ----------------------------------------------------------------------------------------- */

static void give_up(throng_scribe *scribe)
{
    scribe->report.has_given_up = true;
    enter_phase(scribe, FOLLOWING);
}

static void hold_if_caught_up(throng_scribe *scribe)
{
    scribe_report *report = &scribe->report;
    for (uint32_t index = 0; index < scribe->streams.count; index++) {
        const kept_stream *stream = scribe->streams.items[index];
        if (stream->copy.number < stream->tail)
            return;
        report->tick = MAX(report->tick, stream->copy.head.tick);
        report->revision = MAX(report->revision, stream->copy.head.revision);
    }
    report->step = STEP_HOLD;
    enter_phase(scribe, HOLDING);
}

static bool has_reached_cut(const throng_scribe *scribe, const kept_stream *stream)
{
    return stream->is_past_cut || records_have(&stream->copy.records, RECORD_CLOSED, 1) ||
           (stream->copy.number && stream->copy.head.tick == scribe->order.tick);
}

static bool is_confirmed_silent(const throng_scribe *scribe, const kept_stream *stream)
{
    return scribe->phase == CHECKING && stream->tail == stream->copy.number &&
           (stream->tail || stream->is_new);
}

static void check_silent_streams(throng_scribe *scribe)
{
    enter_phase(scribe, CHECKING);
    for (uint32_t index = 0; index < scribe->streams.count; index++) {
        if (!has_reached_cut(scribe, scribe->streams.items[index]))
            peek(scribe, scribe->streams.items[index]);
    }
}

static uint64_t count_owned(const entity_table *table)
{
    uint64_t count = 0;
    TABLE_EACH (table, entity)
        count += entity->standing == ENTITY_FOLLOWED;
    return count;
}

static void write_paper(const throng_scribe *scribe, const kept_stream *stream, buffer *out)
{
    const shard_copy *copy = &stream->copy;
    const part_paper paper = {
        .part = {.shard = copy->id,
                 .chain = stream->part.chain,
                 .frame = copy->number,
                 .serial = desk_counter_read(&copy->records, DESK_SERIAL)},
        .tick = copy->head.tick,
        .revision = copy->head.revision,
        .entities = count_owned(&copy->table),
        .delivered = listing_counter(table_find(&copy->table, DIRECTORY_ID), COUNTER_DELIVERED),
        .was_silent = !has_reached_cut(scribe, stream)};
    buffer records = {0};
    for (record_kind kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        RECORDS_EACH (&copy->records, kind, key)
            records_state(kind, key, records_get(&copy->records, kind, key), &records);
    }
    put_bytes(out, &paper, sizeof paper);
    put_blob(out, records.items, records.count);
    free(records.items);
}

static void write_parts(throng_scribe *scribe)
{
    store *kept = scribe->kept;
    const sql_value world = sql_text(scribe->game->name);
    scribe_report *report = &scribe->report;
    store_begin(kept, STORE_WRITE);
    if (!store_next(STORE_QUERY(kept, "SELECT 1 FROM worlds WHERE name = $1 AND run = $2", world,
                                sql_integer((int64_t)scribe->run))))
        store_fail(kept, "it does not belong with the world in the log");
    buffer papers = {0};
    for (uint32_t index = 0; index < scribe->streams.count && !store_has_failed(kept); index++) {
        kept_stream *stream = scribe->streams.items[index];
        report->bytes += part_write(&stream->part, &stream->copy.table, kept, world);
        write_paper(scribe, stream, &papers);
    }
    report->papers = chain_begin(kept, world);
    report->bytes +=
        chain_append(kept, world, &report->papers, cursor_over(papers.items, papers.count));
    free(papers.items);
    if (!store_commit(kept, &report->problem))
        end_chains(scribe);
    report->step = STEP_WRITE;
    enter_phase(scribe, FOLLOWING);
}

static void write_if_gathered(throng_scribe *scribe)
{
    for (uint32_t index = 0; index < scribe->streams.count; index++) {
        const kept_stream *stream = scribe->streams.items[index];
        /* The cut lies within the keyframe that it has just begun from, or before that. */
        if (stream->is_past_cut && !is_caught_up(stream) && !stream->is_from_first) {
            give_up(scribe);
            return;
        }
        if (has_reached_cut(scribe, stream) || is_confirmed_silent(scribe, stream))
            continue;
        if (scribe->now_us - scribe->phase_us >= SILENCE_US)
            check_silent_streams(scribe);
        return;
    }
    write_parts(scribe);
}

const scribe_report *scribe_update(throng_scribe *scribe, uint64_t now_us)
{
    scribe->now_us = now_us;
    scribe->link->log->poll(scribe->link, &scribe->news);
    take_what_is_in_time(scribe);
    if (scribe->phase != FOLLOWING && is_outdated(scribe))
        give_up(scribe);
    else if (scribe->phase == CATCHING_UP && !scribe->peeks_awaited)
        hold_if_caught_up(scribe);
    else if (scribe->phase >= GATHERING && !scribe->peeks_awaited)
        write_if_gathered(scribe);
    if (scribe->phase != FOLLOWING && now_us - scribe->step_us > PATIENCE_US)
        give_up(scribe);
    return &scribe->report;
}

void scribe_take_game(throng_scribe *scribe, const loaded_game *game)
{
    bool has_same_schema = game->schema->generation == scribe->game->schema->generation &&
                           lineage_includes(game->schema, scribe->game->schema);
    scribe->game = game;
    give_up(scribe);
    if (!has_same_schema)
        log_news_clear(&scribe->news);
    for (uint32_t index = 0; index < scribe->streams.count; index++) {
        kept_stream *stream = scribe->streams.items[index];
        if (has_same_schema) {
            table_take_schema(&stream->copy.table, game->schema);
            continue;
        }
        shard_copy_release(&stream->copy);
        part_writer_release(&stream->part);
        begin_copy(scribe, stream, stream->copy.id);
    }
}

/* Reading -------------------------------------------------------------------------------------- */

const shard_copy *scribe_shard_at(const throng_scribe *scribe, uint32_t index)
{
    return index < scribe->streams.count ? &scribe->streams.items[index]->copy : NULL;
}

static uint64_t rank_of(const throng_entity *entity)
{
    if (!entity)
        return 0;
    return 1 + 2 * (uint64_t)entity->words[HEAD_HANDOFFS] + (entity->standing == ENTITY_FOLLOWED);
}

const throng_entity *scribe_later_of(const throng_entity *first, const throng_entity *second)
{
    return rank_of(second) > rank_of(first) ? second : first;
}

const throng_entity *scribe_find(const throng_scribe *scribe, throng_id id)
{
    const throng_entity *latest = NULL;
    for (uint32_t index = 0; index < scribe->streams.count; index++)
        latest = scribe_later_of(latest, table_find(&scribe->streams.items[index]->copy.table, id));
    for (uint32_t index = 0; latest && index < scribe->streams.count; index++) {
        if (follower_is_buried(&scribe->streams.items[index]->copy.reader, id,
                               latest->words[HEAD_HANDOFFS]))
            return NULL;
    }
    return latest && latest->type != &scribe->game->schema->builtin ? latest : NULL;
}

void scribe_look(const throng_scribe *scribe, entity_query query, entity_list *found)
{
    if (query.id && scribe_find(scribe, query.id))
        family_list((throng_entity *)scribe_find(scribe, query.id), found);
    if (query.id)
        return;
    entity_list all = {0};
    for (uint32_t index = 0; index < scribe->streams.count; index++) {
        TABLE_EACH (&scribe->streams.items[index]->copy.table, entity) {
            if (entity->id > query.after && (!query.type || entity->type->index + 1 == query.type))
                *ARRAY_PUSH(all) = entity;
        }
    }
    table_sort(all.items, all.count);
    for (uint32_t index = 0, left = query.limit; left && index < all.count; index++) {
        if (scribe_find(scribe, all.items[index]->id) != all.items[index])
            continue;
        *ARRAY_PUSH(*found) = all.items[index];
        left--;
    }
    free(all.items);
}

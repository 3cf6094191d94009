/* Committing a cut, in one transaction: the chains that the scribes have written, the messages that
   were on their way, and what the desks held. */
#include "cluster/keeper/state.h"

#include "cluster/tables/held.h"
#include "cluster/tables/tables.h"

typedef struct shard_papers {
    part_paper paper;
    post_records records;
} shard_papers;

typedef struct whole_cut {
    ARRAY(shard_papers) shards;
    saved_parts parts, former;
    uint64_t tick, entities, bytes;
    bool has_silent_part;
} whole_cut;

static void take_papers(throng_keeper *keeper, whole_cut *cut, cursor papers)
{
    while (papers.left) {
        shard_papers *shard = ARRAY_PUSH(cut->shards);
        *shard = (shard_papers){0};
        take_bytes(&papers, &shard->paper, sizeof shard->paper);
        records_apply(&shard->records, take_blob(&papers));
        *ARRAY_PUSH(cut->parts) = shard->paper.part;
        cut->tick = MAX(cut->tick, shard->paper.tick);
        cut->entities += shard->paper.entities;
        cut->has_silent_part |= shard->paper.was_silent;
        if (shard->paper.part.shard == HOME_SHARD)
            keeper->cut_delivered = shard->paper.delivered;
    }
}

/* False if rows are missing. Another director's keeper may have deleted them, as none of its own.
 */
static bool read_papers(throng_keeper *keeper, whole_cut *cut)
{
    buffer papers = {0};
    bool is_whole = true;
    for (uint32_t index = 0; is_whole && index < keeper->crew.count; index++) {
        const crew_member *member = &keeper->crew.items[index];
        if (member->is_working && member->report.problem.code)
            store_fail(keeper->kept, member->report.problem.message);
        if (!member->is_working)
            continue;
        cut->bytes += member->report.bytes;
        is_whole = chain_read(keeper->kept, keeper->world, member->report.papers, &papers);
    }
    if (is_whole)
        take_papers(keeper, cut, cursor_over(papers.items, papers.count));
    free(papers.items);
    for (uint32_t index = 0; is_whole && index < cut->parts.count; index++)
        is_whole = chain_is_whole(keeper->kept, keeper->world, cut->parts.items[index].chain);
    return is_whole && cut->parts.count == keeper->cut_plan.shards.count;
}

static bool find_messages(throng_keeper *keeper, const whole_cut *cut)
{
    g_autofree cut_part *parts = g_new(cut_part, cut->shards.count);
    for (uint32_t index = 0; index < cut->shards.count; index++) {
        const shard_papers *shard = &cut->shards.items[index];
        parts[index] = (cut_part){.shard = (uint32_t)shard->paper.part.shard,
                                  .revision = shard->paper.revision,
                                  .records = &shard->records};
    }
    keeper->in_flight.count = 0;
    cut_verdict verdict =
        cut_write_messages(&keeper->cut_plan, parts, cut->shards.count, &keeper->in_flight);
    /* A shard that one scribe found silent may have woken before another had finished. */
    keeper->status.torn_cuts +=
        verdict == CUT_TORN && (keeper->crew.count == 1 || !cut->has_silent_part);
    return verdict == CUT_WHOLE;
}

static saved_part former_part(const whole_cut *cut, int64_t shard)
{
    for (uint32_t index = 0; index < cut->former.count; index++) {
        if (cut->former.items[index].shard == shard)
            return cut->former.items[index];
    }
    return (saved_part){0};
}

/* While one director takes over from another, both may save. */
static bool is_older_than_last(const whole_cut *cut)
{
    for (uint32_t index = 0; index < cut->parts.count; index++) {
        if (cut->parts.items[index].frame < former_part(cut, cut->parts.items[index].shard).frame)
            return true;
    }
    return false;
}

static void store_message(throng_keeper *keeper, int64_t shard, const held_message *each)
{
    const message *held = &each->held;
    g_autofree char *id = g_strdup_printf("%016lx-%ld-%lu", keeper->plan.run, shard, each->serial);
    if (held->kind == MESSAGE_REQUEST)
        requests_store(keeper, id, backend_message_read(held->body));
    else if (held->kind == MESSAGE_DELIVERY)
        deliveries_put_back(keeper, id, backend_message_read(held->body));
    else if (held->kind == MESSAGE_FAULT)
        fault_rows_store(keeper, held->body);
    else if (held->kind == MESSAGE_STRANDED)
        deliveries_keep_stranded(keeper, id, held->body);
}

static void store_held(throng_keeper *keeper, const whole_cut *cut, bool wants_avatars)
{
    held_list held = {0};
    for (uint32_t index = 0; index < cut->shards.count; index++) {
        const shard_papers *shard = &cut->shards.items[index];
        int64_t id = shard->paper.part.shard;
        held.count = 0;
        desk_list_held(&shard->records, former_part(cut, id).serial, &held);
        for (uint32_t at = 0; at < held.count; at++) {
            if (!wants_avatars)
                store_message(keeper, id, &held.items[at]);
            else if (held.items[at].held.kind == MESSAGE_DEPARTED)
                visitors_store_departure(keeper, held.items[at].held.body);
        }
    }
    free(held.items);
}

static void store_rows_of_tables(throng_keeper *keeper, const whole_cut *cut)
{
    const world_tables tables = {keeper->kept, keeper->game->name, keeper->game->schema};
    held_changes held = {0};
    for (uint32_t index = 0; index < cut->shards.count; index++) {
        const shard_papers *shard = &cut->shards.items[index];
        held_changes_list(&shard->records, former_part(cut, shard->paper.part.shard).serial, &held);
    }
    tables_commit(&tables, held.items, held.count);
    free(held.items);
}

/* What a mirror sent means nothing to the next run. */
static void store_in_flight(throng_keeper *keeper, whole_cut *cut)
{
    buffer kept = {0};
    cursor in_flight = cursor_over(keeper->in_flight.items, keeper->in_flight.count);
    for (message each; message_read(&in_flight, &each);) {
        if (each.route != ROUTE_INPUT)
            put_bytes(&kept, each.whole.at, each.whole.left);
    }
    saved_part *part = ARRAY_PUSH(cut->parts);
    *part = (saved_part){.chain = chain_begin(keeper->kept, keeper->world)};
    cut->bytes += chain_append(keeper->kept, keeper->world, &part->chain,
                               cursor_over(kept.items, kept.count));
    free(kept.items);
}

static void write_cut(throng_keeper *keeper, whole_cut *cut)
{
    deliveries_mark_done(keeper, cut->tick);
    /* Avatars go first, since the rest may be for them. */
    store_held(keeper, cut, true);
    store_held(keeper, cut, false);
    store_rows_of_tables(keeper, cut);
    store_in_flight(keeper, cut);
    chains_commit(keeper->kept, keeper->world, &cut->parts);
    STORE_RUN(keeper->kept,
              "UPDATE worlds SET tick = $2, "
              "id_block = CASE WHEN id_block > $3 THEN id_block ELSE $3 END WHERE name = $1",
              keeper->world, sql_integer((int64_t)cut->tick),
              sql_integer(keeper->plan.first_id_block + layout_id_blocks(&keeper->plan)));
}

static void note_saved(throng_keeper *keeper, const whole_cut *cut)
{
    keeper_status *status = &keeper->status;
    status->problem.code = 0;
    status->saves++;
    status->saved_us = keeper->unix_us;
    status->saved_tick = cut->tick;
    status->saved_entities = cut->entities;
    status->saved_bytes = cut->bytes;
    keeper->done = deliveries_count_settled(keeper);
    keeper->next_request_us = 0;
    desk_watch_note_stored(keeper, &cut->parts);
}

/* A scribe's message names the store already. */
static void note_failure(throng_keeper *keeper)
{
    keeper->status.failures++;
    for (uint32_t index = 0; !keeper->status.superseded && index < keeper->crew.count; index++) {
        const crew_member *member = &keeper->crew.items[index];
        if (member->is_working && member->report.problem.code)
            keeper->status.problem = member->report.problem;
    }
}

static bool try_to_commit(throng_keeper *keeper, whole_cut *cut)
{
    transaction_begin(keeper, STORE_WRITE);
    chains_list(keeper->kept, keeper->world, &cut->former);
    bool has_rows = read_papers(keeper, cut);
    if (!store_has_failed(keeper->kept) &&
        (!has_rows || !find_messages(keeper, cut) || is_older_than_last(cut))) {
        keeper->order.renewals += !has_rows;
        store_abandon(keeper->kept);
        return false;
    }
    if (has_rows)
        write_cut(keeper, cut);
    if (transaction_commit(keeper, &keeper->status.problem))
        note_saved(keeper, cut);
    else
        note_failure(keeper);
    return true;
}

bool save_cut(throng_keeper *keeper)
{
    whole_cut cut = {0};
    bool was_tried = try_to_commit(keeper, &cut);
    for (uint32_t index = 0; index < cut.shards.count; index++)
        records_release(&cut.shards.items[index].records);
    free(cut.shards.items);
    free(cut.parts.items);
    free(cut.former.items);
    return was_tried;
}

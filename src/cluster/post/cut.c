#include "cluster/post/cut.h"

#include "cluster/post/flows.h"
#include "model/wire/packet.h"

void shard_copy_begin(shard_copy *copy, uint32_t id, const schema *described, log_link *link)
{
    *copy = (shard_copy){
        .id = id, .table.schema = described, .reader = {.table = &copy->table, .link = link}};
    follower_want(&copy->reader, id, UINT32_MAX);
}

void shard_copy_release(shard_copy *copy)
{
    copy->reader.link->log->unfollow(copy->reader.link, copy->id);
    follower_release(&copy->reader);
    table_release(&copy->table);
    records_release(&copy->records);
}

void records_follow(post_records *records, const log_news *news, const frame *read)
{
    if (news->kind == NEWS_RESTART)
        records_release(records);
    if (read)
        records_apply(records, read->records);
}

void shard_copy_take(shard_copy *copy, const log_news *news)
{
    frame read;
    bool is_frame = follower_take(&copy->reader, news, &read);
    records_follow(&copy->records, news, is_frame ? &read : NULL);
    if (!is_frame)
        return;
    copy->head = read.head;
    copy->number = news->number;
}

void shard_copy_settle(shard_copy *copy)
{
    if (copy->reader.streams.items->advanced)
        follower_age(&copy->reader);
    table_settle(&copy->table);
}

/* A sender's oldest messages are bare, the next are in a parcel, and the newest wait for that. */
typedef struct sorted_messages {
    buffer *bare;
    buffer in_parcels, waiting;
} sorted_messages;

static void add_waiting(sorted_messages *sorted, cursor flow)
{
    flow_head head;
    take_bytes(&flow, &head, sizeof head);
    if (head.target != TARGET_DIRECTORY)
        put_bytes(&sorted->waiting, flow.at, flow.left);
}

static void add_batch(sorted_messages *sorted, cursor batch)
{
    for (message each; message_read(&batch, &each);) {
        if (each.route != ROUTE_POST) {
            put_bytes(sorted->bare, each.whole.at, each.whole.left);
        } else if (each.kind == MESSAGE_FLOW) {
            add_waiting(sorted, each.body);
        } else if (each.kind == MESSAGE_PARCEL && each.to != TARGET_DIRECTORY) {
            cursor messages = parcel_unwrap(&each).messages;
            put_bytes(&sorted->in_parcels, messages.at, messages.left);
        }
    }
}

static cut_verdict add_channel(sorted_messages *sorted, const layout *plan, const cut_part *source,
                               uint32_t peer, const cut_part *receiver)
{
    if (!receiver && !layout_has_receipts(plan, peer))
        return CUT_OUTDATED;
    channel_counts counts = channel_read(source->records, peer);
    uint32_t taken = receiver ? channel_read(receiver->records, source->shard).taken
                              : layout_batches_taken(plan, peer, source->shard);
    uint32_t sent_back =
        receiver ? channel_read(receiver->records, source->shard).sent : counts.taken;
    if (is_after(taken, counts.sent) || is_after(counts.acknowledged, taken) ||
        is_after(counts.taken, sent_back))
        return CUT_TORN;
    for (uint32_t number = taken; number != counts.sent;) {
        number++;
        add_batch(sorted, records_get(source->records, RECORD_BATCH, batch_key(peer, number)));
    }
    return CUT_WHOLE;
}

static cut_verdict add_shard(sorted_messages *sorted, const layout *plan, const cut_part *part,
                             const id_map *parts)
{
    const post_records *records = part->records;
    for (uint64_t key = 1; records_have(records, RECORD_LOCAL, key); key++)
        add_batch(sorted, records_get(records, RECORD_LOCAL, key));
    RECORDS_EACH (records, RECORD_FLOW, ticket)
        add_waiting(sorted, records_get(records, RECORD_FLOW, ticket));
    RECORDS_EACH (records, RECORD_CHANNEL, peer) {
        cut_verdict verdict =
            add_channel(sorted, plan, part, (uint32_t)peer, id_map_get(parts, peer));
        if (verdict != CUT_WHOLE)
            return verdict;
    }
    return part->revision <= plan->revision ? CUT_WHOLE : CUT_OUTDATED;
}

cut_verdict cut_write_messages(const layout *plan, const cut_part *parts, uint32_t count,
                               buffer *out)
{
    id_map by_id = {0};
    for (uint32_t index = 0; index < count; index++)
        id_map_put(&by_id, parts[index].shard, (void *)&parts[index]);
    sorted_messages sorted = {.bare = out};
    cut_verdict verdict = CUT_WHOLE;
    for (uint32_t index = 0; verdict == CUT_WHOLE && index < count; index++)
        verdict = add_shard(&sorted, plan, &parts[index], &by_id);
    put_bytes(out, sorted.in_parcels.items, sorted.in_parcels.count);
    put_bytes(out, sorted.waiting.items, sorted.waiting.count);
    free(sorted.in_parcels.items);
    free(sorted.waiting.items);
    free(by_id.entries);
    return verdict;
}

#include "cluster/post/channels.h"

#include "model/wire/packet.h"

enum {
    ACKNOWLEDGE_TICKS = 2, /* An acknowledgement waits this long for a batch to go with. */
    REPEAT_TICKS = 6,
    WINDOW_BYTES = 4 << 20, /* Pushed and not acknowledged, and then one batch more. */
    /* A shard that is down gets only this much again and again. */
    REPEAT_BYTES = 256 << 10,
};

/* What a channel needs and no recovery does. */
typedef struct channel_peer {
    uint32_t inbox;
    buffer staged;
    uint32_t pushed;     /* The last batch. */
    uint32_t idle_ticks; /* Since it last acknowledged one, or had none to. */
    uint32_t owed_ticks; /* How long an acknowledgement has been due, plus one; or 0. */
    bool is_repeating;
} channel_peer;

channel_counts channel_read(const post_records *records, uint32_t shard)
{
    channel_counts counts;
    records_read(records, RECORD_CHANNEL, shard, &counts, sizeof counts);
    /* Only damaged bytes count batches that are not there. */
    if (counts.sent - counts.acknowledged > records->by_key[RECORD_BATCH].capacity)
        counts.acknowledged = counts.sent;
    return counts;
}

static void write_counts(post_channels *channels, uint32_t shard, channel_counts counts)
{
    records_put(channels->records, RECORD_CHANNEL, shard, cursor_over(&counts, sizeof counts));
}

static channel_peer *find_peer(post_channels *channels, uint32_t inbox)
{
    channel_peer *peer = id_map_get(&channels->by_inbox, inbox);
    if (peer)
        return peer;
    peer = memory_new(1, sizeof *peer);
    peer->inbox = inbox;
    peer->pushed = channel_read(channels->records, inbox).acknowledged;
    *ARRAY_PUSH(channels->peers) = peer;
    id_map_put(&channels->by_inbox, inbox, peer);
    return peer;
}

static void free_peer(channel_peer *peer)
{
    free(peer->staged.items);
    free(peer);
}

void channels_resume(post_channels *channels)
{
    RECORDS_EACH (channels->records, RECORD_CHANNEL, shard) {
        if (shard < MIRROR_ADDRESS_BIT)
            find_peer(channels, (uint32_t)shard);
    }
}

void channels_release(post_channels *channels)
{
    for (uint32_t index = 0; index < channels->peers.count; index++)
        free_peer(channels->peers.items[index]);
    free(channels->peers.items);
    free(channels->by_inbox.entries);
    log_news_release(&channels->held);
}

void channels_send(post_channels *channels, uint32_t inbox, cursor messages)
{
    put_bytes(&find_peer(channels, inbox)->staged, messages.at, messages.left);
    channels->staged_bytes += inbox == channels->self ? 0 : messages.left;
}

uint64_t channels_local_bytes(const post_channels *channels)
{
    const channel_peer *self = id_map_get(&channels->by_inbox, channels->self);
    return self ? self->staged.count : 0;
}

uint64_t channels_outbox_bytes(const post_channels *channels)
{
    return channels->staged_bytes + channels->records->bytes[RECORD_BATCH];
}

/* Taking ----------------------------------------------------------------------------------------
 */

static void move_record(post_records *records, record_kind kind, uint64_t key, buffer *out)
{
    cursor bytes = records_get(records, kind, key);
    put_bytes(out, bytes.at, bytes.left);
    records_erase(records, kind, key);
}

void channels_take_local(post_channels *channels, buffer *out)
{
    for (uint64_t key = 1; records_have(channels->records, RECORD_LOCAL, key); key++)
        move_record(channels->records, RECORD_LOCAL, key, out);
}

static void close_channel(post_channels *channels, const layout *plan, uint32_t shard, buffer *out)
{
    channel_counts counts = channel_read(channels->records, shard);
    uint32_t taken = layout_batches_taken(plan, shard, channels->self);
    for (uint32_t number = counts.acknowledged; number != counts.sent;) {
        number++;
        if (is_after(number, taken) && channels->broken != RULE_TAKE_BACK)
            move_record(channels->records, RECORD_BATCH, batch_key(shard, number), out);
        else
            records_erase(channels->records, RECORD_BATCH, batch_key(shard, number));
    }
    records_erase(channels->records, RECORD_CHANNEL, shard);
}

void channels_take_back(post_channels *channels, const layout *plan, buffer *out)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < channels->peers.count; index++) {
        channel_peer *peer = channels->peers.items[index];
        if (layout_find_shard(plan, peer->inbox)) {
            channels->peers.items[kept++] = peer;
            continue;
        }
        close_channel(channels, plan, peer->inbox, out);
        id_map_remove(&channels->by_inbox, peer->inbox);
        free_peer(peer);
    }
    channels->peers.count = kept;
}

uint64_t channels_tick_of(const message *pushed)
{
    return take_varint((cursor[]){pushed->body});
}

static void take_acknowledgement(post_channels *channels, channel_peer *peer,
                                 channel_counts *counts, uint32_t taken)
{
    if (!is_after(taken, counts->acknowledged) || is_after(taken, counts->sent))
        return;
    while (counts->acknowledged != taken) {
        counts->acknowledged++;
        records_erase(channels->records, RECORD_BATCH,
                      batch_key(peer->inbox, counts->acknowledged));
    }
    if (is_after(taken, peer->pushed))
        peer->pushed = taken;
    peer->idle_ticks = 0;
    peer->is_repeating = false;
}

bool channels_take(post_channels *channels, const message *pushed, const layout *plan,
                   uint64_t tick, buffer *out)
{
    cursor in = pushed->body;
    bool is_early = take_varint(&in) >= tick && channels->broken != RULE_LATER_TICK;
    if (is_early || take_varint(&in) > plan->revision)
        return false;
    uint32_t source = (uint32_t)pushed->from;
    if (source == channels->self || !layout_find_shard(plan, source))
        return true;
    channel_peer *peer = find_peer(channels, source);
    channel_counts counts = channel_read(channels->records, source);
    const channel_counts before = counts;
    take_acknowledgement(channels, peer, &counts, take_u32(&in));
    while (in.left) {
        uint32_t number = take_u32(&in);
        cursor batch = take_blob(&in);
        peer->owed_ticks = MAX(peer->owed_ticks, 1);
        if (number != counts.taken + 1 && channels->broken != RULE_BATCH_NUMBER)
            continue;
        counts.taken = number;
        put_bytes(out, batch.at, batch.left);
    }
    if (counts.taken != before.taken || counts.acknowledged != before.acknowledged)
        write_counts(channels, source, counts);
    return true;
}

/* Pushing ---------------------------------------------------------------------------------------
 */

static void hold(post_channels *channels, uint32_t inbox, uint64_t frame_number,
                 const buffer *bytes)
{
    *ARRAY_PUSH(channels->held) = (log_news){.stream = inbox,
                                             .number = frame_number,
                                             .bytes = log_bytes_copy(bytes->items, bytes->count)};
}

static channel_counts commit_batch(post_channels *channels, const channel_peer *peer)
{
    channel_counts counts = channel_read(channels->records, peer->inbox);
    if (!peer->staged.count)
        return counts;
    counts.sent++;
    records_put(channels->records, RECORD_BATCH, batch_key(peer->inbox, counts.sent),
                cursor_over(peer->staged.items, peer->staged.count));
    write_counts(channels, peer->inbox, counts);
    return counts;
}

static void write_batches(const post_channels *channels, channel_peer *peer, channel_counts counts,
                          buffer *out)
{
    peer->idle_ticks = counts.acknowledged == peer->pushed ? 0 : peer->idle_ticks + 1;
    if (peer->idle_ticks >= REPEAT_TICKS) {
        peer->pushed = counts.acknowledged;
        peer->idle_ticks = 0;
        peer->is_repeating = true;
    }
    size_t window = peer->is_repeating ? REPEAT_BYTES : WINDOW_BYTES;
    size_t bytes = 0;
    for (uint32_t number = counts.acknowledged; number != counts.sent && bytes < window;) {
        number++;
        cursor batch = records_get(channels->records, RECORD_BATCH, batch_key(peer->inbox, number));
        bytes += batch.left;
        if (!is_after(number, peer->pushed))
            continue;
        peer->pushed = number;
        put_u32(out, number);
        put_blob(out, batch.at, batch.left);
    }
}

/* Returns whether it has anything to say. */
static bool write_push(post_channels *channels, channel_peer *peer, const layout *plan,
                       uint64_t tick, buffer *out)
{
    channel_counts counts = commit_batch(channels, peer);
    uint32_t start = message_begin(out, ROUTE_POST, MESSAGE_BATCHES, peer->inbox, channels->self);
    put_varint(out, tick);
    put_varint(out, plan->revision);
    put_u32(out, counts.taken);
    uint32_t head_end = out->count;
    write_batches(channels, peer, counts, out);
    message_end(out, start);
    bool is_due = out->count > head_end || peer->owed_ticks > ACKNOWLEDGE_TICKS;
    peer->owed_ticks = is_due || !peer->owed_ticks ? 0 : peer->owed_ticks + 1;
    return is_due;
}

void channels_end_tick(post_channels *channels, const layout *plan, uint64_t tick,
                       uint64_t frame_number)
{
    buffer push = {0};
    channels->is_held_up = false;
    for (uint32_t index = 0; index < channels->peers.count; index++) {
        channel_peer *peer = channels->peers.items[index];
        bool is_shard = !(peer->inbox & MIRROR_ADDRESS_BIT);
        push.count = 0;
        if (peer->inbox == channels->self && peer->staged.count)
            records_put(channels->records, RECORD_LOCAL, 1,
                        cursor_over(peer->staged.items, peer->staged.count));
        else if (!is_shard && peer->staged.count)
            hold(channels, peer->inbox, frame_number, &peer->staged);
        else if (is_shard && write_push(channels, peer, plan, tick, &push))
            hold(channels, peer->inbox, frame_number, &push);
        peer->staged.count = 0;
        channels->is_held_up |= peer->is_repeating;
    }
    channels->staged_bytes = 0;
    free(push.items);
}

void channels_push(post_channels *channels, log_link *link, uint64_t accepted)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < channels->held.count; index++) {
        log_news push = channels->held.items[index];
        if (push.number > accepted && channels->broken != RULE_COMMIT_FIRST) {
            channels->held.items[kept++] = push;
            continue;
        }
        link->log->push(link, push.stream, log_cursor(push.bytes));
        log_bytes_release(push.bytes);
    }
    channels->held.count = kept;
}

/* Gets messages from one shard to another once and in order, though inboxes may lose anything.

   A tick's messages for each shard are one numbered batch, which its frame commits. The batch is
   pushed once that frame is accepted, and again until the other shard has committed a frame that
   took it. A push is one MESSAGE_BATCHES from the shard, whose body is

     varint tick, varint layout revision, u32 the last number taken, (u32 number, blob messages)*

   It is taken only in a later tick, and under a layout no older. So all shards' states at the end
   of one tick are a cut of the world. */
#pragma once

#include "cluster/log/log.h"
#include "cluster/post/records.h"
#include "cluster/post/rules.h"
#include "model/wire/layout.h"

/* Batch numbers, which begin at 1 and wrap. */
typedef struct channel_counts {
    uint32_t sent, acknowledged, taken;
} channel_counts;

static inline uint64_t batch_key(uint32_t shard, uint32_t number)
{
    return (uint64_t)shard << 32 | number;
}

channel_counts channel_read(const post_records *records, uint32_t shard);

typedef struct post_channels {
    post_records *records; /* Set these three, and leave the rest zero. */
    uint32_t self;
    cluster_rule broken;

    ARRAY(struct channel_peer *) peers;
    id_map by_inbox;
    uint64_t staged_bytes;
    bool is_held_up;    /* It is pushing some batch again. */
    log_news_list held; /* Pushes, each with its inbox and the frame that it waits for. */
} post_channels;

/* Call when the records have been recovered. */
void channels_resume(post_channels *channels);
void channels_release(post_channels *channels);

/* Adds to this tick's messages for a shard, which may be this one. Those for a mirror or the keeper
   are pushed once, and not kept. */
void channels_send(post_channels *channels, uint32_t inbox, cursor messages);
/* How much waits for this shard's next tick, and how much for other shards. */
uint64_t channels_local_bytes(const post_channels *channels);
uint64_t channels_outbox_bytes(const post_channels *channels);

/* Moves the messages that this shard sent to itself to the end of `out`. */
void channels_take_local(post_channels *channels, buffer *out);
/* Likewise whatever shards that have left the layout did not take, and forgets those shards. */
void channels_take_back(post_channels *channels, const layout *plan, buffer *out);

/* The tick that sent a MESSAGE_BATCHES. */
uint64_t channels_tick_of(const message *pushed);
/* Appends its new messages to `out`. False if it must wait for a later tick or layout. */
bool channels_take(post_channels *channels, const message *pushed, const layout *plan,
                   uint64_t tick, buffer *out);

/* Commits this tick's messages to the records, and makes ready what is to be pushed. */
void channels_end_tick(post_channels *channels, const layout *plan, uint64_t tick,
                       uint64_t frame_number);
/* Pushes what waited for frames up to this one. */
void channels_push(post_channels *channels, log_link *link, uint64_t accepted);

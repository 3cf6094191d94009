/* A world as one moment: a copy of each shard, and the messages that are on their way. */
#pragma once

#include "cluster/log/follower.h"
#include "cluster/post/records.h"

/* One shard's state, read from its stream. */
typedef struct shard_copy {
    uint32_t id;
    entity_table table; /* Those that are ENTITY_FOLLOWED are the ones that it owns. */
    post_records records;
    follower reader;
    frame_head head; /* Of its last frame. */
    uint64_t number;
} shard_copy;

/* Follows the stream. The copy must not move. */
void shard_copy_begin(shard_copy *copy, uint32_t id, const schema *described, log_link *link);
void shard_copy_release(shard_copy *copy);
/* Takes news of its stream. */
void shard_copy_take(shard_copy *copy, const log_news *news);
/* Call after taking news, once the table's changes have been looked at. */
void shard_copy_settle(shard_copy *copy);

/* Keeps records up to date with news of their stream. `read` is the frame, if it was one. */
void records_follow(post_records *records, const log_news *news, const frame *read);

typedef enum cut_verdict {
    CUT_WHOLE,
    CUT_OUTDATED, /* A shard's state is too old or too new for the layout to explain. */
    CUT_TORN,     /* Two shards disagree on what has passed between them. */
} cut_verdict;

/* What a cut needs of a shard, beside its entities. */
typedef struct cut_part {
    uint32_t shard;
    uint64_t revision; /* Of its last frame. */
    const post_records *records;
} cut_part;

/* Appends every hand-off and every message for an entity that has been sent and not yet taken. Each
   sender's are in order. `parts` are of the layout's shards. */
cut_verdict cut_write_messages(const layout *plan, const cut_part *parts, uint32_t count,
                               buffer *out);

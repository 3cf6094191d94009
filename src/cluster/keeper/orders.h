/* What the keeper and its scribes tell each other. Any of it may be lost, so the keeper repeats its
   order until the report has come.

   A cut takes two steps. Each scribe catches up with its shards and holds them there. The keeper
   then names a tick and a revision of the layout that none has passed, and each shard's part is its
   last frame within both. A shard takes nothing from a later tick or layout than its own, so those
   parts are one moment of the world, whatever the layout has become meanwhile. */
#pragma once

#include "cluster/keeper/chains.h"
#include "cluster/log/log.h"
#include "model/entities/table.h"
#include "model/wire/layout.h"

typedef enum cut_step { STEP_FOLLOW, STEP_HOLD, STEP_WRITE } cut_step;

/* Has no padding. */
typedef struct order_head {
    uint64_t term; /* Higher for a later director's keeper. */
    uint64_t cut, step;
    uint64_t tick, revision;
    uint64_t renewals; /* Counts the times that every chain has had to begin anew. */
    uint64_t release;  /* The keeper's. A scribe with another takes no part in the cut. */
    uint64_t division; /* Counts the times that the shards have been divided anew. */
} order_head;

/* Has no padding. */
typedef struct ordered_shard {
    uint32_t id;
    uint32_t is_new; /* It may have no stream yet. */
} ordered_shard;

typedef struct scribe_order {
    order_head head;
    ARRAY(ordered_shard) shards;
} scribe_order;

/* Has no padding. */
typedef struct scribe_report {
    uint64_t term, cut;
    uint64_t step;           /* The last that it has done. */
    uint64_t has_given_up;   /* On this cut. */
    uint64_t tick, revision; /* The latest of those that it holds. */
    save_chain papers;       /* For each shard a part_paper, and a blob of its records. */
    uint64_t bytes;          /* That it gave the store. */
    throng_error problem;    /* If that failed. */
} scribe_report;

/* Has no padding. */
typedef struct part_paper {
    saved_part part;
    uint64_t tick, revision, entities;
    uint64_t delivered; /* The directory's count, if this is the home shard. */
    uint64_t was_silent;
} part_paper;

/* MESSAGE_ORDER := order_head, an ordered_shard for each. MESSAGE_REPORT is from the scribe's
 * keeper.
 */
void order_push(log_link *link, uint32_t keeper, const scribe_order *order);
void order_read(cursor in, scribe_order *order);

/* MESSAGE_LOOK := u64 number, entity_query.
   MESSAGE_SEEN := u64 number, (u64 id, u8 whether it is still there, blob entity)* */

/* One entity with its descendants; or, with `id` 0, the first `limit` after an id. Has no padding.
 */
typedef struct entity_query {
    throng_id id, after;
    uint32_t type; /* Its index plus one, or 0 for any. */
    uint32_t limit;
} entity_query;

/* Pushes one message, which may be lost. */
void push_message(log_link *link, uint32_t inbox, message_kind kind, uint32_t from, cursor body);

/* What the keeper, a deputy and a porter each do with news of the layout's stream: at the first
   layout they enter its world, and listen at their inbox. True if the plan has changed. */
bool take_layout_news(log_link *link, uint32_t inbox, const log_news *news, layout *plan,
                      bool *is_lost);

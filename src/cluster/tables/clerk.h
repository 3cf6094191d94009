/* A clerk serves one table, on its desk's shard. It answers requests from the table's unsaved
   changes, laid over the store's replies to its questions. It does no I/O.

   It holds no request. One that must wait is given to it again in the next tick, and finds the
   replies by what it would ask. So all that is here can be made again from the desk's changes. */
#pragma once

#include "cluster/tables/overlay.h"

typedef struct table_clerk {
    table_overlay overlay; /* The desk adds each change that it holds. */
    uint64_t stored;       /* The serial of the last change that the store is known to have. */
    GHashTable *replies;   /* By question, all as of that. Some are still awaited. */
    buffer questions;      /* Blobs, for the desk to send and clear. */
    uint64_t tick;
    uint32_t patience_ticks; /* Before it asks again. */
    buffer scratch;
    uint32_t *row;
} table_clerk;

void clerk_begin(table_clerk *clerk, table_shape shape, uint32_t patience_ticks);
void clerk_release(table_clerk *clerk);

void clerk_begin_tick(table_clerk *clerk, uint64_t tick);
void clerk_note_stored(table_clerk *clerk, uint64_t serial);
/* Takes each question and its reply, as blobs, from when the store had up to that serial. */
void clerk_take_replies(table_clerk *clerk, uint64_t serial, cursor replies);

/* These turn a request into its answer, and return true; or else ask the store for what it needs.
   With `may_answer` false, they only ask. A request that waits may have been changed. */
/* For any action but a rank. If that changes a row, appends a change for the desk to hold. */
bool clerk_act(table_clerk *clerk, answer_words *request, bool may_answer, buffer *change);
bool clerk_rank(table_clerk *clerk, answer_words *request, bool may_answer);
bool clerk_find(table_clerk *clerk, page_words *request, bool may_answer);

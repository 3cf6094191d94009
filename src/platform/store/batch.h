/* One statement for many rows, which spares PostgreSQL a round trip for each. */
#pragma once

#include "platform/store/store.h"

#include <glib.h>

/* `head`, then `item` for each row with `joint` between them, then `tail`. Each ? in `item` is one
   of that row's values. */
typedef struct sql_pattern {
    const char *head, *item, *joint, *tail;
} sql_pattern;

typedef struct sql_batch {
    store *kept;
    char *texts[6]; /* For 1, 2, 4 and so on rows. */
    sql_pattern pattern;
    uint32_t width, most_rows;
    ARRAY(sql_value) values;
    GStringChunk *bytes;
    int64_t changed; /* Rows, by all that has run. */

    /* Set these to have each row of a result. */
    void (*take)(void *user, store_rows *row);
    void *user;
} sql_batch;

/* The pattern's strings must outlive it. */
void batch_begin(sql_batch *batch, store *kept, sql_pattern pattern);
/* Copies one value. The statement runs whenever it has enough whole rows. */
void batch_add(sql_batch *batch, sql_value value);
/* Runs it for the rest, and releases it. Gives the number of rows changed in all. */
int64_t batch_end(sql_batch *batch);

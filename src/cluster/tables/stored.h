/* One table in the store: an SQL table with a plain column for each field, and a tree of its
   entries. All of this is for within a transaction. */
#pragma once

#include "cluster/tables/tree.h"
#include "model/schema/columns.h"

#include <glib.h>

typedef struct stored_table {
    store *kept;
    table_shape shape;
    char name[64];
    entry_tree tree;
    row_columns columns;
    const row_column *key[SCHEMA_MAX_INDEX_PARTS];
    uint32_t key_count;
} stored_table;

/* The table need not exist yet. */
void stored_table_open(stored_table *table, store *kept, const char *world, table_shape shape);
void stored_table_close(stored_table *table);
void stored_table_create(stored_table *table);

/* Takes entries as blobs, and appends the row of each as row_put does. */
void stored_table_fetch(stored_table *table, cursor entries, buffer *rows);
/* The same for the entries that tree_list gives. */
void stored_table_list(stored_table *table, uint64_t first, uint64_t end, buffer *rows);
/* Takes changes in their order. */
void stored_table_change(stored_table *table, const row_change *changes, uint32_t count);

/* A world's tables in the store. All but tables_differ are for within a transaction. */
#pragma once

#include "cluster/tables/rows.h"
#include "platform/store/store.h"

typedef struct world_tables {
    store *kept;
    const char *world;
    const schema *schema;
} world_tables;

/* Whether any of the first schema's has changed or gone. */
bool tables_differ(const schema *from, const schema *to);
/* Makes the tables that the store lacks, and converts those that it has in the schema `from`. Fails
   if that would lose what the new schema does not drop: the caller must then abandon. */
bool tables_convert(const world_tables *tables, const schema *from, throng_error *error);

/* Writes changes of any tables, each table's in their order. */
void tables_commit(const world_tables *tables, const row_change *changes, uint32_t count);
/* Takes a clerk's questions, and appends each with its reply. False if it met damage, which fails
   the transaction. */
bool tables_reply(const world_tables *tables, uint64_t table, cursor questions, buffer *replies);

/* Appends a table's rows as blobs, as they are after these unsaved changes: all in order of key,
   or only those that are marked as an account's. Returns whether the store has any such. */
bool tables_list(const world_tables *tables, const schema_table *table, const char *account,
                 const row_change *changes, uint32_t count, buffer *rows);

/* A shard's part of a save: a chain of the changes to its entities, in which the last for each
   counts.

     change := varint id, a blob of the entity, which is empty once the shard no longer owns it

   Each save also restates as many unchanged entities as it has changes. Once all have had their
   turn, the rows from before that round are dropped. So a save costs twice what changed, and a
   chain is at most about four times what it holds. */
#pragma once

#include "cluster/keeper/chains.h"
#include "model/entities/table.h"

/* All zeroes is one that is yet to begin its chain. It uses the `slot` of the table's entities. */
typedef struct part_writer {
    save_chain chain;
    ARRAY(throng_id) changed;
    ARRAY(throng_id) unstated; /* In this round. */
    uint32_t round;
    int64_t round_row; /* The first of this round. */
} part_writer;

/* Call before the table settles. */
void part_note_changes(part_writer *writer, const entity_table *table);
/* Within a transaction. Returns how many bytes that gave the store. If it fails, release it. */
uint64_t part_write(part_writer *writer, const entity_table *table, store *kept, sql_value world);
/* Leaves it zero. */
void part_writer_release(part_writer *writer);

/* Reads a chain's bytes into a table. False if they are malformed. */
bool part_read(cursor changes, entity_table *table);

/* A chain is a run of bytes in the store that only grows at its end, in compressed rows of bounded
   size. Rows count for nothing until a commit names their chain, so writing them tears no save.
   All these are for within a transaction. */
#pragma once

#include "platform/store/store.h"

/* Has no padding. */
typedef struct save_chain {
    int64_t id;
    int64_t first, last; /* The numbers of its rows. */
} save_chain;

save_chain chain_begin(store *kept, sql_value world);
/* Returns how many bytes that gave the store. */
uint64_t chain_append(store *kept, sql_value world, save_chain *chain, cursor bytes);
/* Appends all its bytes. False if a row is missing or damaged. */
bool chain_read(store *kept, sql_value world, save_chain chain, buffer *out);
bool chain_is_whole(store *kept, sql_value world, save_chain chain);

/* A row of world_save_parts. */
typedef struct saved_part {
    int64_t shard;
    save_chain chain;
    uint64_t frame, serial;
} saved_part;

typedef ARRAY(saved_part) saved_parts;

/* Appends those of the last save, the highest shard first. */
void chains_list(store *kept, sql_value world, saved_parts *parts);
/* Up to which the last save has what that shard's desks held. */
uint64_t chains_find_serial(store *kept, sql_value world, uint32_t shard);
/* Makes these the save, and deletes every row that none of them has. */
void chains_commit(store *kept, sql_value world, const saved_parts *parts);

#include "cluster/keeper/chains.h"

#include "base/compress.h"

#include <glib.h>

enum { ROW_BYTES = 4 << 20 }; /* Before it is compressed. */

save_chain chain_begin(store *kept, sql_value world)
{
    store_rows *row = STORE_QUERY(
        kept, "UPDATE worlds SET chains = chains + 1 WHERE name = $1 RETURNING chains", world);
    return (save_chain){.id = store_next(row) ? store_integer(row, 0) : 0, .first = 1};
}

uint64_t chain_append(store *kept, sql_value world, save_chain *chain, cursor bytes)
{
    buffer row = {0};
    uint64_t written = 0;
    while (bytes.left && !store_has_failed(kept)) {
        row.count = 0;
        compress_bytes(take_span(&bytes, MIN(bytes.left, ROW_BYTES)), &row);
        chain->last++;
        STORE_RUN(kept, "INSERT INTO world_save_rows VALUES ($1, $2, $3, $4)", world,
                  sql_integer(chain->id), sql_integer(chain->last), sql_blob(row.items, row.count));
        written += row.count;
    }
    free(row.items);
    return written;
}

/* One row at a time, since PostgreSQL would hold all of an answer in memory. */
bool chain_read(store *kept, sql_value world, save_chain chain, buffer *out)
{
    for (int64_t number = chain.first; number <= chain.last; number++) {
        store_rows *row = STORE_QUERY(
            kept,
            "SELECT bytes FROM world_save_rows WHERE world = $1 AND chain = $2 AND number = $3",
            world, sql_integer(chain.id), sql_integer(number));
        if (!store_next(row) || !compress_expand(store_blob(row, 0), out))
            return false;
    }
    return true;
}

bool chain_is_whole(store *kept, sql_value world, save_chain chain)
{
    store_rows *row = STORE_QUERY(kept,
                                  "SELECT count(*) FROM world_save_rows "
                                  "WHERE world = $1 AND chain = $2 AND number BETWEEN $3 AND $4",
                                  world, sql_integer(chain.id), sql_integer(chain.first),
                                  sql_integer(chain.last));
    return store_next(row) && store_integer(row, 0) == chain.last - chain.first + 1;
}

void chains_list(store *kept, sql_value world, saved_parts *parts)
{
    store_rows *rows = STORE_QUERY(kept,
                                   "SELECT shard, chain, first_row, last_row, frame, serial "
                                   "FROM world_save_parts WHERE world = $1 ORDER BY shard DESC",
                                   world);
    while (store_next(rows))
        *ARRAY_PUSH(*parts) = (saved_part){.shard = store_integer(rows, 0),
                                           .chain = {.id = store_integer(rows, 1),
                                                     .first = store_integer(rows, 2),
                                                     .last = store_integer(rows, 3)},
                                           .frame = store_integer(rows, 4),
                                           .serial = store_integer(rows, 5)};
}

uint64_t chains_find_serial(store *kept, sql_value world, uint32_t shard)
{
    store_rows *row =
        STORE_QUERY(kept, "SELECT serial FROM world_save_parts WHERE world = $1 AND shard = $2",
                    world, sql_integer(shard));
    return store_next(row) ? store_integer(row, 0) : 0;
}

void chains_commit(store *kept, sql_value world, const saved_parts *parts)
{
    STORE_RUN(kept, "DELETE FROM world_save_parts WHERE world = $1", world);
    for (uint32_t index = 0; index < parts->count; index++) {
        const saved_part *part = &parts->items[index];
        STORE_RUN(kept, "INSERT INTO world_save_parts VALUES ($1, $2, $3, $4, $5, $6, $7)", world,
                  sql_integer(part->shard), sql_integer(part->chain.id),
                  sql_integer(part->chain.first), sql_integer(part->chain.last),
                  sql_integer((int64_t)part->frame), sql_integer((int64_t)part->serial));
        STORE_RUN(kept,
                  "DELETE FROM world_save_rows WHERE world = $1 AND chain = $2 AND number < $3",
                  world, sql_integer(part->chain.id), sql_integer(part->chain.first));
    }
    STORE_RUN(kept,
              "DELETE FROM world_save_rows WHERE world = $1 AND chain NOT IN "
              "(SELECT chain FROM world_save_parts WHERE world = $1)",
              world);
    STORE_RUN(kept, "UPDATE worlds SET parts = $2, saves = saves + 1 WHERE name = $1", world,
              sql_integer(parts->count));
}

/* The store's tables for worlds. Times are Unix microseconds, and bytes are in the schema that
   `worlds` gives. */
#include "cluster/keeper/keeper.h"

static const char *const migrations[] = {
    /* `run` may save, and `progress` says how far into its log the last save was. `stored` is the
       directory's serial then, and `issued` the last sequence number of a delivery. */
    "CREATE TABLE worlds (name TEXT PRIMARY KEY, run BIGINT NOT NULL DEFAULT 0,"
    "  saves BIGINT NOT NULL DEFAULT 0, progress BIGINT NOT NULL DEFAULT 0,"
    "  id_block BIGINT NOT NULL DEFAULT 0, stored BIGINT NOT NULL DEFAULT 0,"
    "  issued BIGINT NOT NULL DEFAULT 0, tick BIGINT NOT NULL DEFAULT 0,"
    "  tick_us BIGINT NOT NULL, schema BYTEA NOT NULL);"

    /* Compressed messages: a hand-off for each family, and then whatever was unread. */
    "CREATE TABLE world_saves (world TEXT PRIMARY KEY, saved_at BIGINT NOT NULL,"
    "  messages BYTEA NOT NULL);"

    /* As each last left the world. The row counts only while the directory lists no avatar. */
    "CREATE TABLE world_avatars (world TEXT, account TEXT, left_at BIGINT NOT NULL,"
    "  family BYTEA NOT NULL, PRIMARY KEY (world, account));"

    "CREATE TABLE world_bans (world TEXT, account TEXT, until BIGINT NOT NULL,"
    "  reason TEXT NOT NULL, PRIMARY KEY (world, account));"

    /* One waits with no sequence number until its account is in the world. Once a save holds it,
       it is done, and stays a while so that its key is known. */
    "CREATE TABLE world_deliveries (number BIGSERIAL PRIMARY KEY, world TEXT NOT NULL,"
    "  key TEXT NOT NULL, digest TEXT NOT NULL, account TEXT NOT NULL, entity BIGINT NOT NULL,"
    "  returned BIGINT NOT NULL, payload BYTEA, sequence BIGINT, done_at BIGINT,"
    "  UNIQUE (world, key));"
    "CREATE INDEX world_deliveries_waiting ON world_deliveries (world, account, number)"
    "  WHERE sequence IS NULL;"
    "CREATE INDEX world_deliveries_issued ON world_deliveries (world, sequence);"
    "CREATE INDEX world_deliveries_done ON world_deliveries (world, done_at);"

    "CREATE TABLE world_requests (number BIGSERIAL PRIMARY KEY, world TEXT NOT NULL,"
    "  id TEXT NOT NULL UNIQUE, service TEXT NOT NULL, account TEXT NOT NULL,"
    "  entity BIGINT NOT NULL, payload BYTEA NOT NULL, attempts BIGINT NOT NULL DEFAULT 0,"
    "  due_at BIGINT NOT NULL);"
    "CREATE INDEX world_requests_due ON world_requests (world, due_at, number);",
    NULL,
};

store *keeper_open_store(const char *url, const char *folder, throng_error *error)
{
    return store_open(&(store_options){url, folder, "world", migrations}, error);
}

/* The store's tables for worlds. Times are microseconds, and bytes are in one of the schemas
   that `worlds` gives. */
#include "cluster/accounts/tables.h"
#include "cluster/keeper/keeper.h"

const char *const keeper_migrations[] = {
    /* `run` may save, and `progress` says how far into its log the last save was. `stored` is the
       directory's serial then, and `issued` the last sequence number of a delivery. */
    "CREATE TABLE worlds (name TEXT PRIMARY KEY, run BIGINT NOT NULL DEFAULT 0,"
    "  saves BIGINT NOT NULL DEFAULT 0, progress BIGINT NOT NULL DEFAULT 0,"
    "  id_block BIGINT NOT NULL DEFAULT 0, stored BIGINT NOT NULL DEFAULT 0,"
    "  issued BIGINT NOT NULL DEFAULT 0, tick BIGINT NOT NULL DEFAULT 0,"
    "  tick_us BIGINT NOT NULL, schema BYTEA NOT NULL);"

    /* Compressed messages: a hand-off for each family, and whatever was on its way. */
    "CREATE TABLE world_saves (world TEXT PRIMARY KEY, saved_at BIGINT NOT NULL,"
    "  messages BYTEA NOT NULL);"

    /* As each last left the world. The row counts only while its desk lists no avatar. */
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

    /* `identity` is in the layout too, and `keys` is a hash of the signing key. `commits` counts
       the transactions that changed anything, so that a store which has gone back is noticed. */
    "ALTER TABLE worlds ADD COLUMN identity BIGINT NOT NULL DEFAULT 0;"
    "ALTER TABLE worlds ADD COLUMN keys BYTEA;"
    "ALTER TABLE worlds ADD COLUMN folder TEXT;"
    "ALTER TABLE worlds ADD COLUMN commits BIGINT NOT NULL DEFAULT 0;"

    /* Of the row's bytes. A save has its checksum within its compression. */
    "ALTER TABLE worlds ADD COLUMN checksum BYTEA;"
    "ALTER TABLE world_avatars ADD COLUMN checksum BYTEA;"
    "ALTER TABLE world_deliveries ADD COLUMN checksum BYTEA;"
    "ALTER TABLE world_requests ADD COLUMN checksum BYTEA;"
    "UPDATE worlds SET checksum = sha256(schema);"
    "UPDATE world_avatars SET checksum = sha256(family);"
    "UPDATE world_deliveries SET checksum = sha256(payload);"
    "UPDATE world_requests SET checksum = sha256(payload);"

    /* The epoch of the run's latest director, who alone may refill a lost log. */
    "ALTER TABLE worlds ADD COLUMN term BIGINT NOT NULL DEFAULT 0;"

    /* `schema` is now a lineage, which ends with this generation. `releases` is the layout's. */
    "ALTER TABLE worlds ADD COLUMN generation BIGINT NOT NULL DEFAULT 0;"
    "ALTER TABLE worlds ADD COLUMN releases BYTEA;"

    /* The avatar and its descendants, so that what comes back to one finds its account. */
    "CREATE TABLE world_avatar_members (world TEXT, entity BIGINT, account TEXT NOT NULL,"
    "  PRIMARY KEY (world, entity)) WITHOUT ROWID;"
    "CREATE INDEX world_avatar_members_account ON world_avatar_members (world, account);"
    "ALTER TABLE world_deliveries ADD COLUMN for_member BIGINT NOT NULL DEFAULT 0;"
    "ALTER TABLE world_deliveries ADD COLUMN missed BIGINT NOT NULL DEFAULT 0;"

    /* Faults of game code. `origin` is the one for whose sake this was set aside. `payload` is that
       of a message while it is kept, and `delivery` its key if it was one. `verdict` is the state
       that it is to reach, or 0. */
    "CREATE TABLE world_faults (number BIGSERIAL PRIMARY KEY, world TEXT NOT NULL,"
    "  id TEXT NOT NULL, origin TEXT NOT NULL, at BIGINT NOT NULL, shard BIGINT NOT NULL,"
    "  build BIGINT NOT NULL, kind BIGINT NOT NULL, entity BIGINT NOT NULL,"
    "  account TEXT NOT NULL DEFAULT '', type TEXT NOT NULL DEFAULT '', fields TEXT, report TEXT,"
    "  state BIGINT NOT NULL DEFAULT 0, verdict BIGINT NOT NULL DEFAULT 0,"
    "  sender BIGINT NOT NULL DEFAULT 0, returned BIGINT NOT NULL DEFAULT 0, delivery TEXT,"
    "  payload BYTEA, checksum BYTEA, UNIQUE (world, id));"
    "CREATE INDEX world_faults_open ON world_faults (world, state, verdict);"
    "CREATE INDEX world_faults_delivery ON world_faults (world, delivery);"

    /* A save is `parts` chains of rows, and `chains` is the last number that any has had. See
       chains.h and parts.h. A part with no positive `shard` holds messages, as a save of version 1
       did. `frame` and `serial` say how far into the present run's log a part is. */
    "ALTER TABLE worlds ADD COLUMN parts BIGINT NOT NULL DEFAULT 0;"
    "ALTER TABLE worlds ADD COLUMN chains BIGINT NOT NULL DEFAULT 0;"
    "CREATE TABLE world_save_rows (world TEXT, chain BIGINT, number BIGINT, bytes BYTEA NOT NULL,"
    "  PRIMARY KEY (world, chain, number));"
    "CREATE TABLE world_save_parts (world TEXT, shard BIGINT, chain BIGINT NOT NULL,"
    "  first_row BIGINT NOT NULL, last_row BIGINT NOT NULL, frame BIGINT NOT NULL,"
    "  serial BIGINT NOT NULL, PRIMARY KEY (world, shard));"
    "INSERT INTO world_save_rows SELECT world, 0, 1, messages FROM world_saves;"
    "INSERT INTO world_save_parts SELECT world, 0, 0, 1, 1, 0, 0 FROM world_saves;"
    "UPDATE worlds SET parts = 1 WHERE name IN (SELECT world FROM world_saves);"
    "DROP TABLE world_saves;"
    "ALTER TABLE worlds DROP COLUMN progress;"
    "ALTER TABLE worlds DROP COLUMN stored;"

    /* `done_at` is in the world's own time, and a request's `due_at` in its keeper's. */
    "UPDATE world_deliveries SET done_at = (SELECT tick * tick_us FROM worlds WHERE name = world)"
    "  WHERE done_at IS NOT NULL;"

    ACCOUNT_TABLES,
    NULL,
};

store *keeper_open_store(const char *url, const char *folder, throng_error *error)
{
    const store_options options = {
        .url = url, .folder = folder, .component = "world", .migrations = keeper_migrations};
    return store_open(&options, error);
}

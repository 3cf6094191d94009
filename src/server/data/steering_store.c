#include "server/data/steering_store.h"

const char *const steering_migrations[] = {
    "CREATE TABLE steering_states (world TEXT PRIMARY KEY, state BYTEA NOT NULL)",

    "ALTER TABLE steering_states ADD COLUMN checksum BYTEA;"
    "UPDATE steering_states SET checksum = sha256(state)",
    NULL,
};

store *steering_store_open(const char *url, const char *folder, throng_error *error)
{
    const store_options options = {
        .url = url, .folder = folder, .component = "steering", .migrations = steering_migrations};
    return store_open(&options, error);
}

bool steering_store_write(store *kept, const char *world, cursor state, throng_error *error)
{
    store_begin(kept, STORE_WRITE);
    STORE_RUN(kept,
              "INSERT INTO steering_states VALUES ($1, $2, sha256($2)) ON CONFLICT (world) "
              "DO UPDATE SET state = excluded.state, checksum = excluded.checksum",
              sql_text(world), sql_blob(state.at, state.left));
    return store_commit(kept, error);
}

bool steering_store_read(store *kept, const char *world, buffer *state, throng_error *error)
{
    store_begin(kept, STORE_READ);
    store_rows *row = STORE_QUERY(
        kept, "SELECT state, checksum = sha256(state) FROM steering_states WHERE world = $1",
        sql_text(world));
    bool has_row = store_next(row);
    if (has_row && !store_integer(row, 1))
        store_fail(kept, "this world's row of steering_states is damaged; put it back from a "
                         "backup, or delete it");
    else if (has_row)
        put_bytes(state, store_blob(row, 0).at, store_blob(row, 0).left);
    return store_commit(kept, error);
}

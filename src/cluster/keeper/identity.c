#include "cluster/keeper/identity.h"

#include <sodium.h>

stored_world stored_world_read(store *kept, const char *name, const uint8_t *key_digest)
{
    store_rows *row = STORE_QUERY(
        kept, "SELECT identity, run, saves, commits, keys <> $2 FROM worlds WHERE name = $1",
        sql_text(name), sql_blob(key_digest, SIGNING_KEY_BYTES));
    if (!store_next(row))
        return (stored_world){0};
    return (stored_world){.exists = true,
                          .identity = store_integer(row, 0),
                          .run = store_integer(row, 1),
                          .saves = store_integer(row, 2),
                          .commits = store_integer(row, 3),
                          .has_other_keys = store_integer(row, 4)};
}

schema *stored_world_read_schema(store *kept, const char *name, uint32_t *tick_us)
{
    store_rows *row = STORE_QUERY(
        kept, "SELECT schema, tick_us FROM worlds WHERE name = $1 AND checksum = sha256(schema)",
        sql_text(name));
    if (!store_next(row))
        return NULL;
    *tick_us = store_integer(row, 1);
    cursor described = store_blob(row, 0);
    return schema_read(&described);
}

GStrv stored_world_find_namesakes(store *kept, const loaded_game *game)
{
    buffer described = {0};
    schema_write(game->schema, ACCESS_SERVER, &described);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    store_rows *rows = STORE_QUERY(
        kept, "SELECT name FROM worlds WHERE name <> $1 AND (folder = $2 OR schema = $3)",
        sql_text(game->name), sql_text(game->folder), sql_blob(described.items, described.count));
    while (store_next(rows))
        g_strv_builder_add(names, store_text(rows, 0));
    free(described.items);
    return g_strv_builder_end(names);
}

bool stored_worlds_have_other_keys(store *kept, const uint8_t *key_digest)
{
    store_begin(kept, STORE_READ);
    store_rows *row = STORE_QUERY(
        kept, "SELECT count(keys) > 0 AND count(CASE WHEN keys = $1 THEN 1 END) = 0 FROM worlds",
        sql_blob(key_digest, SIGNING_KEY_BYTES));
    bool has_others = store_next(row) && store_integer(row, 0);
    store_abandon(kept);
    return has_others;
}

bool stored_world_forget_keys(store *kept, const char *name, throng_error *error)
{
    store_begin(kept, STORE_WRITE);
    STORE_RUN(kept, "UPDATE worlds SET keys = NULL WHERE name = $1", sql_text(name));
    return store_commit(kept, error);
}

void stored_world_register(store *kept, const loaded_game *game, layout *plan)
{
    buffer described = {0};
    schema_write(game->schema, ACCESS_SERVER, &described);
    STORE_RUN(kept,
              "INSERT INTO worlds (name, tick_us, schema, checksum) "
              "VALUES ($1, $2, $3, sha256($3)) ON CONFLICT DO NOTHING",
              sql_text(game->name), sql_integer(game->tick_us),
              sql_blob(described.items, described.count));
    free(described.items);

    uint64_t fresh;
    randombytes_buf(&fresh, sizeof fresh);
    store_rows *row = STORE_QUERY(
        kept,
        "UPDATE worlds SET identity = CASE WHEN identity = 0 THEN $2 ELSE identity END, "
        "keys = $3, folder = $4 WHERE name = $1 RETURNING identity",
        sql_text(game->name), sql_integer((int64_t)(fresh >> 1 | 1)),
        sql_blob(plan->key_digest, SIGNING_KEY_BYTES), sql_text(game->folder));
    plan->identity = store_next(row) ? store_integer(row, 0) : 0;
}

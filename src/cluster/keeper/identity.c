#include "cluster/keeper/identity.h"

#include "base/error.h"
#include "model/schema/lineage.h"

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

schema *stored_world_read_schema(store *kept, const char *name)
{
    store_rows *row = STORE_QUERY(
        kept, "SELECT schema, tick_us FROM worlds WHERE name = $1 AND checksum = sha256(schema)",
        sql_text(name));
    return store_next(row) ? lineage_read(store_blob(row, 0), store_integer(row, 1)) : NULL;
}

void stored_world_write_schema(store *kept, const loaded_game *game, const world_releases *releases)
{
    buffer lineage = {0};
    lineage_write(game->schema, &lineage);
    world_releases lasting = *releases;
    lasting.next = (release_order){0};
    STORE_RUN(kept,
              "UPDATE worlds SET schema = $2, checksum = sha256($2), generation = $3, "
              "releases = $4 WHERE name = $1 AND generation <= $3",
              sql_text(game->name), sql_blob(lineage.items, lineage.count),
              sql_integer(game->schema->generation), sql_blob(&lasting, sizeof lasting));
    free(lineage.items);
}

bool stored_world_read_releases(store *kept, const char *name, world_releases *releases,
                                schema **lineage, throng_error *error)
{
    store_begin(kept, STORE_READ);
    store_rows *row =
        STORE_QUERY(kept, "SELECT releases FROM worlds WHERE name = $1", sql_text(name));
    bool exists = store_next(row);
    cursor stored = exists ? store_blob(row, 0) : (cursor){0};
    *releases = (world_releases){0};
    if (stored.left == sizeof *releases)
        take_bytes(&stored, releases, sizeof *releases);
    *lineage = stored_world_read_schema(kept, name);
    if (!store_commit(kept, error)) {
        g_clear_pointer(lineage, schema_free);
        return false;
    }
    return *lineage || !exists ||
           error_set(error, THRONG_FAILED,
                     "the saved schema of %s is damaged; put the store back from a backup", name);
}

GStrv stored_world_find_namesakes(store *kept, const loaded_game *game)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    store_rows *rows =
        STORE_QUERY(kept, "SELECT name, folder = $2, schema, tick_us FROM worlds WHERE name <> $1",
                    sql_text(game->name), sql_text(game->source));
    while (store_next(rows)) {
        schema *last = lineage_read(store_blob(rows, 2), store_integer(rows, 3));
        if (store_integer(rows, 1) || (last && last->hash == game->schema->hash))
            g_strv_builder_add(names, store_text(rows, 0));
        schema_free(last);
    }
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
    lineage_write(game->schema, &described);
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
        sql_blob(plan->key_digest, SIGNING_KEY_BYTES), sql_text(game->source));
    plan->identity = store_next(row) ? store_integer(row, 0) : 0;
}

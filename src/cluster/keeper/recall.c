/* Bringing a saved world back, under a schema that may have changed. */
#include "cluster/keeper/state.h"

#include "base/compress.h"
#include "base/error.h"
#include "cluster/keeper/identity.h"

#include <sodium.h>

enum {
    /* Of ids. A run may have begun this many after its last save, and none will be used again. */
    SPARE_BLOCKS = 256,
    MAIL_GAP = 4096,
    ROWS_AT_ONCE = 1000, /* As the queries have it. */
};

/* `select` gives a key, a blob and whether that is sound, in order of key, for the world $1 and the
   keys after $2. A damaged row cannot be converted, and must not be given a new checksum. */
static void upgrade_rows(store *kept, sql_value world, upgrade *up, const char *table,
                         const char *select, const char *update)
{
    g_autofree char *after = g_strdup("");
    buffer upgraded = {0};
    for (int count = ROWS_AT_ONCE; count == ROWS_AT_ONCE && !up->change.error.code;) {
        store_rows *rows = STORE_QUERY(kept, select, world, sql_text(after));
        for (count = 0; !up->change.error.code && store_next(rows); count++) {
            g_free(after);
            after = g_strdup(store_text(rows, 0));
            upgraded.count = 0;
            if (!store_integer(rows, 2))
                error_set(&up->change.error, THRONG_FAILED,
                          "the row '%s' of %s is damaged; put it back from a backup, or delete it",
                          after, table);
            else if (strcmp(table, "world_avatars") == 0)
                upgrade_family(up, store_blob(rows, 1), &upgraded);
            else
                upgrade_payload(up, store_blob(rows, 1), &upgraded);
            STORE_RUN(kept, update, world, sql_text(after),
                      sql_blob(upgraded.items, upgraded.count));
        }
    }
    free(upgraded.items);
}

static void upgrade_store(store *kept, const loaded_game *game, upgrade *up, const buffer *messages)
{
    const sql_value world = sql_text(game->name);
    up->mail_gap = 0;
    upgrade_rows(kept, world, up, "world_avatars",
                 "SELECT account, family, checksum = sha256(family) FROM world_avatars "
                 "WHERE world = $1 AND account > $2 ORDER BY account LIMIT 1000",
                 "UPDATE world_avatars SET family = $3, checksum = sha256($3) "
                 "WHERE world = $1 AND account = $2");
    upgrade_rows(kept, world, up, "world_deliveries",
                 "SELECT key, payload, checksum = sha256(payload) FROM world_deliveries "
                 "WHERE world = $1 AND key > $2 AND done_at IS NULL ORDER BY key LIMIT 1000",
                 "UPDATE world_deliveries SET payload = $3, checksum = sha256($3) "
                 "WHERE world = $1 AND key = $2");
    upgrade_rows(kept, world, up, "world_requests",
                 "SELECT id, payload, checksum = sha256(payload) FROM world_requests "
                 "WHERE world = $1 AND id > $2 ORDER BY id LIMIT 1000",
                 "UPDATE world_requests SET payload = $3, checksum = sha256($3) "
                 "WHERE world = $1 AND id = $2");
    upgrade_rows(kept, world, up, "world_faults",
                 "SELECT id, payload, checksum = sha256(payload) FROM world_faults "
                 "WHERE world = $1 AND id > $2 AND payload IS NOT NULL ORDER BY id LIMIT 1000",
                 "UPDATE world_faults SET payload = $3, checksum = sha256($3) "
                 "WHERE world = $1 AND id = $2");
    buffer image = {0};
    compress_bytes(cursor_over(messages->items, messages->count), &image);
    STORE_RUN(kept, "UPDATE world_saves SET messages = $2 WHERE world = $1", world,
              sql_blob(image.items, image.count));
    free(image.items);

    /* This counts as a save, so that no run with the old schema can make another. */
    buffer described = {0};
    schema_write(game->schema, ACCESS_SERVER, &described);
    STORE_RUN(kept,
              "UPDATE worlds SET run = 0, saves = saves + 1, tick = tick * tick_us / $2, "
              "tick_us = $2, schema = $3, checksum = sha256($3) WHERE name = $1",
              world, sql_integer(game->tick_us), sql_blob(described.items, described.count));
    free(described.items);
}

static void read_image(store *kept, const loaded_game *game, upgrade *up, const layout *plan,
                       buffer *messages)
{
    store_rows *row = STORE_QUERY(kept,
                                  "SELECT messages FROM worlds LEFT JOIN world_saves "
                                  "ON world = name WHERE name = $1 AND (tick > 0 OR world = name)",
                                  sql_text(game->name));
    buffer saved = {0};
    if (store_next(row) && !compress_expand(store_blob(row, 0), &saved))
        error_set(&up->change.error, THRONG_FAILED,
                  "the save of %s is damaged; put the store back from a backup", game->name);
    cursor rest = cursor_over(saved.items, saved.count);
    for (message each; !up->change.error.code && message_read(&rest, &each);)
        upgrade_message(up, &each, plan, messages);
    free(saved.items);
}

/* Time stands still while the world is down. */
static void complete_layout(store *kept, const loaded_game *game, layout *plan)
{
    store_rows *row =
        STORE_QUERY(kept,
                    "UPDATE worlds SET id_block = id_block + $2 WHERE name = $1 "
                    "RETURNING id_block - $2, saves, tick, run",
                    sql_text(game->name), sql_integer(layout_id_blocks(plan) + SPARE_BLOCKS));
    if (!store_next(row))
        return;
    plan->first_id_block = store_integer(row, 0);
    plan->basis = store_integer(row, 1);
    plan->basis_run = store_integer(row, 3);
    if (plan->basis)
        plan->first_tick = store_integer(row, 2) + 1;
    randombytes_buf(&plan->run, sizeof plan->run);
    plan->run = plan->run >> 1 | 1;
}

static bool recall(store *kept, const loaded_game *game, layout *plan, buffer *messages,
                   throng_error *error)
{
    store_begin(kept, STORE_WRITE);
    stored_world_register(kept, game, plan ? plan : &(layout){0});
    store_rows *row = STORE_QUERY(
        kept, "SELECT schema, tick_us, checksum = sha256(schema) FROM worlds WHERE name = $1",
        sql_text(game->name));
    if (!store_next(row))
        return store_commit(kept, error);
    schema *saved = store_integer(row, 2) ? schema_read((cursor[]){store_blob(row, 0)}) : NULL;
    upgrade up = {.change = {.from = saved, .to = game->schema},
                  .tick_scale = (double)store_integer(row, 1) / game->tick_us,
                  .mail_gap = MAIL_GAP,
                  .game = game};
    if (saved)
        read_image(kept, game, &up, plan, messages);
    else
        error_set(&up.change.error, THRONG_FAILED,
                  "the saved schema of %s is damaged; put the store back from a backup",
                  game->name);
    if (saved && (saved->hash != game->schema->hash || up.tick_scale != 1))
        upgrade_store(kept, game, &up, messages);
    schema_free(saved);
    if (up.change.error.code || (!plan && !store_has_failed(kept))) {
        store_abandon(kept);
        return !up.change.error.code ||
               error_set(error, up.change.error.code, "%s", up.change.error.message);
    }
    if (plan)
        complete_layout(kept, game, plan);
    return store_commit(kept, error);
}

bool keeper_recall(store *kept, const loaded_game *game, layout *plan, buffer *messages,
                   throng_error *error)
{
    buffer unwanted = {0};
    bool ok = recall(kept, game, plan, messages ? messages : &unwanted, error);
    free(unwanted.items);
    return ok;
}

/* Bringing a saved world back, under a schema that may have changed. */
#include "cluster/keeper/state.h"

#include "base/error.h"
#include "cluster/keeper/identity.h"
#include "cluster/keeper/parts.h"
#include "model/entities/family.h"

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

/* This counts as a save, so that no run with the old schema can make another. */
static void rewrite_save(store *kept, sql_value world, const saved_world *saved)
{
    saved_parts parts = {0};
    for (uint32_t index = 0; index < saved->count; index++) {
        saved_part *part = ARRAY_PUSH(parts);
        *part = (saved_part){.shard = -(int64_t)index, .chain = chain_begin(kept, world)};
        chain_append(kept, world, &part->chain,
                     cursor_over(saved->items[index].items, saved->items[index].count));
    }
    chains_commit(kept, world, &parts);
    free(parts.items);
}

static void upgrade_store(store *kept, const loaded_game *game, upgrade *up,
                          const saved_world *saved)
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
    rewrite_save(kept, world, saved);
    buffer described = {0};
    schema_write(game->schema, ACCESS_SERVER, &described);
    STORE_RUN(kept,
              "UPDATE worlds SET run = 0, tick = tick * tick_us / $2, "
              "tick_us = $2, schema = $3, checksum = sha256($3) WHERE name = $1",
              world, sql_integer(game->tick_us), sql_blob(described.items, described.count));
    free(described.items);
}

/* What a save is being read into. */
typedef struct save_reading {
    upgrade *up;
    const layout *plan;
    saved_world *saved;
} save_reading;

static void take_messages(const save_reading *reading, cursor messages)
{
    for (message each; !reading->up->change.error.code && message_read(&messages, &each);)
        upgrade_message(reading->up, &each, reading->plan, saved_world_end(reading->saved));
}

static bool take_entities(const save_reading *reading, cursor changes)
{
    entity_table table = {reading->up->change.from};
    bool is_whole = part_read(changes, &table);
    entity_list family = {0};
    buffer handoff = {0};
    TABLE_EACH (&table, entity) {
        if (!is_whole || entity_wide(entity, HEAD_PARENT))
            continue;
        family.count = 0;
        handoff.count = 0;
        family_list(entity, &family);
        uint32_t start = message_begin(&handoff, ROUTE_HANDOFF, MESSAGE_HANDOFF, HOME_SHARD, 0);
        family_write(&family, 0, &handoff);
        message_end(&handoff, start);
        take_messages(reading, cursor_over(handoff.items, handoff.count));
    }
    free(family.items);
    free(handoff.items);
    table_release(&table);
    return is_whole;
}

static void read_save(store *kept, const loaded_game *game, const save_reading *reading)
{
    const sql_value world = sql_text(game->name);
    saved_parts parts = {0};
    chains_list(kept, world, &parts);
    store_rows *row = STORE_QUERY(kept, "SELECT parts, tick FROM worlds WHERE name = $1", world);
    bool is_whole = store_next(row) && store_integer(row, 0) == parts.count &&
                    (parts.count || !store_integer(row, 1));
    buffer bytes = {0};
    for (uint32_t index = 0; is_whole && index < parts.count; index++) {
        bytes.count = 0;
        is_whole = chain_read(kept, world, parts.items[index].chain, &bytes);
        if (is_whole && parts.items[index].shard > 0)
            is_whole = take_entities(reading, cursor_over(bytes.items, bytes.count));
        else if (is_whole)
            take_messages(reading, cursor_over(bytes.items, bytes.count));
    }
    if (!is_whole && !store_has_failed(kept))
        error_set(&reading->up->change.error, THRONG_FAILED,
                  "the save of %s is damaged; put the store back from a backup", game->name);
    free(bytes.items);
    free(parts.items);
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

static bool recall(store *kept, const loaded_game *game, layout *plan, saved_world *pieces,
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
        read_save(kept, game, &(save_reading){.up = &up, .plan = plan, .saved = pieces});
    else
        error_set(&up.change.error, THRONG_FAILED,
                  "the saved schema of %s is damaged; put the store back from a backup",
                  game->name);
    if (saved && (saved->hash != game->schema->hash || up.tick_scale != 1))
        upgrade_store(kept, game, &up, pieces);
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

bool keeper_recall(store *kept, const loaded_game *game, layout *plan, saved_world *pieces,
                   throng_error *error)
{
    saved_world unwanted = {0};
    bool ok = recall(kept, game, plan, pieces ? pieces : &unwanted, error);
    saved_world_release(&unwanted);
    return ok;
}

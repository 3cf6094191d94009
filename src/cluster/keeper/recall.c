/* Bringing a saved world back, under a schema that may have changed. */
#include "cluster/keeper/state.h"

#include "base/error.h"
#include "cluster/keeper/identity.h"
#include "cluster/keeper/parts.h"
#include "cluster/tables/tables.h"
#include "model/entities/family.h"
#include "model/schema/lineage.h"

#include <sodium.h>

enum {
    /* Of ids. A run may have begun this many after its last save, and none will be used again. */
    SPARE_BLOCKS = 256,
    MAIL_GAP = 4096,
};

/* What a save is being read into. */
typedef struct save_reading {
    upgrade *up;
    const schema *written; /* No part has a later generation. */
    const layout *plan;
    saved_world *saved; /* May be NULL. */
} save_reading;

static void take_messages(const save_reading *reading, cursor messages)
{
    buffer unwanted = {0};
    for (message each; !reading->up->error.code && message_read(&messages, &each);)
        upgrade_message(reading->up, &each, reading->plan,
                        reading->saved ? saved_world_end(reading->saved) : &unwanted);
    free(unwanted.items);
}

static bool take_entities(const save_reading *reading, cursor changes)
{
    entity_table table = {reading->written};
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

void recall_read_save(store *kept, upgrade *up, const schema *saved, const layout *plan,
                      saved_world *pieces)
{
    const loaded_game *game = up->game;
    const save_reading *reading = &(save_reading){up, saved, plan, pieces};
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
        error_set(&up->error, THRONG_FAILED,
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

/* This counts as a save, so that no run with the old schema can make another. */
static void take_up_schema(store *kept, const loaded_game *game, const layout *plan)
{
    stored_world_write_schema(kept, game, &plan->releases);
    STORE_RUN(kept,
              "UPDATE worlds SET run = 0, saves = saves + 1, tick = tick * tick_us / $2, "
              "tick_us = $2 WHERE name = $1",
              sql_text(game->name), sql_integer(game->tick_us));
}

static void recall(store *kept, upgrade *up, layout *plan, saved_world *pieces)
{
    const loaded_game *game = up->game;
    schema *known = stored_world_read_schema(kept, game->name);
    if (!known)
        error_set(&up->error, THRONG_FAILED,
                  "the saved schema of %s is damaged; put the store back from a backup",
                  game->name);
    else if (!lineage_includes(game->schema, known))
        error_set(
            &up->error, THRONG_FAILED,
            "%s has been saved under a schema that this director does not know; start it again",
            game->name);
    else
        recall_read_save(kept, up, known, plan, pieces);
    if (!up->error.code && known && known->generation < game->schema->generation) {
        survey_rows(kept, up);
        take_up_schema(kept, game, plan);
    }
    if (!up->error.code && known)
        tables_convert(&(world_tables){kept, game->name, game->schema}, known, &up->error);
    schema_free(known);
}

bool keeper_recall(store *kept, const loaded_game *game, layout *plan, saved_world *pieces,
                   throng_error *error)
{
    store_begin(kept, STORE_WRITE);
    stored_world_register(kept, game, plan);
    upgrade up = {game, {game->schema, .skips_undone = true}, MAIL_GAP};
    recall(kept, &up, plan, pieces);
    carrier_release(&up.by);
    if (up.error.code && !store_has_failed(kept)) {
        store_abandon(kept);
        return error_set(error, up.error.code, "%s", up.error.message);
    }
    complete_layout(kept, game, plan);
    return store_commit(kept, error);
}

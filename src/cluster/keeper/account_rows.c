/* The rows of the game's tables that are marked as an account's. */
#include "cluster/keeper/state.h"

#include "cluster/keeper/orders.h"
#include "cluster/tables/held.h"
#include "cluster/tables/tables.h"
#include "model/schema/json.h"
#include "model/schema/payload.h"

enum { MOST_ERASED_AT_ONCE = 5000 };

static uint32_t shard_of(const throng_keeper *keeper, const table_shape *shape)
{
    return layout_directory_of(&keeper->plan, desk_for(shape->id));
}

/* As the desk has them. Returns whether the store still has any. */
static bool list_rows(throng_keeper *keeper, const table_shape *shape, const char *account,
                      buffer *rows)
{
    const world_tables tables = {keeper->kept, keeper->game->name, keeper->game->schema};
    uint64_t stored = chains_find_serial(keeper->kept, keeper->world, shard_of(keeper, shape));
    held_changes held = {0};
    held_changes_list(desk_watch_records(keeper, desk_for(shape->id)), stored, &held);
    bool is_stored = tables_list(&tables, shape->table, account, held.items, held.count, rows);
    free(held.items);
    return is_stored;
}

json_t *keeper_list_rows(throng_keeper *keeper, const char *account)
{
    const schema *described = keeper->game->schema;
    json_t *all = json_object();
    for (uint32_t index = 0; index < described->tables.count; index++) {
        const table_shape shape = table_shape_of(described, &described->tables.items[index]);
        if (!shape.table->has_account)
            continue;
        buffer rows = {0};
        list_rows(keeper, &shape, account, &rows);
        json_t *listed = json_array();
        g_autofree uint32_t *row = g_new(uint32_t, shape.words);
        for (cursor rest = bytes_of(&rows); row_read(&shape, take_blob(&rest), row);)
            json_array_append_new(listed, value_to_json(shape.row, row));
        json_object_set_new(all, shape.table->name, listed);
        free(rows.items);
    }
    return all;
}

/* The push may be lost, or come twice: a row is erased only while it is still this account's. */
static void ask_to_erase(throng_keeper *keeper, const table_shape *shape, cursor rows)
{
    g_autofree answer_words *request = g_malloc0(shape->answer->root.words * sizeof(uint32_t));
    request->action = ACTION_ERASE;
    buffer push = {0};
    message_begin_push(&push, keeper->game->schema->generation);
    for (int count = 0;
         count < MOST_ERASED_AT_ONCE && row_read(shape, take_blob(&rows), request->row); count++) {
        uint32_t start = message_begin(&push, ROUTE_EVENT, MESSAGE_EVENT, desk_for(shape->id), 0);
        payload_write(shape->answer, (const uint32_t *)request, &push);
        message_end(&push, start);
    }
    keeper->link->log->push(keeper->link, shard_of(keeper, shape), bytes_of(&push));
    free(push.items);
}

bool keeper_erase_rows(throng_keeper *keeper, const char *account)
{
    const schema *described = keeper->game->schema;
    bool are_gone = true;
    for (uint32_t index = 0; index < described->tables.count; index++) {
        const table_shape shape = table_shape_of(described, &described->tables.items[index]);
        buffer rows = {0};
        bool is_stored = shape.table->has_account && list_rows(keeper, &shape, account, &rows);
        if (rows.count)
            ask_to_erase(keeper, &shape, bytes_of(&rows));
        else if (is_stored)
            keeper_save_soon(keeper);
        are_gone &= !rows.count && !is_stored;
        free(rows.items);
    }
    return are_gone && !store_has_failed(keeper->kept);
}

#include "cluster/keeper/survey.h"

#include "cluster/keeper/state.h"

enum { ROWS_AT_ONCE = 1000 }; /* As the queries have it. */

/* `select` gives a key and a blob, in order of key, for the world $1 and the keys after $2. */
static void try_rows(store *kept, upgrade *up, bool are_families, const char *select)
{
    g_autofree char *after = g_strdup("");
    buffer unwanted = {0};
    for (int count = ROWS_AT_ONCE; count == ROWS_AT_ONCE && !up->error.code;) {
        store_rows *rows = STORE_QUERY(kept, select, sql_text(up->game->name), sql_text(after));
        for (count = 0; store_next(rows); count++) {
            g_free(after);
            after = g_strdup(store_text(rows, 0));
            unwanted.count = 0;
            if (are_families)
                upgrade_family(up, store_blob(rows, 1), &unwanted);
            else
                upgrade_payload(up, store_blob(rows, 1), &unwanted);
        }
    }
    free(unwanted.items);
}

/* A damaged row is told of when it is needed. */
void survey_rows(store *kept, upgrade *up)
{
    try_rows(kept, up, true,
             "SELECT account, family FROM world_avatars WHERE world = $1 AND account > $2 "
             "AND checksum = sha256(family) ORDER BY account LIMIT 1000");
    try_rows(kept, up, false,
             "SELECT key, payload FROM world_deliveries WHERE world = $1 AND key > $2 "
             "AND done_at IS NULL AND notice = 0 AND checksum = sha256(payload) "
             "ORDER BY key LIMIT 1000");
    try_rows(kept, up, false,
             "SELECT id, payload FROM world_requests WHERE world = $1 AND id > $2 "
             "AND checksum = sha256(payload) ORDER BY id LIMIT 1000");
    try_rows(kept, up, false,
             "SELECT id, payload FROM world_faults WHERE world = $1 AND id > $2 "
             "AND length(payload) > 0 AND checksum = sha256(payload) ORDER BY id LIMIT 1000");
    up->error = up->error.code ? up->error : up->by.misfit;
}

static json_t *describe_tally(GHashTable *tally)
{
    json_t *changes = json_array();
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(tally), (GCompareFunc)strcmp);
    for (const GList *each = keys; each; each = each->next) {
        const char *key = each->data;
        const char *space = strrchr(key, ' ');
        json_array_append_new(
            changes,
            json_pack("{ss% ss sI}", "what", key, (size_t)(space - key), "change", space + 1,
                      "values", (json_int_t)GPOINTER_TO_SIZE(g_hash_table_lookup(tally, key))));
    }
    return changes;
}

json_t *survey_store(store *kept, const loaded_game *game, uint32_t generation, throng_error *error)
{
    g_autoptr(GHashTable) tally = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    upgrade up = {game, {game->schema, tally, .skips_undone = true}};
    store_begin(kept, STORE_READ);
    recall_read_save(kept, &up,
                     schema_of_number(game->schema, (uint64_t)generation * GENERATION_NUMBERS),
                     NULL, NULL);
    if (generation < game->schema->generation)
        survey_rows(kept, &up);
    carrier_release(&up.by);
    if (store_commit(kept, error) && up.error.code)
        *error = up.error;
    return describe_tally(tally);
}

/* Saving puzzles, finding them, and renaming and retiring them. */
#include "content/catalog/design/design.h"

enum { DEFAULT_PAGE = 24, LARGEST_PAGE = 1000 };

catalog_reply design_save(catalog *self, const catalog_call *call)
{
    throng_error error;
    design_draft draft;
    g_auto(card) made = {0};
    if (!design_read_draft(self, call, &draft, &error) ||
        !card_grade(draft.kind->rules, draft.kind->solver, draft.board, draft.caps, draft.name,
                    &made, &error))
        return reply_failure(&error);
    made.is_designed = true;
    catalog_begin(self, STORE_WRITE);
    bool added = catalog_add(self, draft.kind, &made, 0);
    stored_puzzle saved = catalog_find_puzzle(self, draft.kind, made.id);
    json_t *entry = catalog_read_entry(self, draft.kind, saved.number);
    return reply_commit(self, reply_ok(json_pack("{sb so}", "added", added, "puzzle", entry)));
}

static catalog_reply change(catalog *self, const catalog_call *call)
{
    catalog_kind *kind;
    stored_puzzle puzzle;
    catalog_reply refusal;
    if (!call_find_puzzle(self, call->argument, &kind, &puzzle, &refusal))
        return refusal;
    throng_error error;
    const char *name = NULL;
    if (!call_text(call, "name", &name, &error) || !card_check_name(name, &error) ||
        !call_flag(call, "retired", &puzzle.is_retired, &error))
        return reply_failure(&error);
    if (name)
        STORE_RUN(self->kept,
                  "UPDATE catalog_puzzles SET is_designed = 1, name = $2 WHERE number = $1",
                  sql_integer(puzzle.number), sql_text(*name ? name : NULL));
    STORE_RUN(self->kept, "UPDATE catalog_puzzles SET is_retired = $2 WHERE number = $1",
              sql_integer(puzzle.number), sql_integer(puzzle.is_retired));
    catalog_raise_edition(self, kind);
    return reply_ok(catalog_read_entry(self, kind, puzzle.number));
}

catalog_reply design_change(catalog *self, const catalog_call *call)
{
    catalog_begin(self, STORE_WRITE);
    return reply_commit(self, change(self, call));
}

typedef struct puzzle_search {
    catalog_kind *kind;
    const char *text;
    int64_t level, pieces, unique, skip, limit;
    int64_t designed; /* 1 for only the designed and the retired, 0 for only the rest; or -1. */
} puzzle_search;

#define SEARCH_BY_METRICS                                                                          \
    "SELECT " CATALOG_ENTRY " FROM catalog_puzzles z WHERE kind = $1"                              \
    " AND level BETWEEN $2 AND $3 AND pieces BETWEEN $4 AND $5 AND is_unique >= $6"

static store_rows *query(catalog *self, const char *sql, const puzzle_search *wish, int64_t limit,
                         int64_t skip)
{
    return STORE_QUERY(self->kept, sql, sql_text(wish->kind->rules->name), sql_integer(wish->level),
                       sql_integer(wish->level ? wish->level : CATALOG_MAX_LEVEL),
                       sql_integer(wish->pieces),
                       sql_integer(wish->pieces ? wish->pieces : UINT8_MAX),
                       sql_integer(wish->unique), sql_integer(limit), sql_integer(skip));
}

static const char curated_sql[] =
    SEARCH_BY_METRICS " AND " CATALOG_IS_CURATED " ORDER BY number DESC LIMIT $7 OFFSET $8";

static json_t *search_by_metrics(catalog *self, const puzzle_search *wish)
{
    const char *sql = SEARCH_BY_METRICS " ORDER BY level, number LIMIT $7 OFFSET $8";
    if (wish->designed == 1)
        sql = curated_sql;
    if (wish->designed == 0)
        sql = SEARCH_BY_METRICS " AND NOT (" CATALOG_IS_CURATED
                                ") ORDER BY level, number LIMIT $7 OFFSET $8";
    json_t *found = json_array();
    for (store_rows *rows = query(self, sql, wish, wish->limit, wish->skip); store_next(rows);)
        json_array_append_new(found, catalog_entry_json(self, wish->kind, rows));
    return found;
}

/* Only designed puzzles have names. The two engines fold letters differently, so neither does. */
static json_t *search_by_name(catalog *self, const puzzle_search *wish)
{
    json_t *found = json_array();
    g_autofree char *wanted = catalog_fold(wish->text);
    int64_t matches = 0;
    store_rows *rows = query(self, curated_sql, wish, wish->designed == 0 ? 0 : INT64_MAX, 0);
    while (matches < wish->skip + wish->limit && store_next(rows)) {
        g_autofree char *name = catalog_fold(store_text(rows, 0));
        if (!strstr(name, wanted))
            continue;
        if (matches >= wish->skip)
            json_array_append_new(found, catalog_entry_json(self, wish->kind, rows));
        matches++;
    }
    return found;
}

static json_t *search(catalog *self, const puzzle_search *wish)
{
    if (!*wish->text)
        return search_by_metrics(self, wish);
    stored_puzzle exact = catalog_find_puzzle(self, wish->kind, wish->text);
    if (!exact.number)
        return search_by_name(self, wish);
    bool is_curated = exact.is_designed || exact.is_retired;
    if (wish->skip || (wish->designed >= 0 && wish->designed != is_curated))
        return json_array();
    return json_pack("[o]", catalog_read_entry(self, wish->kind, exact.number));
}

catalog_reply design_search(catalog *self, const catalog_call *call)
{
    throng_error error;
    puzzle_search wish = {
        .kind = call_kind(self, call, &error), .text = "", .limit = DEFAULT_PAGE, .designed = -1};
    if (!wish.kind || !call_count(call, "level", 1, CATALOG_MAX_LEVEL, &wish.level, &error) ||
        !call_count(call, "pieces", 1, UINT8_MAX, &wish.pieces, &error) ||
        !call_count(call, "unique", 0, 1, &wish.unique, &error) ||
        !call_count(call, "designed", 0, 1, &wish.designed, &error) ||
        !call_count(call, "skip", 0, INT32_MAX, &wish.skip, &error) ||
        !call_count(call, "limit", 1, LARGEST_PAGE, &wish.limit, &error) ||
        !call_text(call, "text", &wish.text, &error))
        return reply_failure(&error);
    catalog_begin(self, STORE_READ);
    return reply_commit(self, reply_ok(json_pack("{so}", "puzzles", search(self, &wish))));
}

#include "content/catalog/workbench.h"

#include "base/error.h"
#include "content/puzzle/metrics.h"
#include "content/puzzle/report_json.h"

/* The table of 6 balls takes a fifth of a second to build. */
enum { ENDGAME_BALLS = 6, ANALYSIS_TIME_LIMIT_MS = 3000, ANALYSIS_MEMORY_MB = 512 };
enum { DEFAULT_PAGE = 24, LARGEST_PAGE = 1000 };

static throng_puzzle_solver *analyst_of(catalog_kind *kind, const throng_puzzle_board *board)
{
    uint8_t cells[THRONG_PUZZLE_MAX_SIDE * THRONG_PUZZLE_MAX_SIDE];
    bool wants_table = strcmp(kind->rules->name, "fling") == 0 &&
                       position_pieces(kind->rules, board, cells) > ENDGAME_BALLS;
    if (wants_table && !kind->endgame) {
        throng_puzzle_table_options options = {sizeof options, 1, {.pieces = ENDGAME_BALLS}};
        kind->endgame = throng_puzzle_table_build(kind->rules, &options, NULL);
        g_clear_pointer(&kind->analyst, throng_puzzle_solver_destroy);
    }
    throng_puzzle_solver_options options = {sizeof options, ANALYSIS_TIME_LIMIT_MS,
                                            ANALYSIS_MEMORY_MB, .table = kind->endgame};
    if (!kind->analyst)
        kind->analyst = throng_puzzle_solver_create(kind->rules, &options, NULL);
    return kind->analyst;
}

typedef struct drafted {
    catalog_kind *kind;
    const char *board, *caps, *name;
} drafted;

static bool read_draft(catalog *self, const catalog_call *call, drafted *draft, throng_error *error)
{
    *draft = (drafted){call_kind(self, call, error), ""};
    return draft->kind && call_text(call, "board", &draft->board, error) &&
           call_text(call, "caps", &draft->caps, error) &&
           call_text(call, "name", &draft->name, error);
}

static json_t *capped_json(catalog_kind *kind, const position *start)
{
    move_line way;
    int32_t length = position_solve(kind->rules, kind->analyst, start, &way);
    g_autofree char *moves = move_line_print(way.moves, MAX(length, 0));
    return json_pack("{so so so}", "solvable", report_json_solvable(length), "length",
                     report_json_length(length), "solution",
                     length < 0 ? json_null() : move_line_json(moves));
}

/* Its entry, or null. */
static json_t *look_up(catalog *self, catalog_kind *kind, const char *id)
{
    catalog_read_kind(self, kind);
    store_rows *row = STORE_QUERY(
        self->kept, "SELECT " CATALOG_PUZZLE " FROM catalog_puzzles z WHERE id = $1", sql_text(id));
    return store_next(row) ? catalog_puzzle_json(kind, row) : json_null();
}

static catalog_reply analyse(catalog *self, const catalog_call *call, uint32_t extras)
{
    throng_error error;
    drafted draft;
    position start;
    if (!read_draft(self, call, &draft, &error) ||
        !position_read(draft.kind->rules, draft.board, draft.caps, &start, &error))
        return reply_failure(&error);
    catalog_kind *kind = draft.kind;
    const throng_puzzle_report *report =
        throng_puzzle_solve(analyst_of(kind, &start.board), &start.board, extras);
    json_t *analysis = report_json_full(kind->rules, report);
    g_auto(card) made = {0};
    bool is_puzzle = report->length > 0 && card_from_report(kind->rules, report, &made, NULL);
    if (start.cap_count)
        json_object_set_new(analysis, "within_caps", capped_json(kind, &start));
    catalog_begin(self, STORE_READ);
    json_object_set_new(analysis, "in_catalog",
                        look_up(self, kind, json_string_value(json_object_get(analysis, "id"))));
    json_object_set_new(analysis, "rating",
                        is_puzzle ? catalog_rounded(scale_rate(&kind->scale, &made.traits))
                                  : json_null());
    return reply_commit(self, (catalog_reply){200, analysis});
}

catalog_reply design_analyse(catalog *self, const catalog_call *call)
{
    return analyse(self, call, THRONG_PUZZLE_SPACE);
}

catalog_reply design_analyse_edits(catalog *self, const catalog_call *call)
{
    return analyse(self, call, ALL_EXTRAS);
}

catalog_reply design_save(catalog *self, const catalog_call *call)
{
    throng_error error;
    drafted draft;
    g_auto(card) made = {0};
    if (!read_draft(self, call, &draft, &error) ||
        !card_grade(draft.kind->rules, draft.kind->solver, draft.board, draft.caps, draft.name,
                    &made, &error))
        return reply_failure(&error);
    catalog_begin(self, STORE_WRITE);
    bool added = catalog_add(self, draft.kind, &made, 0);
    if (!added && made.name)
        STORE_RUN(self->kept, "UPDATE catalog_puzzles SET name = $2 WHERE id = $1",
                  sql_text(made.id), sql_text(made.name));
    json_t *saved =
        json_pack("{sb so}", "added", added, "puzzle", look_up(self, draft.kind, made.id));
    return reply_commit(self, (catalog_reply){200, saved});
}

typedef struct puzzle_search {
    int64_t level, pieces, unique, skip, limit;
    const char *text;
} puzzle_search;

static json_t *search_by_metrics(catalog *self, const catalog_kind *kind, const puzzle_search *wish)
{
    g_autofree char *lowered = g_ascii_strdown(wish->text, -1);
    store_rows *rows = STORE_QUERY(
        self->kept,
        "SELECT " CATALOG_PUZZLE " FROM catalog_puzzles z WHERE kind = $1"
        " AND level BETWEEN $2 AND $3 AND pieces BETWEEN $4 AND $5 AND is_unique >= $6"
        " AND ($7 = '' OR replace(lower(name), $7, '') <> lower(name))"
        " ORDER BY level, number LIMIT $8 OFFSET $9",
        sql_text(kind->rules->name), sql_integer(wish->level),
        sql_integer(wish->level ? wish->level : CATALOG_MAX_LEVEL), sql_integer(wish->pieces),
        sql_integer(wish->pieces ? wish->pieces : UINT8_MAX), sql_integer(wish->unique),
        sql_text(lowered), sql_integer(wish->limit), sql_integer(wish->skip));
    json_t *found = json_array();
    while (store_next(rows))
        json_array_append_new(found, catalog_puzzle_json(kind, rows));
    return found;
}

static json_t *search_by_board(catalog *self, catalog_kind *kind, const throng_puzzle_board *board)
{
    throng_puzzle_text id;
    throng_puzzle_id(kind->rules, board, &id);
    json_t *entry = look_up(self, kind, id.text);
    return json_is_null(entry) ? json_array() : json_pack("[o]", entry);
}

catalog_reply design_search(catalog *self, const catalog_call *call)
{
    throng_error error;
    puzzle_search wish = {.limit = DEFAULT_PAGE, .text = ""};
    catalog_kind *kind = call_kind(self, call, &error);
    if (!kind || !call_count(call, "level", 1, CATALOG_MAX_LEVEL, &wish.level, &error) ||
        !call_count(call, "pieces", 1, UINT8_MAX, &wish.pieces, &error) ||
        !call_count(call, "unique", 0, 1, &wish.unique, &error) ||
        !call_count(call, "skip", 0, INT32_MAX, &wish.skip, &error) ||
        !call_count(call, "limit", 1, LARGEST_PAGE, &wish.limit, &error) ||
        !call_text(call, "text", &wish.text, &error))
        return reply_failure(&error);
    catalog_begin(self, STORE_READ);
    throng_puzzle_board board;
    json_t *found = throng_puzzle_parse(kind->rules, wish.text, &board, NULL)
                        ? search_by_board(self, kind, &board)
                        : search_by_metrics(self, catalog_read_kind(self, kind), &wish);
    return reply_commit(self, (catalog_reply){200, json_pack("{so}", "puzzles", found)});
}

static catalog_reply settings_reply(catalog *self, const catalog_call *call, store_access access)
{
    throng_error error;
    catalog_kind *kind = call_kind(self, call, &error);
    if (!kind)
        return reply_failure(&error);
    catalog_begin(self, access);
    catalog_settings *settings = &catalog_read_kind(self, kind)->settings;
    if (access == STORE_WRITE && !catalog_settings_change(settings, call->body, &error))
        return reply_commit(self, reply_failure(&error));
    kind->is_changed = access == STORE_WRITE;
    return reply_commit(self, (catalog_reply){200, catalog_settings_json(settings)});
}

catalog_reply design_read_settings(catalog *self, const catalog_call *call)
{
    return settings_reply(self, call, STORE_READ);
}

catalog_reply design_change_settings(catalog *self, const catalog_call *call)
{
    return settings_reply(self, call, STORE_WRITE);
}

/* Each kind's settings, scale and levels. Needs a transaction. */
static json_t *design_stock_json(catalog *self)
{
    json_t *kinds = json_object();
    for (catalog_kind *kind = self->kinds; kind < self->kinds + self->kind_count; kind++) {
        catalog_read_kind(self, kind);
        json_t *levels = json_array();
        store_rows *rows =
            STORE_QUERY(self->kept,
                        "SELECT level, stocked, stocked - dealt, served, served - dealt"
                        " FROM catalog_levels WHERE kind = $1 ORDER BY level",
                        sql_text(kind->rules->name));
        while (store_next(rows))
            json_array_append_new(
                levels, catalog_row_json(rows, (const char *[]){"level", "stocked", "fresh",
                                                                "served", "reused", NULL}));
        json_object_set_new(kinds, kind->rules->name,
                            json_pack("{so so so}", "settings",
                                      catalog_settings_json(&kind->settings), "scale",
                                      scale_json(&kind->scale), "levels", levels));
    }
    return kinds;
}

catalog_reply design_read_stock(catalog *self, const catalog_call *call)
{
    (void)call;
    catalog_begin(self, STORE_READ);
    return reply_commit(self, (catalog_reply){200, design_stock_json(self)});
}

/* Solving and grading a board that a designer is working on. */
#include "content/catalog/capped.h"
#include "content/catalog/design/design.h"
#include "content/puzzle/metrics.h"
#include "content/puzzle/report_json.h"

/* The table of 6 balls takes a fifth of a second to build. */
enum { ENDGAME_BALLS = 6, ANALYSIS_TIME_LIMIT_MS = 3000, ANALYSIS_MEMORY_MB = 512 };

static throng_puzzle_solver *solver_for(catalog_kind *kind, const throng_puzzle_board *board)
{
    uint8_t cells[THRONG_PUZZLE_MAX_SIDE * THRONG_PUZZLE_MAX_SIDE];
    bool wants_table = strcmp(kind->rules->name, "fling") == 0 &&
                       position_pieces(kind->rules, board, cells) > ENDGAME_BALLS;
    if (wants_table && !kind->endgame) {
        throng_puzzle_table_options options = {
            .size = sizeof options, .threads = 1, .setup = {.pieces = ENDGAME_BALLS}};
        kind->endgame = throng_puzzle_table_build(kind->rules, &options, NULL);
        g_clear_pointer(&kind->design_solver, throng_puzzle_solver_destroy);
    }
    throng_puzzle_solver_options options = {.size = sizeof options,
                                            .time_limit_ms = ANALYSIS_TIME_LIMIT_MS,
                                            .memory_limit_mb = ANALYSIS_MEMORY_MB,
                                            .table = kind->endgame};
    if (!kind->design_solver)
        kind->design_solver = throng_puzzle_solver_create(kind->rules, &options, NULL);
    return kind->design_solver;
}

bool design_read_draft(catalog *self, const catalog_call *call, design_draft *draft,
                       throng_error *error)
{
    *draft = (design_draft){.kind = call_kind(self, call, error), .board = ""};
    return draft->kind && call_text(call, "board", &draft->board, error) &&
           call_text(call, "caps", &draft->caps, error) &&
           call_text(call, "name", &draft->name, error);
}

static json_t *report_json(const catalog_kind *kind, const throng_puzzle_report *report)
{
    json_t *analysis = report_json_full(kind->rules, report);
    g_auto(card) made = {0};
    bool is_puzzle = report->length > 0 && card_from_report(kind->rules, report, &made, NULL);
    json_t *rating =
        is_puzzle ? catalog_rounded(scale_rate(&kind->scale, &made.traits)) : json_null();
    json_object_set_new(analysis, "rating", rating);
    return analysis;
}

static catalog_reply analyse(catalog *self, const catalog_call *call, uint32_t extras)
{
    throng_error error;
    design_draft draft;
    position start;
    if (!design_read_draft(self, call, &draft, &error) ||
        !position_read(draft.kind->rules, draft.board, draft.caps, &start, &error))
        return reply_failure(&error);
    catalog_kind *kind = draft.kind;
    const throng_puzzle_report *report =
        throng_puzzle_solve(solver_for(kind, &start.board), &start.board, extras);
    g_autoptr(capped_search) capped =
        start.cap_count ? capped_solve(kind->rules, &start, extras) : NULL;

    catalog_begin(self, STORE_READ);
    json_t *analysis = report_json(catalog_read_kind(self, kind), report);
    if (capped)
        json_object_set_new(analysis, "within_caps", report_json(kind, capped_report(capped)));
    int64_t number = catalog_find_puzzle(self, kind, draft.board).number;
    json_object_set_new(analysis, "in_catalog", catalog_read_entry(self, kind, number));
    return reply_commit(self, reply_ok(analysis));
}

catalog_reply design_analyse(catalog *self, const catalog_call *call)
{
    return analyse(self, call, THRONG_PUZZLE_SPACE);
}

catalog_reply design_analyse_edits(catalog *self, const catalog_call *call)
{
    return analyse(self, call, ALL_EXTRAS);
}

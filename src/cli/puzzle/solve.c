#include "base/error.h"
#include "base/progress.h"
#include "cli/output.h"
#include "cli/puzzle/puzzle.h"
#include "cli/puzzle/report_view.h"
#include "content/puzzle/drawing.h"
#include "content/puzzle/input/board_file.h"
#include "content/puzzle/metrics.h"
#include "content/puzzle/report_json.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

static bool met_limit(const throng_puzzle_report *report)
{
    for (uint32_t index = 0; index < report->edit_count; index++) {
        if (report->edits[index].length == THRONG_PUZZLE_UNKNOWN)
            return true;
    }
    return report->length == THRONG_PUZZLE_UNKNOWN ||
           (report->extras & THRONG_PUZZLE_SPACE && isnan(report->metrics[METRIC_REACHABLE].value));
}

static void warn_of_limit(void)
{
    fputs("throng: a search met its limit, so some results are unknown; raise --time-limit or "
          "--memory-limit\n",
          stderr);
}

static bool write_svg(const puzzle_call *call, const throng_puzzle_report *report, const char *path,
                      throng_error *error)
{
    if (!call->kind->draw)
        return error_set(error, THRONG_INVALID, "%s cannot be drawn", call->kind->name);
    g_autofree char *svg = drawing_svg(call->kind, report);
    FILE *file = fopen(path, "we");
    bool written = file && fputs(svg, file) >= 0;
    if (file && fclose(file) != 0)
        written = false;
    return written || error_set(error, THRONG_FAILED, "%s: %s", path, g_strerror(errno));
}

static bool solve_one(const puzzle_call *call, const throng_puzzle_board *board, uint32_t extras,
                      const char *svg_path, throng_error *error)
{
    const throng_puzzle_report *report = throng_puzzle_solve(call->solver, board, extras);
    if (svg_path && !write_svg(call, report, svg_path, error))
        return false;
    if (call->json)
        output_result(report_json_full(call->kind, report), true);
    else
        report_view_print(call->kind, report);
    if (met_limit(report))
        warn_of_limit();
    return true;
}

static void solve_many(const puzzle_call *call, const GArray *boards, uint32_t extras)
{
    json_t *results = json_array();
    progress bar = {.label = "solving"};
    bool limited = false;
    for (uint32_t index = 0; index < boards->len; index++) {
        const filed_board *filed = &g_array_index(boards, filed_board, index);
        const throng_puzzle_report *report =
            throng_puzzle_solve(call->solver, &filed->board, extras);
        limited |= met_limit(report);
        json_t *result = json_pack("{ss*}", "name", filed->name);
        json_object_update_new(result, report_json_full(call->kind, report));
        json_array_append_new(results, call->json ? json_incref(result) : report_view_row(result));
        json_decref(result);
        progress_show(&bar, (index + 1.0) / boards->len);
    }
    progress_clear(&bar);
    output_result(json_pack("{so}", "puzzles", results), call->json);
    if (limited)
        warn_of_limit();
}

static bool solve_file(const puzzle_call *call, const char *path, uint32_t extras,
                       const char *svg_path, throng_error *error)
{
    g_autoptr(GArray) boards = board_file_read(call->kind, path, error);
    if (!boards)
        return false;
    if (!svg_path) {
        solve_many(call, boards, extras);
        return true;
    }
    if (boards->len > 1)
        return error_set(error, THRONG_INVALID, "--svg draws one board, and %s holds %u", path,
                         boards->len);
    return solve_one(call, &g_array_index(boards, filed_board, 0).board, extras, svg_path, error);
}

int puzzle_solve_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle solve",
        .arguments = "KIND BOARD",
        .summary = "Solves a board, grades it and draws its solution. KIND is lunar, fling or a "
                   "plug-in's.\nBOARD is rows joined by '/', or a puzzle's id.",
        .example = "throng puzzle solve lunar ....A/..B../.C.../...D./....X",
        .min_arguments = 1,
        .max_arguments = INT_MAX - 1};
    g_auto(puzzle_call) call = {PUZZLE_CALL_DEFAULTS, .time_limit_s = 10};
    g_autofree char *path = NULL;
    g_autofree char *svg_path = NULL;
    const GOptionEntry flags[] = {
        {"file", 0, 0, G_OPTION_ARG_FILENAME, &path, "Solve a file's boards; - is stdin", "FILE"},
        {"svg", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &svg_path, "Draw the solution as a picture",
         "FILE.svg"},
        {"metrics", 0, 0, G_OPTION_ARG_STRING, &call.metrics, "quick, space or all (all)", "SET"},
        PUZZLE_WEIGHTS_FLAG(call),
        PUZZLE_SEARCH_FLAGS(call),
        PUZZLE_KIND_FLAGS(call),
        {0},
    };
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    if ((argc > 2) == (path != NULL))
        return command_reject("give either a board or --file, as in: %s", usage.example);

    throng_error error;
    /* The table of a file's boards has no room for their edits, which take the most time. */
    uint32_t extras = path && !call.json && !svg_path ? THRONG_PUZZLE_SPACE : ALL_EXTRAS;
    if (!puzzle_call_open(&call, argv[1], &error) || !puzzle_call_extras(&call, &extras, &error) ||
        !puzzle_call_create_solver(&call, &error))
        return command_fail(&error);
    throng_puzzle_board board;
    bool solved = path ? solve_file(&call, path, extras, svg_path, &error)
                       : puzzle_call_board(&call, argv, &board, &error) &&
                             solve_one(&call, &board, extras, svg_path, &error);
    return solved ? EXIT_SUCCESS : command_fail(&error);
}

#include "base/error.h"
#include "cli/output.h"
#include "cli/puzzle/puzzle.h"
#include "content/puzzle/notation.h"
#include "content/puzzle/report_json.h"

static bool play_moves(const throng_puzzle_kind *kind, throng_puzzle_board *board, const char *text,
                       throng_error *error)
{
    g_auto(GStrv) moves = g_strsplit_set(text ? text : "", " ,;\t\r\n", -1);
    uint32_t played = 0;
    for (char **move = moves; *move; move++) {
        if (!**move)
            continue;
        played++;
        if (!throng_puzzle_play(kind, board, *move, error))
            return error_prefix(error, "move %u", played);
    }
    return true;
}

static json_t *hint_json(const puzzle_call *call, const throng_puzzle_board *board)
{
    throng_puzzle_move move;
    int32_t length = throng_puzzle_hint(call->solver, board, &move);
    throng_puzzle_text text;
    call->kind->print(board, &text);
    json_t *hint = json_pack("{ss ss so so sn sn sn}", "board", text.text, "status",
                             length == 0 ? "solved" : report_status(length), "solvable",
                             report_json_solvable(length), "length", report_json_length(length),
                             "piece", "direction", "move");
    if (length > 0) {
        throng_puzzle_print_move(move, &text);
        json_object_update_new(hint, json_pack("{ss ss ss}", "piece", cell_print(move.from).text,
                                               "direction", direction_name(move_direction(move)),
                                               "move", text.text));
    }
    return hint;
}

int puzzle_hint_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle hint",
        .arguments = "KIND BOARD",
        .summary = "Plays any moves given, then tells the best next one, and how many remain.",
        .example = "throng puzzle hint lunar ....A/..B../.C.../...D./....X --moves e5-up",
        .min_arguments = 2,
        .max_arguments = INT_MAX - 1};
    g_auto(puzzle_call) call = {PUZZLE_CALL_DEFAULTS, .time_limit_s = 10};
    g_autofree char *moves = NULL;
    const GOptionEntry flags[] = {
        {"moves", 0, 0, G_OPTION_ARG_STRING, &moves, "Moves so far, as in e5-e2,e2-left", "LIST"},
        PUZZLE_SEARCH_FLAGS(call),
        PUZZLE_KIND_FLAGS(call),
        {0},
    };
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    throng_error error;
    throng_puzzle_board board;
    if (!puzzle_call_open(&call, argv[1], &error) || !puzzle_call_create_solver(&call, &error) ||
        !puzzle_call_board(&call, argv, &board, &error) ||
        !play_moves(call.kind, &board, moves, &error))
        return command_fail(&error);
    output_result(hint_json(&call, &board), call.json);
    return EXIT_SUCCESS;
}

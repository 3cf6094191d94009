#include "base/progress.h"
#include "cli/output.h"
#include "cli/puzzle/puzzle.h"
#include "content/puzzle/census_json.h"

int puzzle_census_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle census",
        .arguments = "KIND",
        .summary = "Solves every board with this many pieces, or with `all` any number, and counts "
                   "them by length.",
        .example = "throng puzzle census lunar --size 5 --pins all --save lunar5.table",
        .min_arguments = 1,
        .max_arguments = 1};
    g_auto(puzzle_call) call = {PUZZLE_CALL_DEFAULTS, .time_limit_s = 1};
    g_autofree char *path = NULL;
    const GOptionEntry flags[] = {
        PUZZLE_SETUP_FLAGS(call),
        {"save", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &path, "Keep the table, or go on with one",
         "FILE"},
        {"memory-limit", 0, 0, G_OPTION_ARG_INT, &call.memory_limit_mb,
         "Refuse a table that needs more (3/4 of the machine's)", "MB"},
        PUZZLE_KIND_FLAGS(call),
        {0},
    };
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    bool every_piece_count = call.pieces && g_ascii_strcasecmp(call.pieces, "all") == 0;
    if (every_piece_count)
        g_clear_pointer(&call.pieces, g_free);
    throng_error error;
    throng_puzzle_setup setup;
    if (!puzzle_call_open(&call, argv[1], &error) || !puzzle_call_setup(&call, &setup, &error))
        return command_fail(&error);

    progress bar = {.label = "solving"};
    throng_puzzle_table_options options = {.size = sizeof options,
                                           .threads = call.threads,
                                           .setup = setup,
                                           .memory_limit_mb = call.memory_limit_mb,
                                           .every_piece_count = every_piece_count,
                                           .counts_only = true,
                                           .path = path,
                                           .progress = progress_callback,
                                           .context = &bar};
    call.table = throng_puzzle_table_build(call.kind, &options, &error);
    progress_clear(&bar);
    if (!call.table)
        return command_fail(&error);
    output_result(census_json(call.table, every_piece_count, call.json), call.json);
    return EXIT_SUCCESS;
}

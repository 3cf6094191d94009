#include "content/catalog/design/import.h"
#include "base/progress.h"
#include "cli/output.h"
#include "cli/puzzle/catalog_flags.h"

static void show_progress(void *bar, double fraction)
{
    progress_show(bar, fraction);
}

int puzzle_import_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle import",
        .arguments = "FILE",
        .summary = "Solves the boards of a CSV or JSON lines file, and adds them to the catalog.",
        .example = "throng puzzle import cards.csv --kind lunar --data puzzles",
        .min_arguments = 1,
        .max_arguments = 1};
    g_auto(catalog_flags) flags = {0};
    gboolean skips_bad = false;
    const GOptionEntry entries[] = {
        CATALOG_FLAGS(flags),
        CATALOG_KIND_FLAG(flags, "The kind of rows that have neither a kind nor an id"),
        {"skip-bad", 0, 0, G_OPTION_ARG_NONE, &skips_bad, "Add the good rows, and name the bad",
         NULL},
        JSON_FLAG(flags.json),
        {0},
    };
    if (!command_parse(&usage, entries, &argc, &argv))
        return EXIT_USAGE;
    throng_error error;
    progress bar = {"solving"};
    import_options options = {
        .kind = flags.kind, .skips_bad = skips_bad, .progress = show_progress, .context = &bar};
    import_tally tally = {0};
    bool is_done = catalog_flags_open(&flags, true, &error) &&
                   import_file(flags.library, argv[1], &options, &tally, &error);
    progress_clear(&bar);
    if (!is_done)
        return command_fail(&error);
    output_result(json_pack("{sI sI sI sI}", "read", (json_int_t)tally.read, "added",
                            (json_int_t)tally.added, "already_there",
                            (json_int_t)(tally.read - tally.added - tally.skipped), "skipped",
                            (json_int_t)tally.skipped),
                  flags.json);
    return EXIT_SUCCESS;
}

#include "base/error.h"
#include "cli/puzzle/catalog_flags.h"
#include "cli/puzzle/row_output.h"
#include "content/catalog/puzzles.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static json_t *player_json(const catalog_kind *kind, store_rows *rows)
{
    json_t *player = json_pack("{ss ss so so}", "kind", kind->rules->name, "player",
                               store_text(rows, 4), "rating", catalog_rounded(store_real(rows, 5)),
                               "deviation", catalog_rounded(store_real(rows, 6)));
    const char *const counts[] = {"level", "levelled_ms", "attempted", "solved", NULL};
    json_object_update_new(player, catalog_row_json(rows, counts));
    return player;
}

static void export_rows(const catalog_flags *flags, bool of_players, bool as_csv)
{
    catalog *library = flags->library;
    bool is_first = true;
    for (catalog_kind *kind = library->kinds; kind < library->kinds + library->kind_count; kind++) {
        if (!catalog_flags_select(flags, catalog_read_kind(library, kind)))
            continue;
        store_rows *rows = STORE_QUERY(
            library->kept,
            of_players ? "SELECT level, levelled_ms, attempts, solved, name, rating, deviation"
                         " FROM catalog_players WHERE kind = $1 ORDER BY number"
                       : "SELECT " CATALOG_ENTRY
                         " FROM catalog_puzzles z WHERE kind = $1 ORDER BY level, number",
            sql_text(kind->rules->name));
        for (; store_next(rows); is_first = false) {
            json_auto_t *row =
                of_players ? player_json(kind, rows) : catalog_entry_json(library, kind, rows);
            if (as_csv)
                row_print_csv(row, is_first);
            else
                row_print_json_line(row);
        }
    }
}

/* The shell made the file, and by default lets everybody read it. */
static void close_output_to_others(void)
{
    struct stat facts;
    if (fstat(STDOUT_FILENO, &facts) == 0 && S_ISREG(facts.st_mode))
        fchmod(STDOUT_FILENO, facts.st_mode & S_IRWXU);
}

int puzzle_export_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle export",
        .summary = "Prints the catalog's puzzles with their solutions, or its players.",
        .example = "throng puzzle export --data puzzles --format jsonl > puzzles.jsonl"};
    g_auto(catalog_flags) flags = {0};
    g_autofree char *format = NULL;
    gboolean of_players = false;
    const GOptionEntry entries[] = {
        CATALOG_FLAGS(flags),
        CATALOG_KIND_FLAG(flags, "Only this kind"),
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "csv or jsonl (csv)", "NAME"},
        {"players", 0, 0, G_OPTION_ARG_NONE, &of_players, "Print the players instead", NULL},
        {0},
    };
    if (!command_parse(&usage, entries, &argc, &argv))
        return EXIT_USAGE;
    int chosen =
        format ? command_choose("--format", format, (const char *[]){"csv", "jsonl", NULL}) : 0;
    if (chosen < 0)
        return EXIT_USAGE;
    throng_error error;
    if (!catalog_flags_open(&flags, false, &error) || !catalog_settle(flags.library, &error))
        return command_fail(&error);
    if (of_players)
        close_output_to_others();
    catalog_begin(flags.library, STORE_READ);
    export_rows(&flags, of_players, chosen == 0);
    bool is_done = catalog_commit(flags.library, &error) &&
                   ((fflush(stdout) == 0 && !ferror(stdout)) ||
                    error_set(&error, THRONG_FAILED, "cannot write: %s", g_strerror(errno)));
    return is_done ? EXIT_SUCCESS : command_fail(&error);
}

#include "content/catalog/report/report.h"
#include "cli/output.h"
#include "cli/puzzle/catalog_flags.h"
#include "content/catalog/puzzles.h"

static json_t *analyse(const catalog_flags *flags, report *page)
{
    catalog *library = flags->library;
    json_t *kinds = json_object();
    for (catalog_kind *kind = library->kinds; kind < library->kinds + library->kind_count; kind++) {
        /* The first is shown even when it is empty, so that a report always has its keys. */
        bool is_worth_showing =
            flags->kind || kind == library->kinds || catalog_has_stock(library, kind);
        if (!catalog_flags_select(flags, kind) || !is_worth_showing)
            continue;
        g_autofree char *players = g_strdup_printf("Stock and players of %s", kind->rules->name);
        g_autofree char *generation = g_strdup_printf("Generating %s", kind->rules->name);
        report_add_heading(page, players);
        json_t *figures = catalog_report_players(library, kind, page);
        report_add_heading(page, generation);
        json_object_update_new(figures, catalog_report_generation(library, kind, page));
        json_object_set_new(kinds, kind->rules->name, figures);
    }
    return kinds;
}

int puzzle_report_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle report",
        .summary = "Shows the stock, the players' levels, and how generating has performed.",
        .example = "throng puzzle report --data puzzles --report catalog.html"};
    g_auto(catalog_flags) flags = {0};
    g_autofree char *path = NULL;
    const GOptionEntry entries[] = {
        CATALOG_FLAGS(flags),
        CATALOG_KIND_FLAG(flags, "Only this kind"),
        REPORT_FLAG(path),
        JSON_FLAG(flags.json),
        {0},
    };
    if (!command_parse(&usage, entries, &argc, &argv))
        return EXIT_USAGE;
    throng_error error;
    if ((path && !report_check_path(path, &error)) || !catalog_flags_open(&flags, false, &error) ||
        !catalog_settle(flags.library, &error))
        return command_fail(&error);
    report *page = report_new("Puzzle catalog", "What is in stock, who plays it, and what it took");
    catalog_begin(flags.library, STORE_READ);
    json_auto_t *figures = analyse(&flags, page);
    bool is_done =
        catalog_commit(flags.library, &error) && (!path || report_write(page, path, &error));
    report_free(page);
    if (!is_done)
        return command_fail(&error);
    output_result(json_incref(figures), flags.json);
    return EXIT_SUCCESS;
}

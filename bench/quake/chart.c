/* Draws what measure.mjs found: quake_chart RESULTS.json PAGE.html */
#include "base/report.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ROWS = 32 };

typedef struct curve {
    const char *key, *name;
} curve;

static void add_chart(report *page, const json_t *rows, const char *along, const char *title,
                      const char *unit, const curve *curves)
{
    report_chart *chart = report_add_chart(
        page, &(report_chart_options){
                  .title = title, .x_label = along, .y_label = unit, .y_scale = REPORT_FROM_ZERO});
    for (const curve *each = curves; each->key; each++) {
        double x[MOST_ROWS];
        double y[MOST_ROWS];
        size_t count = 0;
        for (; count < json_array_size(rows) && count < MOST_ROWS; count++) {
            x[count] = json_number_value(json_object_get(json_array_get(rows, count), along));
            y[count] = json_number_value(json_object_get(json_array_get(rows, count), each->key));
        }
        report_chart_add(chart, &(report_series){each->name, REPORT_LINE, count, x, y});
    }
}

static void add_section(report *page, json_t *results, const char *along, const char *heading)
{
    json_t *rows = json_object_get(results, along);
    report_add_heading(page, heading);
    add_chart(page, rows, along, "CPU", "ms in each 50 ms frame",
              (curve[]){{"stock_ms", "stock server"},
                        {"mirror_ms", "mirror (view propagation)"},
                        {"game_ms", "game server (progression)"},
                        {"redis_ms", "Redis"},
                        {0}});
    static const char *const pairs[][4] = {
        {"Frame rate", "snapshots a second, each client", "stock_per_second", "mirror_per_second"},
        {"Bandwidth", "kbit/s to all clients", "stock_kbps", "mirror_kbps"},
        {"Snapshot size", "bytes", "stock_bytes", "mirror_bytes"},
    };
    for (size_t index = 0; index < sizeof pairs / sizeof pairs[0]; index++)
        add_chart(page, rows, along, pairs[index][0], pairs[index][1],
                  (curve[]){{pairs[index][2], "stock server"},
                            {pairs[index][3], "mirror (view propagation)"},
                            {0}});
    report_add_table(page, NULL, json_incref(rows));
}

int main(int argc, char **argv)
{
    json_t *results = argc == 3 ? json_load_file(argv[1], 0, NULL) : NULL;
    if (!results) {
        fputs("Usage: quake_chart RESULTS.json PAGE.html\n", stderr);
        return 2;
    }
    report *page =
        report_new("Quake III through Throng", "OpenArena on oa_dm1, beside a stock server");
    add_section(page, results, "players", "From 8 to 63 players");
    add_section(page, results, "spectators", "63 players, with spectators on the mirror only");
    throng_error error;
    bool written = report_write(page, argv[2], &error);
    if (!written)
        fprintf(stderr, "%s\n", error.message);
    report_free(page);
    json_decref(results);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

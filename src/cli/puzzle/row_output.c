#include "cli/puzzle/row_output.h"

#include "base/sheet.h"
#include "cli/puzzle/report_view.h"

#include <glib.h>

static void print_csv_value(const json_t *value)
{
    if (json_is_string(value) || json_is_array(value)) {
        g_autofree char *text =
            json_is_array(value) ? report_view_moves(value) : g_strdup(json_string_value(value));
        sheet_write_text(stdout, text);
    } else if (!json_is_null(value)) {
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
    }
}

static void print_csv_row(json_t *row, bool as_header)
{
    for (void *at = json_object_iter(row); at;) {
        if (as_header)
            fputs(json_object_iter_key(at), stdout);
        else
            print_csv_value(json_object_iter_value(at));
        at = json_object_iter_next(row, at);
        putchar(at ? ',' : '\n');
    }
}

void row_print_csv(json_t *row, bool is_first)
{
    if (is_first)
        print_csv_row(row, true);
    print_csv_row(row, false);
}

void row_print_json(const json_t *row)
{
    const size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(10);
    /* Jansson would write to a stream token by token, which is slower than grading a puzzle. */
    char text[4096];
    size_t size = json_dumpb(row, text, sizeof text, flags);
    if (size <= sizeof text)
        fwrite(text, 1, size, stdout);
    else
        json_dumpf(row, stdout, flags);
}

void row_print_json_line(const json_t *row)
{
    row_print_json(row);
    putchar('\n');
}

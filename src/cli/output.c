#include "cli/output.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

/* Four digits, or as many as it takes for 99.9976% not to read as 100, nor 0.99998 as 1. */
static int digits_for(double value)
{
    int digits = 4;
    double shortfall = 1 - (value > 1 ? value / 100 : value);
    /* Less than this is only the error of arithmetic. */
    while (shortfall > 1e-12 && shortfall <= 0.5 * pow(10, -digits))
        digits++;
    return digits;
}

static char *cell_text(const json_t *value)
{
    if (!value || json_is_null(value))
        return g_strdup("-");
    /* A player's text could otherwise give the terminal orders. */
    if (json_is_string(value) &&
        g_regex_match_simple("[^\\P{Cc}\\n\\t]", json_string_value(value), 0, 0))
        return json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (json_is_real(value) && json_real_value(value) >= 1000)
        return g_strdup_printf("%.0f", json_real_value(value));
    int digits = digits_for(json_number_value(value));
    return json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
}

/* The first row's keys are the columns. */
static void print_table(json_t *rows)
{
    json_t *first = json_array_get(rows, 0);
    size_t line_count = json_array_size(rows) + 1;
    g_autofree GString **lines = g_new(GString *, line_count);
    for (size_t line = 0; line < line_count; line++)
        lines[line] = g_string_new(NULL);
    size_t column_start = 2;
    for (void *at = json_object_iter(first); at; at = json_object_iter_next(first, at)) {
        const char *key = json_object_iter_key(at);
        size_t longest = 0;
        for (size_t line = 0; line < line_count; line++) {
            g_autofree char *text =
                line ? cell_text(json_object_get(json_array_get(rows, line - 1), key))
                     : g_strdup(key);
            int padding = (int)(column_start - lines[line]->len);
            g_string_append_printf(lines[line], "%*s%s", padding, "", text);
            longest = MAX(longest, lines[line]->len);
        }
        column_start = longest + 2;
    }
    for (size_t line = 0; line < line_count; line++) {
        puts(lines[line]->str);
        g_string_free(lines[line], TRUE);
    }
}

static void print_object(json_t *object, int indent)
{
    int width = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        width = MAX(width, (int)strlen(json_object_iter_key(at)));
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (json_is_object(value)) {
            printf("%*s%s\n", indent, "", key);
            print_object(value, indent + 2);
        } else if (json_is_object(json_array_get(value, 0))) {
            printf("%*s%s\n", indent, "", key);
            print_table(value);
        } else {
            g_autofree char *text = cell_text(value);
            printf("%*s%-*s  %s\n", indent, "", width, key, text);
        }
    }
}

void output_result(json_t *result, bool as_json)
{
    if (as_json) {
        json_dumpf(result, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
        putchar('\n');
    } else {
        print_object(result, 0);
    }
    json_decref(result);
}

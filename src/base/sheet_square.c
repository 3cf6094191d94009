/* A table with a row and a column for each host. */
#include "base/sheet_parts.h"

#include "base/error.h"

#include <glib.h>

static double *read_square(const sheet *table, double high, uint32_t *side, throng_error *error)
{
    const sheet_row *last = table->count ? &table->rows[table->count - 1] : &table->header;
    int left = last->count > 0 && !sheet_is_number(last->cells[0]);
    *side = last->count - left;
    if (*side < 2 || *side > table->count) {
        error_set(error, THRONG_INVALID,
                  "%s has %u rows, and %u numbers in the last; give a square of two or more",
                  table->file, table->count, *side);
        return NULL;
    }
    const sheet_row *rows = last + 1 - *side;
    if (rows > table->rows && sheet_is_number(sheet_text(rows - 1, left))) {
        error_set(error, THRONG_INVALID,
                  "%s:%u: there are more rows of numbers than the %u columns of the last; give a "
                  "square table",
                  table->file, rows[-1].line, *side);
        return NULL;
    }
    for (const sheet_row *row = rows; row <= last; row++) {
        if (row->count != last->count) {
            error_set(error, THRONG_INVALID, "%s:%u: the row has %u columns; give %u", table->file,
                      row->line, row->count, last->count);
            return NULL;
        }
    }
    g_autofree double *numbers = g_new(double, (size_t)*side **side);
    for (uint32_t at = 0; at < *side * *side; at++) {
        if (!sheet_to_number(table, &rows[at / *side], left + (int)(at % *side), 0, high,
                             &numbers[at], error))
            return NULL;
    }
    return g_steal_pointer(&numbers);
}

double *sheet_read_square(const char *path, double high, uint32_t *side, throng_error *error)
{
    sheet *table = sheet_read_file(path, NULL, error);
    double *numbers = table ? read_square(table, high, side, error) : NULL;
    sheet_free(table);
    return numbers;
}

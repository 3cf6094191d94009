#include "forecast/input/grouping.h"

#include "base/error.h"

#include <glib.h>

static const char digits[] = "0123456789";

/* The length of the mark at `at`, if it could stand between thousands, and otherwise 0. */
static size_t group_mark_length(const char *text, const char *at)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f"};
    if (at == text || *text == '0' || strspn(text, digits) > 3)
        return 0;
    for (size_t index = 0; index < G_N_ELEMENTS(marks); index++) {
        size_t length = strlen(marks[index]);
        if (strncmp(at, marks[index], length) == 0 && strspn(at + length, digits) == 3)
            return length;
    }
    return 0;
}

/* The decimal mark that this number proves, or 0. */
static char mark_shown_by(const char *text)
{
    const char *first = strpbrk(text, ".,");
    const char *second = first ? strpbrk(first + 1, ".,") : NULL;
    if (second)
        return *first == '.' ? ',' : '.';
    return first && !group_mark_length(text, first) ? *first : 0;
}

static void make_plain(char *text, char decimal_mark)
{
    g_autofree char *written = g_strdup(text);
    for (const char *at = written; *at;) {
        size_t skipped = *at == decimal_mark ? 0 : group_mark_length(written, at);
        if (!skipped)
            *text++ = *at == decimal_mark ? '.' : *at;
        at += skipped ? skipped : 1;
    }
    *text = '\0';
}

bool grouping_remove(const sheet *table, const sheet_row *rows, size_t count, int column,
                     char decimal_mark, throng_error *error)
{
    const sheet_row *doubtful = NULL;
    for (const sheet_row *row = rows; row < rows + count && !decimal_mark; row++) {
        decimal_mark = mark_shown_by(row->cells[column]);
        if (!doubtful && strpbrk(row->cells[column], ".,"))
            doubtful = row;
    }
    /* Where the comma is the decimal mark, it does not also part the cells. */
    if (!decimal_mark && doubtful && table->separator != ',')
        return error_set(error, THRONG_INVALID,
                         "%s:%u: '%.40s' could have thousands or decimals; give --decimal point or "
                         "--decimal comma",
                         table->file, doubtful->line, doubtful->cells[column]);
    for (const sheet_row *row = rows; row < rows + count; row++)
        make_plain(row->cells[column], decimal_mark ? decimal_mark : '.');
    return true;
}

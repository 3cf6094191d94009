/* What one cell holds: text, or a number as any country writes it. */
#include "base/sheet_parts.h"

#include "base/error.h"

#include <csv.h>
#include <glib.h>

static const char digits[] = "0123456789";

const char *sheet_text(const sheet_row *row, int column)
{
    return column >= 0 && (uint32_t)column < row->count ? row->cells[column] : "";
}

/* Leading apostrophes are skipped, so that text such as '=1 is escaped too and reads back
   unchanged. */
static bool is_like_formula(const char *text)
{
    return strspn(text + strspn(text, "'"), "=+-@\t\r") > 0;
}

void sheet_write_text(FILE *out, const char *text)
{
    g_autofree char *guarded = g_strconcat(is_like_formula(text) ? "'" : "", text, NULL);
    csv_fwrite(out, guarded, strlen(guarded));
}

char *sheet_unguard(char *text)
{
    return text + (*text == '\'' && is_like_formula(text));
}

/* The length of the mark at `at`, if it has a group of thousands after it, and otherwise 0. */
static size_t group_mark_length(const char *at, char decimal_mark)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f"};
    for (size_t index = 0; *at && *at != decimal_mark && index < G_N_ELEMENTS(marks); index++) {
        size_t length = strlen(marks[index]);
        if (strncmp(at, marks[index], length) == 0 && strspn(at + length, digits) == 3)
            return length;
    }
    return 0;
}

static bool read_number(const char *text, char decimal_mark, double *value)
{
    char plain[64];
    if (strlen(text) >= sizeof plain)
        return false;
    char *out = plain;
    if (g_str_has_prefix(text, "\u2212")) {
        *out++ = '-';
        text += strlen("\u2212");
    } else if (*text == '-' || *text == '+') {
        *out++ = *text++;
    }
    size_t leading = strspn(text, digits);
    if (leading > 0 && leading <= 3 && *text != '0') {
        out = mempcpy(out, text, leading);
        text += leading;
        for (size_t mark; (mark = group_mark_length(text, decimal_mark)); text += mark + 3)
            out = mempcpy(out, text + mark, 3);
    }
    for (; *text; text++) {
        if ((*text == '.' || *text == ',') && *text != decimal_mark)
            return false;
        *out++ = *text == decimal_mark ? '.' : *text;
    }
    *out = '\0';
    char *end;
    *value = g_ascii_strtod(plain, &end);
    return end != plain && !*end;
}

typedef struct readings {
    bool has_point, has_comma; /* Whether it is a number with that as the decimal mark. */
    double by_point, by_comma;
} readings;

static readings read_both_ways(const char *text)
{
    readings both = {0};
    both.has_point = read_number(text, '.', &both.by_point);
    both.has_comma = strpbrk(text, ".,") && read_number(text, ',', &both.by_comma);
    return both;
}

char sheet_mark_shown_by(const char *text)
{
    readings both = strpbrk(text, ".,") ? read_both_ways(text) : (readings){0};
    return both.has_point == both.has_comma ? 0 : both.has_point ? '.' : ',';
}

bool sheet_is_number(const char *text)
{
    readings both = read_both_ways(text);
    return strpbrk(text, digits) && (both.has_point || both.has_comma);
}

bool sheet_is_doubtful_number(const char *text)
{
    readings both = read_both_ways(text);
    return both.has_point && both.has_comma;
}

/* In a doubtful number such as 1.234, a point is the decimal mark, unless semicolons part the
   cells: such files come from countries where a point parts thousands. */
static char decimal_mark_for(const sheet *table, int column, const char *text)
{
    if (table->decimal_marks[column])
        return table->decimal_marks[column];
    return table->separator != ';' && strchr(text, '.') ? '.' : 0;
}

bool sheet_read_number(const sheet *table, int column, const char *text, double *result)
{
    readings both = read_both_ways(text);
    char mark = both.has_point && both.has_comma ? decimal_mark_for(table, column, text)
                : both.has_point                 ? '.'
                : both.has_comma                 ? ','
                                                 : 0;
    *result = mark == '.' ? both.by_point : both.by_comma;
    return mark;
}

bool sheet_to_number(const sheet *table, const sheet_row *row, int column, double low, double high,
                     double *result, throng_error *error)
{
    const char *text = sheet_text(row, column);
    double value;
    bool is_read = sheet_read_number(table, column, text, &value);
    if (!is_read && !sheet_is_doubtful_number(text))
        return error_set(error, THRONG_INVALID,
                         "%s:%u: column %d is '%.40s'; write a plain number, such as 1234.5",
                         table->file, row->line, column + 1, text);
    if (!is_read)
        return error_set(error, THRONG_INVALID,
                         "%s:%u: column %d is '%s', which could have thousands or decimals; write "
                         "it with no mark, or with a fourth decimal",
                         table->file, row->line, column + 1, text);
    if (!(value >= low && value <= high))
        return error_set(error, THRONG_INVALID, "%s:%u: column %d is %s; use %g to %g", table->file,
                         row->line, column + 1, text, low, high);
    *result = value;
    return true;
}

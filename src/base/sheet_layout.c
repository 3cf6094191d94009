/* Finds a table's separator, its header and its columns. */
#include "base/sheet_parts.h"

#include "base/error.h"

#include <glib.h>

/* Commas and spaces also turn up inside cells, so they come last. */
static const char separators[] = "\t;|, ";

static const char *next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    return line + strspn(line, "\r\n");
}

static bool is_named(const char *cell, size_t length, const char *const *names)
{
    for (; *names; names++) {
        const char *name = *names;
        size_t at = 0;
        while (
            at < length && name[at] &&
            (g_ascii_tolower(cell[at]) == name[at] || (name[at] == '_' && strchr(" -", cell[at]))))
            at++;
        if (at == length && !name[at])
            return true;
    }
    return false;
}

/* The separator that the most lines have outside quotes. One that is later in `separators` wins
   only with over twice as many lines. */
static char commonest_separator(const char *text)
{
    uint32_t lines_with[sizeof separators] = {0};
    for (int line = 0; line < SHEET_MAX_TITLE_LINES && *text; line++, text = next_line(text)) {
        bool has[UCHAR_MAX + 1] = {0};
        bool is_quoted = false;
        for (; !strchr("\r\n", *text); text++) {
            is_quoted ^= *text == '"';
            has[(uint8_t)*text] |= !is_quoted;
        }
        for (int index = 0; separators[index]; index++)
            lines_with[index] += has[(uint8_t)separators[index]];
    }
    int best = 0;
    for (int index = 1; separators[index]; index++) {
        if (lines_with[index] > 2 * lines_with[best])
            best = index;
    }
    return separators[best];
}

static bool has_named_cell(const char *line, char separator, const char *const *names)
{
    const char ends[] = {separator, '\r', '\n', '\0'};
    for (const char *cell = line;; cell++) {
        const char *end = cell + strcspn(cell, ends);
        while (cell < end && strchr(" \t\"#", *cell))
            cell++;
        size_t length = end - cell;
        while (length > 0 && strchr(" \t\"", cell[length - 1]))
            length--;
        if (is_named(cell, length, names))
            return true;
        if (*end != separator)
            return false;
        cell = end;
    }
}

static size_t count_in_line(const char *line, char wanted)
{
    size_t count = 0;
    for (; !strchr("\r\n", *line); line++)
        count += *line == wanted;
    return count;
}

static sheet_layout find_header(const char *text, const char *candidates, const char *const *names)
{
    const char *opening = NULL; /* Of a quoted cell that goes on in a later line. */
    for (int line = 0; line <= SHEET_MAX_TITLE_LINES && *text; line++, text = next_line(text)) {
        bool has_odd_quotes = count_in_line(text, '"') % 2;
        for (const char *separator = candidates; *separator; separator++) {
            if (count_in_line(text, *separator) && has_named_cell(text, *separator, names))
                return (sheet_layout){.separator = *separator,
                                      .header = has_odd_quotes && opening ? opening : text};
        }
        if (has_odd_quotes)
            opening = opening ? NULL : text;
    }
    return (sheet_layout){0};
}

/* A header of one cell. Its rows may hold decimal commas and spaces, so nothing parts them. */
static sheet_layout find_lone_header(const char *text, const char *const *names)
{
    for (int line = 0; line <= SHEET_MAX_TITLE_LINES && *text; line++, text = next_line(text)) {
        if (has_named_cell(text, '\t', names))
            return (sheet_layout){.separator = '\t', .header = text};
    }
    return (sheet_layout){0};
}

/* A title line could pass for a header of one cell, or for one parted by spaces, so those are tried
   last. */
static sheet_layout find_plain_header(const char *text, const char *const *names)
{
    sheet_layout found = find_header(text, "\t;|,", names);
    return found.header ? found : find_lone_header(text, names);
}

bool sheet_has_header(const char *text, const char *const *names)
{
    return find_plain_header(text, names).header;
}

sheet_layout sheet_find_layout(const char *text, const char *const *names)
{
    if (!names)
        return (sheet_layout){.separator = commonest_separator(text)};
    sheet_layout found = find_plain_header(text, names);
    return found.header ? found : find_header(text, " ", names);
}

int sheet_find_column(const sheet_row *header, const char *const *names)
{
    for (uint32_t column = 0; column < header->count; column++) {
        if (is_named(header->cells[column], strlen(header->cells[column]), names))
            return (int)column;
    }
    return SHEET_NO_COLUMN;
}

bool sheet_need_column(const sheet *table, const char *const *names, int *column,
                       throng_error *error)
{
    *column = sheet_find_column(&table->header, names);
    if (*column != SHEET_NO_COLUMN)
        return true;
    g_autofree char *choices = g_strjoinv(" or ", (char **)names);
    return error_set(error, THRONG_INVALID, "%s:%u: the header needs a column named %s",
                     table->file, table->header.line, choices);
}

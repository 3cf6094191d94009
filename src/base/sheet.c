#include "base/sheet.h"

#include "base/error.h"
#include "base/memory.h"

#include <csv.h>
#include <errno.h>
#include <glib.h>
#include <stdio.h>

typedef struct builder {
    sheet *table;
    ARRAY(sheet_row) rows;
    ARRAY(char *) cells;
    uint32_t line;
} builder;

char *sheet_read_text(const char *path, throng_error *error)
{
    FILE *file = fopen(path, "rb");
    GString *text = g_string_new(NULL);
    char block[1 << 16];
    size_t size = 0;
    while (file && text->len <= SHEET_MAX_BYTES && (size = fread(block, 1, sizeof block, file)) > 0)
        g_string_append_len(text, block, (gssize)size);
    bool good = false;
    if (!file || ferror(file))
        error_set(error, THRONG_INVALID, "%s: %s", path, g_strerror(errno));
    else if (text->len > SHEET_MAX_BYTES)
        error_set(error, THRONG_INVALID, "%s is over %d MB", path, SHEET_MAX_BYTES >> 20);
    else if (memchr(text->str, 0, text->len))
        error_set(error, THRONG_INVALID, "%s is not plain text; save it as CSV in UTF-8", path);
    else
        good = true;
    if (file)
        fclose(file);
    if (g_str_has_prefix(text->str, "\xef\xbb\xbf"))
        g_string_erase(text, 0, 3);
    return g_string_free(text, !good);
}

/* The one that the most lines have. Commas and spaces also turn up inside cells, so they come last
   and lose ties. */
static char find_separator(const char *text)
{
    static const char candidates[] = "\t;|, ";
    uint32_t lines_with[sizeof candidates] = {0};
    for (int line = 0; line < 100 && *text; line++) {
        size_t length = strcspn(text, "\r\n");
        for (int index = 0; candidates[index]; index++)
            lines_with[index] += memchr(text, candidates[index], length) != NULL;
        text += length + strspn(text + length, "\r\n");
    }
    int best = 0;
    for (int index = 1; candidates[index]; index++) {
        if (lines_with[index] > 2 * lines_with[best])
            best = index;
    }
    return candidates[best];
}

static void end_cell(void *text, size_t size, void *context)
{
    builder *self = context;
    /* Columns lined up with spaces have several between them. */
    if (size == 0 && self->table->separator == ' ')
        return;
    char *cell = g_string_chunk_insert_len(self->table->text, size ? text : "", (gssize)size);
    *ARRAY_PUSH(self->cells) = g_strstrip(cell);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    builder *self = context;
    uint32_t count = self->cells.count;
    while (count > 0 && self->cells.items[count - 1][0] == '\0')
        count--;
    if (count > 0) {
        char **cells = g_memdup2(self->cells.items, count * sizeof *cells);
        *ARRAY_PUSH(self->rows) = (sheet_row){self->line, count, cells};
    }
    self->cells.count = 0;
}

sheet *sheet_read_file(const char *path, throng_error *error)
{
    g_autofree char *text = sheet_read_text(path, error);
    return text ? sheet_parse(path, text) : NULL;
}

sheet *sheet_parse(const char *path, const char *text)
{
    sheet *table = g_new0(sheet, 1);
    table->file = g_strdup(path);
    table->separator = find_separator(text);
    table->text = g_string_chunk_new(1 << 16);

    builder self = {table};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, table->separator);
    /* A line at a time, because libcsv does not count them. */
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        length += g_str_has_prefix(text + length, "\r\n") ? 2 : text[length] != '\0';
        self.line++;
        csv_parse(&parser, text, length, end_cell, end_row, &self);
        text += length;
    }
    csv_fini(&parser, end_cell, end_row, &self);
    csv_free(&parser);
    free(self.cells.items);
    if (self.rows.count > 0 &&
        g_ascii_strcasecmp(self.rows.items[self.rows.count - 1].cells[0], "total") == 0)
        g_free(self.rows.items[--self.rows.count].cells);
    table->rows = self.rows.items;
    table->count = self.rows.count;
    return table;
}

void sheet_free(sheet *table)
{
    if (!table)
        return;
    for (uint32_t index = 0; index < table->count; index++)
        g_free(table->rows[index].cells);
    free(table->rows);
    g_string_chunk_free(table->text);
    g_free(table->file);
    g_free(table);
}

static bool is_named(const char *cell, const char *name)
{
    for (; *cell && *name; cell++, name++) {
        if (g_ascii_tolower(*cell) != *name && !(*name == '_' && strchr(" -", *cell)))
            return false;
    }
    return *cell == *name;
}

int sheet_find_column(const sheet_row *header, const char *const *names)
{
    for (uint32_t column = 0; column < header->count; column++) {
        for (const char *const *name = names; *name; name++) {
            if (is_named(header->cells[column], *name))
                return (int)column;
        }
    }
    return SHEET_NO_COLUMN;
}

const sheet_row *sheet_find_header(const sheet *table, const char *const *names,
                                   throng_error *error)
{
    for (uint32_t index = 0; index + 1 < table->count; index++) {
        if (sheet_find_column(&table->rows[index], names) != SHEET_NO_COLUMN)
            return &table->rows[index];
    }
    g_autofree char *choices = g_strjoinv(" or ", (char **)names);
    error_set(error, THRONG_INVALID, "%s needs a header with a column named %s, and rows below it",
              table->file, choices);
    return NULL;
}

bool sheet_need_column(const sheet *table, const sheet_row *header, const char *const *names,
                       int *column, throng_error *error)
{
    *column = sheet_find_column(header, names);
    if (*column != SHEET_NO_COLUMN)
        return true;
    g_autofree char *choices = g_strjoinv(" or ", (char **)names);
    return error_set(error, THRONG_INVALID, "%s:%u: the header needs a column named %s",
                     table->file, header->line, choices);
}

const char *sheet_text(const sheet_row *row, int column)
{
    return column >= 0 && (uint32_t)column < row->count ? row->cells[column] : "";
}

/* A column shows that its commas are decimal by one number that cannot be read the other way. */
static bool has_decimal_commas(const sheet *table, int column)
{
    for (uint32_t index = 0; index < table->count; index++) {
        const char *text = sheet_text(&table->rows[index], column);
        const char *comma = strchr(text, ',');
        if (!comma || !g_ascii_isdigit(comma[1]))
            continue;
        if (strspn(comma + 1, "0123456789") != 3 || text[text[0] == '-'] == '0')
            return true;
    }
    return false;
}

bool sheet_to_number(const sheet *table, const sheet_row *row, int column, double low, double high,
                     double *result, throng_error *error)
{
    const char *text = sheet_text(row, column);
    char plain[64];
    bool fits = g_strlcpy(plain, text, sizeof plain) < sizeof plain;
    char *comma = strchr(plain, ',');
    if (comma && has_decimal_commas(table, column))
        *comma = '.';
    char *end;
    double value = g_ascii_strtod(plain, &end);
    if (!fits || end == plain || *end != '\0')
        return error_set(error, THRONG_INVALID,
                         "%s:%u: column %d is '%.40s'; write a plain number, such as 1234.5",
                         table->file, row->line, column + 1, text);
    if (!(value >= low && value <= high))
        return error_set(error, THRONG_INVALID, "%s:%u: column %d is %s; use %g to %g", table->file,
                         row->line, column + 1, text, low, high);
    *result = value;
    return true;
}

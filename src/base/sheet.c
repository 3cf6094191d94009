/* Cuts a table's text into rows and cells. */
#include "base/sheet_parts.h"

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"

#include <csv.h>
#include <glib.h>

typedef struct builder {
    sheet *table;
    /* Their `cells` are set at the end, because the array below moves as it grows. */
    ARRAY(sheet_row) rows;
    ARRAY(char *) cells;
    uint32_t row_start; /* Among the cells. */
    uint32_t row_line;  /* 0 between rows. */
    uint32_t blanks;    /* Cells that are kept only if one with text follows. */
    bool is_too_wide;
} builder;

char *sheet_read_text(const char *path, throng_error *error)
{
    size_t size;
    g_autofree char *text = file_read(path, SHEET_MAX_BYTES, &size, error);
    if (text && memchr(text, 0, size)) {
        error_set(error, THRONG_INVALID, "%s is not UTF-8 text; save it as CSV in UTF-8", path);
        return NULL;
    }
    size_t mark = strlen("\ufeff");
    if (text && g_str_has_prefix(text, "\ufeff"))
        memmove(text, text + mark, size - mark + 1);
    return g_steal_pointer(&text);
}

static void end_cell(void *text, size_t size, void *context)
{
    builder *self = context;
    /* Columns lined up with spaces have several between them. */
    if (size == 0) {
        self->blanks += self->table->separator != ' ';
        return;
    }
    self->is_too_wide |= self->cells.count - self->row_start + self->blanks >= SHEET_MAX_COLUMNS;
    if (self->is_too_wide)
        return;
    for (; self->blanks > 0; self->blanks--)
        *ARRAY_PUSH(self->cells) = "";
    char *cell = g_string_chunk_insert_len(self->table->text, text, (gssize)size);
    *ARRAY_PUSH(self->cells) = sheet_unguard(g_strstrip(cell));
}

static void end_row(G_GNUC_UNUSED int terminator, void *context)
{
    builder *self = context;
    while (self->cells.count > self->row_start && !*self->cells.items[self->cells.count - 1])
        self->cells.count--;
    if (self->cells.count > self->row_start)
        *ARRAY_PUSH(self->rows) =
            (sheet_row){.line = self->row_line, .count = self->cells.count - self->row_start};
    self->row_start = self->cells.count;
    self->row_line = 0;
    self->blanks = 0;
}

/* A blank line, a comment, or a rule or fence of Markdown's. */
static bool holds_no_row(const char *line, size_t length, char separator)
{
    bool is_comment = line[0] == '#' && strchr(" \r\n", line[1]) &&
                      (separator == ' ' || !memchr(line, separator, length));
    return is_comment || g_str_has_prefix(line, "```") || strspn(line, " \t\r\n") >= length ||
           (separator == '|' && strspn(line, "|-: \r\n") >= length);
}

static size_t line_length(const char *line)
{
    size_t length = strcspn(line, "\r\n");
    return length + (line[length] == '\r' && line[length + 1] == '\n' ? 2 : line[length] != '\0');
}

static bool check_size(const builder *self, uint32_t line, throng_error *error)
{
    const char *file = self->table->file;
    if (self->is_too_wide)
        return error_set(error, THRONG_INVALID, "%s:%u: over the limit of %d columns", file, line,
                         SHEET_MAX_COLUMNS);
    return (self->rows.count <= SHEET_MAX_ROWS && self->cells.count <= SHEET_MAX_CELLS) ||
           error_set(error, THRONG_INVALID,
                     "%s:%u: over the limit of %d rows or %d cells; split it", file, line,
                     SHEET_MAX_ROWS, SHEET_MAX_CELLS);
}

/* A line at a time, because libcsv does not count them. */
static bool read_rows(builder *self, struct csv_parser *parser, const char *text,
                      const char *header, throng_error *error)
{
    bool is_quoted = false;
    size_t length = 0;
    for (uint32_t line = 1; *text; line++, text += length) {
        length = line_length(text);
        if (text == header) {
            /* As NumPy and gnuplot have it. */
            size_t lead = g_str_has_prefix(text, "# ") && g_ascii_isalpha(text[2]) ? 2 : 0;
            text += lead;
            length -= lead;
        } else if ((header && text < header) ||
                   (!self->row_line && holds_no_row(text, length, self->table->separator))) {
            continue;
        }
        if (!self->row_line) {
            self->row_line = line;
            is_quoted = false;
        }
        csv_parse(parser, text, length, end_cell, end_row, self);
        if (!text[length] && !strchr("\r\n", text[length - 1]))
            csv_parse(parser, "\n", 1, end_cell, end_row, self);
        if (!check_size(self, line, error))
            return false;
        /* libcsv would go on taking rows into a cell whose closing quote has text after it. */
        for (size_t at = 0; self->row_line && at < length; at++)
            is_quoted ^= text[at] == '"';
        if (self->row_line && !is_quoted)
            break;
    }
    return !self->row_line ||
           error_set(error, THRONG_INVALID,
                     "%s:%u: a cell begins with a quote, and does not end with one; quote all of "
                     "it, and double the quotes within",
                     self->table->file, self->row_line);
}

static bool is_same_row(const sheet_row *first, const sheet_row *second)
{
    for (uint32_t column = 0; first->count == second->count && column < first->count; column++) {
        if (g_ascii_strcasecmp(first->cells[column], second->cells[column]) != 0)
            return false;
    }
    return first->count == second->count;
}

/* Not a row that merely has that name. */
static bool is_total(const sheet_row *row)
{
    for (uint32_t column = 1; column < row->count; column++) {
        if (*row->cells[column] && !sheet_is_number(row->cells[column]))
            return false;
    }
    return sheet_find_column(row, (const char *[]){"total", "total:", "grand_total", NULL}) == 0;
}

static void keep_rows(sheet *table, uint32_t count, bool has_header)
{
    char **cells = table->cells;
    for (uint32_t index = 0; index < count; index++) {
        sheet_row row = table->rows[index];
        row.cells = cells;
        cells += row.count;
        if (has_header && index == 0)
            table->header = row;
        else if (!is_same_row(&row, &table->header) && (index + 1 < count || !is_total(&row)))
            table->rows[table->count++] = row;
    }
}

/* Scans from the last row up, so that numbers in a title above the table do not decide. */
static void find_decimal_marks(sheet *table)
{
    for (uint32_t index = table->count; index-- > 0;) {
        const sheet_row *row = &table->rows[index];
        for (uint32_t column = 0; column < row->count; column++) {
            if (!table->decimal_marks[column])
                table->decimal_marks[column] = sheet_mark_shown_by(row->cells[column]);
        }
    }
}

bool sheet_check_width(const sheet *table, const sheet_row *header, const sheet_row *first,
                       throng_error *error)
{
    for (const sheet_row *row = first; header->count && row < table->rows + table->count; row++) {
        if (row->count > header->count && sheet_is_number(row->cells[header->count]))
            return error_set(error, THRONG_INVALID,
                             "%s:%u: the row has %u cells, and the header %u; name every column, "
                             "and quote cells that hold the separator",
                             table->file, row->line, row->count, header->count);
    }
    return true;
}

static bool check_header(const sheet *table, const char *const *names, throng_error *error)
{
    if (table->count > 0)
        return sheet_check_width(table, &table->header, table->rows, error);
    g_autofree char *choices = g_strjoinv(" or ", (char **)names);
    return error_set(error, THRONG_INVALID,
                     "%s needs a header with a column named %s, within %d lines of its top, and "
                     "rows below it",
                     table->file, choices, SHEET_MAX_TITLE_LINES);
}

static bool fill(sheet *table, const char *text, const char *header, throng_error *error)
{
    builder self = {.table = table};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, table->separator);
    /* libcsv would otherwise grow its buffer 128 bytes at a time. */
    csv_set_blk_size(&parser, 1 << 20);
    bool good = read_rows(&self, &parser, text, header, error);
    csv_free(&parser);
    table->rows = self.rows.items;
    table->cells = self.cells.items;
    if (good) {
        keep_rows(table, self.rows.count, header);
        find_decimal_marks(table);
    }
    return good;
}

sheet *sheet_parse(const char *path, const char *text, const char *const *names,
                   throng_error *error)
{
    sheet_layout layout = sheet_find_layout(text, names);
    sheet *table = g_new0(sheet, 1);
    table->file = g_strdup(path);
    table->separator = layout.separator;
    table->text = g_string_chunk_new(1 << 16);
    if ((!layout.separator || fill(table, text, layout.header, error)) &&
        (!names || check_header(table, names, error)))
        return table;
    sheet_free(table);
    return NULL;
}

sheet *sheet_read_file(const char *path, const char *const *names, throng_error *error)
{
    g_autofree char *text = sheet_read_text(path, error);
    return text ? sheet_parse(path, text, names, error) : NULL;
}

void sheet_free(sheet *table)
{
    if (!table)
        return;
    free(table->rows);
    free(table->cells);
    g_string_chunk_free(table->text);
    g_free(table->file);
    g_free(table);
}

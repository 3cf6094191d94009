/* Designers' tables: a CSV file, typed by an entry of `sheets` in the schema. */
#include "model/game/loader.h"

#include "base/error.h"
#include "base/sheet.h"
#include "base/suggest.h"
#include "model/schema/columns.h"
#include "model/schema/quantise.h"

#include <throng/generated.h>

#include <float.h>

enum { MOST_SHEET_BYTES = 1 << 30 };

struct throng_sheet {
    uint32_t count, row_words;
    uint32_t key_offset, key_bytes;
    uint32_t *words;
    uint32_t *by_key; /* The rows' numbers, in the order of their keys' bytes. */
};

/* Cells --------------------------------------------------------------------------------------- */

typedef struct sheet_cell {
    const sheet *file;
    uint32_t line;
    int column;
    const char *name; /* Of its column. */
    throng_error *error;
} sheet_cell;

static __attribute__((format(printf, 3, 4))) bool refuse(const sheet_cell *cell, const char *text,
                                                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *remedy = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = g_utf8_make_valid(text, (gssize)strnlen(text, 40));
    return error_set(cell->error, THRONG_INVALID, "%s:%u: column %d (%s) is '%s'; %s",
                     cell->file->file, cell->line, cell->column + 1, cell->name, shown, remedy);
}

static bool read_bool(const sheet_cell *cell, const char *text, uint32_t *word)
{
    static const char *const yes[] = {"yes", "true", "y", "1", "x", NULL};
    static const char *const no[] = {"no", "false", "n", "0", "", NULL};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    *word = g_strv_contains(yes, lower);
    return *word || g_strv_contains(no, lower) || refuse(cell, text, "write yes or no");
}

static bool read_enum(const sheet_cell *cell, const schema_field *field, const char *text,
                      uint32_t *word)
{
    g_autofree char *spelled = g_strdelimit(g_strdup(text), " -", '_');
    for (*word = 0; *word < field->children.count; (*word)++) {
        if (g_ascii_strcasecmp(field->children.items[*word].name, spelled) == 0)
            return true;
    }
    g_autofree const char **names = g_new0(const char *, field->children.count + 1);
    for (uint32_t index = 0; index < field->children.count; index++)
        names[index] = field->children.items[index].name;
    return refuse(cell, text, "%s", suggest(spelled, names).text);
}

static bool read_wide(const sheet_cell *cell, const schema_field *field, const char *text,
                      uint32_t *words)
{
    uint64_t bits = 0;
    bool ok = field->kind == FIELD_I64
                  ? g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, (gint64 *)&bits, NULL)
                  : g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &bits, NULL);
    memcpy(words, &bits, sizeof bits);
    return ok || refuse(cell, text, "write a whole number that fits 64 bits, in digits alone");
}

static bool read_number(const sheet_cell *cell, const schema_field *field, const char *text,
                        uint32_t *word)
{
    bool is_whole = !field_is_real(field);
    double low = field->kind == FIELD_ANGLE ? -FLT_MAX : field->min;
    double high = field->kind == FIELD_ANGLE ? FLT_MAX : field->max;
    double number = 0;
    bool is_read = sheet_read_number(cell->file, cell->column, text, &number);
    if (!is_read && sheet_is_doubtful_number(text))
        return refuse(cell, text,
                      "that could have thousands or decimals, so write it with no mark, or with a "
                      "fourth decimal");
    if (!is_read || !(number >= low && number <= high) || (is_whole && number != floor(number)))
        return refuse(cell, text, "write a %snumber from %.10g to %.10g", is_whole ? "whole " : "",
                      low, high);
    *word = is_whole ? (uint32_t)(int64_t)number : word_from_float((float)number);
    return true;
}

static bool read_value(const sheet_cell *cell, const schema_field *field, const char *text,
                       uint32_t *words)
{
    if (field->kind == FIELD_BOOL)
        return read_bool(cell, text, words);
    if (field->kind == FIELD_ENUM)
        return read_enum(cell, field, text, words);
    if (field->kind != FIELD_STRING)
        return (column_words(field) == 2 ? read_wide : read_number)(cell, field, text, words);
    if (!g_utf8_validate(text, -1, NULL))
        return refuse(cell, text, "save the file as CSV in UTF-8");
    if (strlen(text) > field->capacity)
        return refuse(cell, text, "that is %zu bytes, so cut it to %u or raise its max",
                      strlen(text), field->capacity);
    memcpy(words, text, strlen(text) + 1);
    return true;
}

/* A comma may be part of a number, so it parts only other items. */
static bool read_items(const sheet_cell *cell, const schema_field *field, const char *text,
                       uint32_t *words)
{
    const schema_field *item = field->children.items;
    g_auto(GStrv) parts = g_strsplit_set(text, item->kind == FIELD_ENUM ? ";|," : ";|", -1);
    uint32_t count = g_strv_length(parts);
    bool is_list = field->kind == FIELD_LIST;
    if (is_list ? count > field->capacity : count != field->capacity)
        return refuse(cell, text, "give %s%u items, parted by semicolons",
                      is_list ? "at most " : "", field->capacity);
    if (is_list)
        *words = count;
    for (uint32_t index = 0; index < count; index++) {
        if (!read_value(cell, item, g_strstrip(parts[index]),
                        words + schema_item_offset(field, index)))
            return false;
    }
    return true;
}

/* Rows ---------------------------------------------------------------------------------------- */

static bool find_column(const sheet *file, const char *name, int *column, throng_error *error)
{
    const char *const names[] = {name, NULL};
    if (!sheet_need_column(file, names, column, error))
        return false;
    const sheet_row rest = {.count = file->header.count - *column - 1,
                            .cells = file->header.cells + *column + 1};
    return sheet_find_column(&rest, names) == SHEET_NO_COLUMN ||
           error_set(error, THRONG_INVALID, "%s:%u: two columns are named %s; remove one",
                     file->file, file->header.line, name);
}

static bool read_rows(const sheet *file, const row_columns *columns, throng_sheet *into,
                      throng_error *error)
{
    int places[MOST_COLUMNS];
    for (uint32_t index = 0; index < columns->count; index++) {
        if (!find_column(file, columns->items[index].name, &places[index], error))
            return false;
    }
    for (uint32_t number = 0; number < file->count; number++) {
        const sheet_row *row = &file->rows[number];
        if (row->count > file->header.count)
            return error_set(error, THRONG_INVALID,
                             "%s:%u: the row has %u cells, and the header %u; name every column, "
                             "and quote cells that hold the separator",
                             file->file, row->line, row->count, file->header.count);
        uint32_t *words = into->words + (size_t)number * into->row_words;
        for (uint32_t index = 0; index < columns->count; index++) {
            const row_column *column = &columns->items[index];
            const sheet_cell cell = {file, row->line, places[index], column->name, error};
            if (!(schema_is_collection(column->field) ? read_items : read_value)(
                    &cell, column->field, sheet_text(row, cell.column), words + column->offset))
                return false;
        }
    }
    return true;
}

const uint32_t *throng_sheet_row(const throng_sheet *rows, uint32_t index)
{
    return rows->words + (size_t)index * rows->row_words;
}

uint32_t throng_sheet_count(const throng_sheet *rows)
{
    return rows->count;
}

static int compare_key(const throng_sheet *rows, uint32_t number, const uint32_t *key)
{
    return memcmp(throng_sheet_row(rows, number) + rows->key_offset, key, rows->key_bytes);
}

static int compare_rows(const void *first, const void *second, void *user)
{
    const throng_sheet *rows = user;
    const uint32_t *key = throng_sheet_row(rows, *(const uint32_t *)second) + rows->key_offset;
    return compare_key(rows, *(const uint32_t *)first, key);
}

static bool sort_by_key(const sheet *file, const char *key_name, throng_sheet *rows,
                        throng_error *error)
{
    for (uint32_t number = 0; number < file->count; number++)
        rows->by_key[number] = number;
    g_qsort_with_data(rows->by_key, (int)file->count, sizeof(uint32_t), compare_rows, rows);
    for (uint32_t index = 1; index < file->count; index++) {
        const uint32_t *pair = &rows->by_key[index - 1];
        if (compare_rows(&pair[0], &pair[1], rows) == 0)
            return error_set(error, THRONG_INVALID,
                             "%s:%u: line %u has the same %s; give each row its own", file->file,
                             file->rows[pair[1]].line, file->rows[pair[0]].line, key_name);
    }
    return true;
}

uint32_t throng_sheet_find(const throng_sheet *rows, const uint32_t *key)
{
    for (uint32_t low = 0, high = rows->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        int order = compare_key(rows, rows->by_key[middle], key);
        if (order == 0)
            return rows->by_key[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return rows->count;
}

static bool fill(throng_loader *loader, const schema_sheet *wanted, const char *path,
                 throng_sheet *rows, throng_error *error)
{
    const schema_field *row = &loader->game->schema->named.items[wanted->row];
    row_columns columns = columns_of(row);
    const char *names[MOST_COLUMNS + 1] = {0};
    for (uint32_t index = 0; index < columns.count; index++)
        names[index] = columns.items[index].name;
    g_autofree char *full = loader_path(loader, path);
    sheet *file = sheet_read_file(full, names, error);
    size_t bytes = file ? (size_t)file->count * row->words * sizeof(uint32_t) : 0;
    bool ok = file && (bytes <= MOST_SHEET_BYTES ||
                       error_set(error, THRONG_INVALID,
                                 "%s would take over 1 GiB; split it, or lower a max", path));
    if (ok) {
        g_free(file->file);
        file->file = g_strdup(path); /* As the designer knows it. */
        *rows = (throng_sheet){.row_words = row->words,
                               .key_offset = wanted->key_offset,
                               .key_bytes = wanted->key ? wanted->key->words * sizeof(uint32_t) : 0,
                               .words = throng_loader_allocate(loader, bytes),
                               .by_key =
                                   throng_loader_allocate(loader, file->count * sizeof(uint32_t))};
        ok = read_rows(file, &columns, rows, error) &&
             (!wanted->key || sort_by_key(file, wanted->key->name, rows, error));
        rows->count = ok ? file->count : 0;
    }
    sheet_free(file);
    free(columns.items);
    return ok;
}

const throng_sheet *throng_sheet_load(throng_loader *loader, const char *name, uint32_t hash,
                                      const char *path)
{
    const schema *described = loader->game->schema;
    throng_sheet *rows = throng_loader_allocate(loader, sizeof *rows);
    for (uint32_t index = 0; index < described->sheets.count; index++) {
        const schema_sheet *each = &described->sheets.items[index];
        if (strcmp(described->named.items[each->row].type_name, name) != 0 ||
            schema_sheet_hash(described, each) != hash)
            continue;
        throng_error error;
        if (!fill(loader, each, path, rows, &error))
            throng_loader_fail(loader, "%s", error.message);
        return rows;
    }
    throng_loader_fail(loader, "the module was built with another sheet %s; build it again", name);
    return rows;
}

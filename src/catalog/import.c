#include "catalog/import.h"

#include "base/error.h"
#include "base/sheet.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct importer {
    catalog *books;
    const char *path;
    const import_options *options;
    import_tally *tally;
    GArray *cards[CATALOG_MAX_KINDS];
} importer;

/* Each is "" if it is absent. */
typedef struct import_row {
    const char *kind, *id, *board, *name, *caps;
} import_row;

static catalog_kind *kind_of(const importer *self, const import_row *row, throng_error *error)
{
    if (*row->kind)
        return catalog_find_kind(self->books, row->kind, error);
    const char *id = *row->id ? row->id : row->board;
    g_autofree char *prefix = g_strndup(id, strcspn(id, "-"));
    catalog_kind *kind = catalog_find_kind(self->books, prefix, NULL);
    if (kind || self->options->kind)
        return kind ? kind : catalog_find_kind(self->books, self->options->kind, error);
    error_set(error, THRONG_INVALID, "it names no kind; give --kind, or a column 'kind'");
    return NULL;
}

static bool refuse_row(importer *self, uint32_t line, throng_error *error)
{
    error_prefix(error, "%s:%u", self->path, line);
    if (!self->options->skips_bad) {
        g_strlcat(error->message, " (nothing was added; --skip-bad adds the other rows)",
                  sizeof error->message);
        return false;
    }
    g_printerr("throng: skipped %s\n", error->message);
    self->tally->skipped++;
    return true;
}

static bool take_row(importer *self, const import_row *row, uint32_t line, double fraction,
                     throng_error *error)
{
    self->tally->read++;
    self->options->progress(self->options->context, fraction);
    const catalog_kind *kind = kind_of(self, row, error);
    card made;
    if (!kind || !card_grade(kind->rules, kind->solver, *row->board ? row->board : row->id,
                             row->caps, row->name, &made, error))
        return refuse_row(self, line, error);
    g_array_append_val(self->cards[kind - self->books->kinds], made);
    return true;
}

/* Export puts an apostrophe before text that a spreadsheet would run. */
static const char *cell(const sheet_row *header, const sheet_row *row, const char *name)
{
    const char *text = sheet_text(row, sheet_find_column(header, (const char *[]){name, NULL}));
    return text[0] == '\'' && strspn(text + 1, "=+-@\t\r") ? text + 1 : text;
}

static bool read_table(importer *self, throng_error *error)
{
    sheet *table = sheet_read_file(self->path, error);
    const sheet_row *header =
        table ? sheet_find_header(table, (const char *[]){"board", "id", NULL}, error) : NULL;
    bool is_read = header != NULL;
    for (const sheet_row *row = header; is_read && ++row < table->rows + table->count;) {
        import_row cells = {cell(header, row, "kind"), cell(header, row, "id"),
                            cell(header, row, "board"), cell(header, row, "name"),
                            cell(header, row, "caps")};
        is_read =
            take_row(self, &cells, row->line, (double)(row - table->rows) / table->count, error);
    }
    sheet_free(table);
    return is_read;
}

static bool read_line(importer *self, const char *text, uint32_t line, double fraction,
                      throng_error *error)
{
    json_error_t problem;
    json_auto_t *object = json_loads(text, 0, &problem);
    import_row row = {"", "", "", "", ""};
    if (object &&
        !json_unpack_ex(object, &problem, 0, "{s?s s?s s?s s?s s?s}", "kind", &row.kind, "id",
                        &row.id, "board", &row.board, "name", &row.name, "caps", &row.caps))
        return take_row(self, &row, line, fraction, error);
    error_set(error, THRONG_INVALID, "%s; write one object on each line", problem.text);
    self->tally->read++;
    return refuse_row(self, line, error);
}

/* The first line that is not blank tells which it is. */
static bool read_file(importer *self, FILE *file, throng_error *error)
{
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0 || !S_ISREG(facts.st_mode))
        return error_set(error, THRONG_INVALID, "%s is not a regular file", self->path);
    g_autofree char *text = NULL;
    size_t capacity = 0;
    for (uint32_t line = 1; getline(&text, &capacity, file) > 0; line++) {
        const char *start = g_strstrip(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? 3 : 0));
        if (*start && *start != '{' && self->tally->read == 0)
            break;
        if (*start && !read_line(self, start, line, (double)ftell(file) / facts.st_size, error))
            return false;
    }
    return self->tally->read > 0 || read_table(self, error);
}

bool import_file(catalog *self, const char *path, const import_options *options,
                 import_tally *tally, throng_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set(error, THRONG_INVALID, "%s: %s", path, g_strerror(errno));
    importer reading = {self, path, options, tally};
    for (uint32_t index = 0; index < self->kind_count; index++)
        reading.cards[index] = card_array_new();
    bool is_sound = read_file(&reading, file, error);
    fclose(file);
    for (uint32_t index = 0; index < self->kind_count; index++) {
        is_sound = is_sound && catalog_add_all(self, &self->kinds[index], reading.cards[index], 0,
                                               &tally->added, error);
        g_array_unref(reading.cards[index]);
    }
    return is_sound;
}

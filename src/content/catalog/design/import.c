#include "content/catalog/design/import.h"

#include "base/error.h"
#include "base/sheet.h"
#include "content/catalog/puzzles.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_LINE_BYTES = 1 << 20 };

typedef struct importer {
    catalog *library;
    const char *path;
    const import_options *options;
    import_tally *tally;
    GArray *cards[CATALOG_MAX_KINDS];
} importer;

enum { KIND, ID, BOARD, NAME, CAPS, DESIGNED, RETIRED, COLUMNS };
static const char *const column_names[COLUMNS][2] = {{"kind"}, {"id"},       {"board"},  {"name"},
                                                     {"caps"}, {"designed"}, {"retired"}};

/* Each is "" if it is absent. */
typedef struct import_row {
    const char *kind, *id, *board, *name, *caps;
    bool is_designed, is_retired;
} import_row;

static catalog_kind *kind_of(const importer *self, const import_row *row, throng_error *error)
{
    if (*row->kind)
        return catalog_find_kind(self->library, row->kind, error);
    const char *id = *row->id ? row->id : row->board;
    catalog_kind *kind = catalog_kind_of_id(self->library, id);
    if (kind || self->options->kind)
        return kind ? kind : catalog_find_kind(self->library, self->options->kind, error);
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
    made.is_designed = row->is_designed || made.name || made.caps;
    made.is_retired = row->is_retired;
    g_array_append_val(self->cards[kind - self->library->kinds], made);
    return true;
}

static bool says_yes(const char *cell)
{
    g_autofree char *lowered = g_ascii_strdown(cell, -1);
    return g_strv_contains((const char *[]){"yes", "y", "true", "1", "x", NULL}, lowered);
}

static bool read_table(importer *self, throng_error *error)
{
    sheet *table = sheet_read_file(self->path, (const char *[]){"board", "id", NULL}, error);
    int columns[COLUMNS];
    for (int column = 0; table && column < COLUMNS; column++)
        columns[column] = sheet_find_column(&table->header, column_names[column]);
    bool is_read = table != NULL;
    for (uint32_t index = 0; is_read && index < table->count; index++) {
        const sheet_row *row = &table->rows[index];
        import_row cells = {.kind = sheet_text(row, columns[KIND]),
                            .id = sheet_text(row, columns[ID]),
                            .board = sheet_text(row, columns[BOARD]),
                            .name = sheet_text(row, columns[NAME]),
                            .caps = sheet_text(row, columns[CAPS]),
                            .is_designed = says_yes(sheet_text(row, columns[DESIGNED])),
                            .is_retired = says_yes(sheet_text(row, columns[RETIRED]))};
        is_read = take_row(self, &cells, row->line, (double)index / table->count, error);
    }
    sheet_free(table);
    return is_read;
}

static bool read_line(importer *self, const char *text, uint32_t line, double fraction,
                      throng_error *error)
{
    json_error_t problem;
    json_auto_t *object = json_loads(text, 0, &problem);
    import_row row = {.kind = "",
                      .id = "",
                      .board = "",
                      .name = "",
                      .caps = "",
                      .is_designed = json_is_true(json_object_get(object, "designed")),
                      .is_retired = json_is_true(json_object_get(object, "retired"))};
    for (int column = 0; column < COLUMNS; column++) {
        if (json_is_null(json_object_get(object, *column_names[column])))
            json_object_del(object, *column_names[column]);
    }
    if (object &&
        !json_unpack_ex(object, &problem, 0, "{s?s s?s s?s s?s s?s}", "kind", &row.kind, "id",
                        &row.id, "board", &row.board, "name", &row.name, "caps", &row.caps))
        return take_row(self, &row, line, fraction, error);
    error_set(error, THRONG_INVALID, "%s; write one object on each line", problem.text);
    self->tally->read++;
    return refuse_row(self, line, error);
}

/* Unless its name says that it is JSON, the first line that is not blank tells which it is. */
static bool read_file(importer *self, FILE *file, throng_error *error)
{
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0 || !S_ISREG(facts.st_mode))
        return error_set(error, THRONG_INVALID, "%s is not a regular file", self->path);
    bool is_json = g_str_has_suffix(self->path, ".jsonl") || g_str_has_suffix(self->path, ".json");
    g_autofree char *text = g_malloc(MOST_LINE_BYTES + 2);
    for (uint32_t line = 1; fgets(text, MOST_LINE_BYTES + 2, file); line++) {
        bool is_whole = strchr(text, '\n') || feof(file);
        const char *start = g_strstrip(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? 3 : 0));
        is_json |= *start == '{';
        if (!is_json && (*start || !is_whole))
            break;
        if (!is_whole || line > SHEET_MAX_ROWS)
            return error_set(
                error, THRONG_INVALID,
                "%s:%u: over the limit of %d lines of %d MiB; write one object on each", self->path,
                line, SHEET_MAX_ROWS, MOST_LINE_BYTES >> 20);
        if (*start && !read_line(self, start, line, (double)ftell(file) / facts.st_size, error))
            return false;
    }
    if (!is_json)
        return read_table(self, error);
    return self->tally->read > 0 || error_set(error, THRONG_INVALID, "%s is empty", self->path);
}

bool import_file(catalog *self, const char *path, const import_options *options,
                 import_tally *tally, throng_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, THRONG_INVALID, "%s: %s", path, g_strerror(errno));
    importer reading = {.library = self, .path = path, .options = options, .tally = tally};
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

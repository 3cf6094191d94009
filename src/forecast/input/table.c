/* Finds the times, the counts and the names of series in a table. */
#include "base/error.h"
#include "base/suggest.h"
#include "forecast/input/readings.h"

enum { ROWS_TO_SAMPLE = 200, MOST_COLUMNS = 1000 };

static const char *const time_names[] = {"time", "timestamp", "datetime", "date_time", "date", "ts",
                                         "t",    "unix",      "epoch",    "seconds",   NULL};
static const char *const value_names[] = {"players", "player_count", "ccu",   "online",
                                          "users",   "count",        "value", NULL};

static const sheet_row no_header = {0};

typedef struct table_layout {
    const sheet *table;
    const sheet_row *header; /* One with no cells, if the table has none. */
    const sheet_row *rows;
    size_t count;
    int time, value, by;
} table_layout;

static bool looks_numeric(const char *text)
{
    return strpbrk(text, "0123456789") &&
           text[strspn(text, "0123456789.,' +-eE\u00a0\u202f")] == 0 && !timestamp_is_date(text);
}

static bool is_missing(const char *text)
{
    static const char *const words[] = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", NULL};
    return sheet_find_column(&(sheet_row){0, 1, (char *[]){(char *)text}}, words) == 0;
}

static int count_cells(const sheet_row *row, bool (*is)(const char *text))
{
    int count = 0;
    for (uint32_t column = 0; column < row->count; column++)
        count += is(row->cells[column]);
    return count;
}

static int count_data_cells(const sheet_row *row)
{
    return count_cells(row, looks_numeric) + count_cells(row, timestamp_is_date);
}

static int count_known_names(const sheet_row *row)
{
    return (sheet_find_column(row, time_names) != SHEET_NO_COLUMN) +
           (sheet_find_column(row, value_names) != SHEET_NO_COLUMN);
}

/* The header is the last row of words above the first that has both a time and a number. */
static bool find_rows(table_layout *self, throng_error *error)
{
    const sheet_row *top = self->table->rows;
    uint32_t first = 0;
    while (first < self->table->count &&
           (count_cells(&top[first], looks_numeric) == 0 || count_data_cells(&top[first]) < 2))
        first++;
    if (first == self->table->count)
        return error_set(error, THRONG_INVALID,
                         "%s has no row with a time and a count, such as: 2024-01-31 18:00:00,1250",
                         self->table->file);
    while (first > 0 && count_data_cells(&top[first - 1]) > 0)
        first--;
    self->header = first > 0 ? &top[first - 1] : &no_header;
    /* Units may stand between the names and the numbers. */
    if (first > 1 && count_known_names(self->header - 1) > count_known_names(self->header) &&
        self->header[-1].count >= self->header->count)
        self->header--;
    self->rows = &top[first];
    self->count = self->table->count - first;
    return true;
}

static bool column_holds(const table_layout *self, int column, bool (*is)(const char *text))
{
    int balance = 0;
    for (size_t index = 0; index < self->count; index += 1 + self->count / ROWS_TO_SAMPLE) {
        const char *text = sheet_text(&self->rows[index], column);
        balance += is_missing(text) ? 0 : is(text) ? 1 : -1;
    }
    return balance > 0;
}

static int column_count(const table_layout *self)
{
    uint32_t most = self->header->count;
    for (size_t index = 0; index < self->count; index += 1 + self->count / ROWS_TO_SAMPLE)
        most = MAX(most, self->rows[index].count);
    return (int)MIN(most, MOST_COLUMNS);
}

static bool find_given(const table_layout *self, const char *flag, const char *given, int *column,
                       throng_error *error)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(given, -1), " -", '_');
    *column = sheet_find_column(self->header, (const char *[]){name, NULL});
    guint64 number;
    if (*column == SHEET_NO_COLUMN &&
        g_ascii_string_to_unsigned(given, 10, 1, column_count(self), &number, NULL))
        *column = (int)number - 1;
    if (*column != SHEET_NO_COLUMN)
        return true;
    g_autofree const char **names = g_new0(const char *, self->header->count + 1);
    for (uint32_t index = 0; index < self->header->count; index++)
        names[index] = self->header->cells[index];
    return error_set(error, THRONG_INVALID, "%s: %s is '%s', which is no column; %s",
                     self->table->file, flag, given,
                     names[0] ? suggest(given, names).text : "with no header, give its number");
}

static int guess_time(const table_layout *self)
{
    for (int column = 0; column < column_count(self); column++) {
        if (column_holds(self, column, timestamp_is_date))
            return column;
    }
    return MAX(sheet_find_column(self->header, time_names), 0);
}

/* A well-known name; or the only column of numbers; or the only one of those about players. */
static bool guess_value(table_layout *self, throng_error *error)
{
    for (const char *const *name = value_names; *name; name++) {
        self->value = sheet_find_column(self->header, (const char *[]){*name, NULL});
        if (self->value != SHEET_NO_COLUMN && self->value != self->time)
            return true;
    }
    g_autoptr(GString) choices = g_string_new(NULL);
    int numeric = 0;
    int about_players = 0;
    for (int column = 0; column < column_count(self); column++) {
        if (column == self->time || column == self->by ||
            !column_holds(self, column, looks_numeric))
            continue;
        const char *name = sheet_text(self->header, column);
        bool players = strcasestr(name, "player") != NULL;
        if (players || about_players == 0)
            self->value = column;
        numeric++;
        about_players += players;
        g_string_append_printf(choices, "%s%d '%s'", choices->len ? ", " : "", column + 1, name);
    }
    if (numeric == 1 || about_players == 1)
        return true;
    if (numeric == 0)
        return error_set(error, THRONG_INVALID, "%s has no column of counts; name one with --value",
                         self->table->file);
    return error_set(error, THRONG_INVALID, "%s: choose the counts with --value, from columns %s",
                     self->table->file, choices->str);
}

static bool find_columns(table_layout *self, const series_request *request, throng_error *error)
{
    self->by = SHEET_NO_COLUMN;
    self->time = guess_time(self);
    return (!request->time || find_given(self, "--time", request->time, &self->time, error)) &&
           (!request->by || find_given(self, "--by", request->by, &self->by, error)) &&
           (request->value ? find_given(self, "--value", request->value, &self->value, error)
                           : guess_value(self, error));
}

static uint32_t hash_other_cells(const table_layout *self, const sheet_row *row)
{
    uint32_t hash = 0;
    for (int column = 0; column < (int)row->count; column++) {
        if (column != self->time && column != self->value)
            hash = hash * 1000003 + g_str_hash(row->cells[column]);
    }
    return hash;
}

/* Files that were joined end to end repeat their header. */
static bool has_count(const table_layout *self, const sheet_row *row)
{
    const char *text = sheet_text(row, self->value);
    return !is_missing(text) && strcmp(text, sheet_text(self->header, self->value)) != 0;
}

/* Counts are seldom given to three decimals, so 1.234 is not taken on trust. */
static bool choose_decimal_mark(sheet *table, const sheet_row *rows, size_t count, int column,
                                char given, throng_error *error)
{
    char *mark = &table->decimal_marks[column];
    if (given)
        *mark = given;
    /* Where the comma is the decimal mark, it does not also part the cells. */
    if (!*mark && table->separator == ',')
        *mark = '.';
    for (const sheet_row *row = rows; !*mark && row < rows + count; row++) {
        if (sheet_is_doubtful_number(row->cells[column]))
            return error_set(error, THRONG_INVALID,
                             "%s:%u: '%s' could have thousands or decimals; give --decimal point "
                             "or --decimal comma",
                             table->file, row->line, row->cells[column]);
    }
    return true;
}

bool readings_from_table(sheet *table, const series_request *request, reading_groups *groups,
                         throng_error *error)
{
    table_layout self = {table, &no_header};
    if (!find_rows(&self, error) || !sheet_check_width(table, self.header, self.rows, error) ||
        !find_columns(&self, request, error))
        return false;
    g_autofree sheet_row *rows = g_new(sheet_row, self.count);
    size_t count = 0;
    for (size_t index = 0; index < self.count; index++) {
        if (has_count(&self, &self.rows[index]))
            rows[count++] = self.rows[index];
    }
    g_autofree double *times = g_new(double, count);
    if (!timestamp_read_column(table, rows, count, self.time, request->order, times, error) ||
        !choose_decimal_mark(table, rows, count, self.value, request->decimal_mark, error))
        return false;
    for (size_t index = 0; index < count; index++) {
        const sheet_row *row = &rows[index];
        reading added = {times[index], .source = hash_other_cells(&self, row)};
        if (!sheet_to_number(table, row, self.value, 0, 1e12, &added.value, error))
            return false;
        if (!readings_add(groups, request->by ? sheet_text(row, self.by) : "players", added, error))
            return error_prefix(error, "%s:%u", table->file, row->line);
    }
    return true;
}

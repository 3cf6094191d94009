/* Finds the times, the counts and the names of series in a table. */
#include "base/error.h"
#include "base/suggest.h"
#include "forecast/input/readings.h"

enum { ROWS_TO_SAMPLE = 200, MOST_COLUMNS = 1000, ROWS_FOR_RHYTHM = 20000 };

static const char *const time_names[] = {"time", "timestamp", "datetime", "date_time", "date", "ts",
                                         "t",    "unix",      "epoch",    "seconds",   NULL};
static const char *const period_names[] = {"day",  "week",   "month", "quarter",
                                           "year", "period", NULL};
static const char *const value_names[] = {"players", "player_count", "ccu",   "online",
                                          "users",   "count",        "value", NULL};

static const sheet_row no_header = {0};

typedef struct table_layout {
    const sheet *table;
    const sheet_row *header; /* One with no cells, if the table has none. */
    const sheet_row *rows;
    size_t count;
    int time, value, by, sum;
} table_layout;

static bool looks_numeric(const char *text)
{
    return strpbrk(text, "0123456789") &&
           text[strspn(text, "0123456789.,' +-eE\u00a0\u202f")] == 0 && !timestamp_is_date(text);
}

static bool is_missing(const char *text)
{
    static const char *const words[] = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", NULL};
    return sheet_find_column(&(sheet_row){.line = 0, .count = 1, .cells = (char *[]){(char *)text}},
                             words) == 0;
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

/* Such as "Q1 2024" or "Mai 2023": meant as a time, although it cannot be read as one. */
static bool mentions_year(const char *text)
{
    return !looks_numeric(text) &&
           g_regex_match_simple("(?<![0-9])(19|20)[0-9]{2}(?![0-9])", text, G_REGEX_RAW, 0);
}

static uint32_t find_first_data(const sheet *table, int least_data_cells)
{
    uint32_t first = 0;
    for (; first < table->count; first++) {
        const sheet_row *row = &table->rows[first];
        if (row->count >= 2 && count_cells(row, looks_numeric) > 0 &&
            count_data_cells(row) >= least_data_cells)
            break;
    }
    return first;
}

/* The header is the last row of words above the first that has both a time and a number. Where no
   time can be read, a number is enough, so that the complaint can name the time. */
static bool find_rows(table_layout *self, throng_error *error)
{
    const sheet_row *top = self->table->rows;
    uint32_t first = find_first_data(self->table, 2);
    if (first == self->table->count)
        first = find_first_data(self->table, 1);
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
    int named = sheet_find_column(self->header, time_names);
    if (named != SHEET_NO_COLUMN)
        return named;
    /* Numbers in the first column are no evidence of a time, so the other signs come before. */
    for (int column = 0; column < column_count(self); column++) {
        if (column_holds(self, column, mentions_year))
            return column;
    }
    if (sheet_find_column(self->header, value_names) != 0)
        return 0;
    return MAX(sheet_find_column(self->header, period_names), 1);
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
        if (column == self->time || column == self->by || column == self->sum ||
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
    self->sum = SHEET_NO_COLUMN;
    self->time = guess_time(self);
    if (request->sum && !series_sums_nothing(request) &&
        !find_given(self, "--sum", request->sum, &self->sum, error))
        return false;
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

typedef ARRAY(int) column_list;

static uint32_t hash_cells(const sheet_row *row, const column_list *columns)
{
    uint32_t hash = 0;
    for (uint32_t index = 0; index < columns->count; index++)
        hash = hash * 1000003 + g_str_hash(sheet_text(row, columns->items[index]));
    return hash;
}

static bool is_named_like_part(const table_layout *self, int column)
{
    return g_regex_match_simple(
        "^(game[ _-]?)?(server|srv|host|node|machine|instance|pod|shard|realm|world|"
        "zone|region|cluster|fleet|mode|platform|source)([ _-]?(id|name|no))?$",
        sheet_text(self->header, column), G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Whether a column's names take regular turns, as servers do, by a sample of the rows. */
static bool takes_turns(const table_layout *self, const double *times, const GArray *sample,
                        int column)
{
    column_list columns = {.items = (int[]){self->by, column}, .count = 2};
    g_autofree reading *items = g_new(reading, sample->len);
    for (uint32_t index = 0; index < sample->len; index++) {
        size_t row = g_array_index(sample, size_t, index);
        items[index] =
            (reading){.time_s = times[row], .part = hash_cells(&self->rows[row], &columns)};
    }
    part_rhythm rhythm = parts_measure(items, sample->len);
    /* So do weekdays and the numbers of hours, but those only restate the time. */
    bool is_calendar =
        rhythm.is_even && (rhythm.period_s >= 86400 || column_holds(self, column, looks_numeric));
    return rhythm.overlaps && rhythm.is_regular && !is_calendar;
}

/* The latest rows by time, since a file may hold one server's rows after another's. */
static GArray *sample_latest(const table_layout *self, const double *times)
{
    g_autofree double *sorted = g_memdup2(times, self->count * sizeof *times);
    median_of(sorted, self->count);
    double since_s = sorted[self->count - MIN(self->count, ROWS_FOR_RHYTHM)];
    GArray *sample = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t row = 0; row < self->count; row++) {
        if (times[row] >= since_s)
            g_array_append_val(sample, row);
    }
    return sample;
}

/* The columns that say which part of the total a row counts: by --sum, by their names, or else by
   how their cells recur. */
static column_list find_part_columns(const table_layout *self, const series_request *request,
                                     const double *times)
{
    column_list found = {0};
    if (self->sum != SHEET_NO_COLUMN)
        *ARRAY_PUSH(found) = self->sum;
    if (request->sum || self->count == 0)
        return found;
    column_list others = {0};
    for (int column = 0; column < column_count(self); column++) {
        if (column == self->time || column == self->value || column == self->by)
            continue;
        *ARRAY_PUSH(others) = column;
        if (is_named_like_part(self, column))
            *ARRAY_PUSH(found) = column;
    }
    g_autoptr(GArray) sample = others.count && !found.count ? sample_latest(self, times) : NULL;
    for (uint32_t index = 0; sample && index < others.count; index++) {
        if (takes_turns(self, times, sample, others.items[index]))
            *ARRAY_PUSH(found) = others.items[index];
    }
    free(others.items);
    return found;
}

/* Files that were joined end to end repeat their header. */
static bool has_count(const table_layout *self, const sheet_row *row)
{
    const char *text = sheet_text(row, self->value);
    return !is_missing(text) && strcmp(text, sheet_text(self->header, self->value)) != 0;
}

/* Counts seldom have three decimals, so 1.234 needs other evidence that its point is the decimal
   mark. */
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

static bool add_rows(const table_layout *self, const series_request *request, const double *times,
                     reading_groups *groups, throng_error *error)
{
    column_list part_columns = find_part_columns(self, request, times);
    bool good = true;
    for (size_t index = 0; good && index < self->count; index++) {
        const sheet_row *row = &self->rows[index];
        reading added = {.time_s = times[index], .part = hash_cells(row, &part_columns)};
        added.source = request->sum ? added.part : hash_other_cells(self, row);
        const char *name = request->by ? sheet_text(row, self->by) : "players";
        good = sheet_to_number(self->table, row, self->value, 0, 1e12, &added.value, error) &&
               (readings_add(groups, name, added, error) ||
                error_prefix(error, "%s:%u", self->table->file, row->line));
    }
    free(part_columns.items);
    return good;
}

bool readings_from_table(sheet *table, const series_request *request, reading_groups *groups,
                         throng_error *error)
{
    table_layout self = {.table = table, .header = &no_header};
    if (!find_rows(&self, error) || !sheet_check_width(table, self.header, self.rows, error) ||
        !find_columns(&self, request, error))
        return false;
    g_autofree sheet_row *rows = g_new(sheet_row, self.count);
    size_t count = 0;
    for (size_t index = 0; index < self.count; index++) {
        if (has_count(&self, &self.rows[index]))
            rows[count++] = self.rows[index];
    }
    self.rows = rows;
    self.count = count;
    g_autofree double *times = g_new(double, count);
    return timestamp_read_column(table, rows, count, self.time, request->order, times, error) &&
           choose_decimal_mark(table, rows, count, self.value, request->decimal_mark, error) &&
           add_rows(&self, request, times, groups, error);
}

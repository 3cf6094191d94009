#include "base/timestamp.h"

#include "base/error.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

enum { DAY_S = 86400, UNIX_EPOCH_JULIAN = 719163, UNIX_EPOCH_SPREADSHEET = 25569 };

typedef struct written_time {
    int year, month, day;
    bool unordered; /* The day and month stand as if the day came first, but may be swapped. */
    bool has_clock, has_zone;
    double seconds; /* Since midnight UTC. */
} written_time;

static int month_named(const char *word, size_t length)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (int month = 0; month < 12 && length >= 3; month++) {
        if (g_ascii_strncasecmp(word, months[month], length) == 0)
            return month + 1;
    }
    return 0;
}

static bool skip_word(const char **text, const char *word)
{
    *text += strspn(*text, " ");
    bool found = g_ascii_strncasecmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static int take_digits(const char **text, int most)
{
    int value = 0;
    for (; most > 0 && g_ascii_isdigit(**text); most--)
        value = 10 * value + *(*text)++ - '0';
    return value;
}

/* "18:05", "6:05:09.5 PM", "18:05:09+02:00", and nothing after. */
static bool parse_clock(const char *text, written_time *result)
{
    double *seconds = &result->seconds;
    int hour = take_digits(&text, 2);
    if (*text++ != ':' || !g_ascii_isdigit(*text))
        return false;
    int minute = take_digits(&text, 2);
    double second = skip_word(&text, ":") ? take_digits(&text, 2) : 0;
    if (*text == '.' || *text == ',') {
        text++;
        for (int place = 1; g_ascii_isdigit(*text); place++)
            second += take_digits(&text, 1) * pow(10, -place);
    }
    skip_word(&text, "\u202f"); /* The narrow space that recent systems put before PM. */
    if (skip_word(&text, "pm"))
        hour = hour % 12 + 12;
    else if (skip_word(&text, "am"))
        hour %= 12;
    *seconds = 3600 * hour + 60 * minute + second;
    result->has_zone = skip_word(&text, "z") || skip_word(&text, "utc") || skip_word(&text, "gmt");
    int sign = skip_word(&text, "+") ? 1 : skip_word(&text, "-") ? -1 : 0;
    if (sign) {
        result->has_zone = true;
        *seconds -= sign * 3600 * take_digits(&text, 2);
        skip_word(&text, ":");
        *seconds -= sign * 60 * take_digits(&text, 2);
        skip_word(&text, "utc");
    }
    return *text == '\0' && hour <= 24 && minute < 60 && second < 61;
}

/* Three numbers, or two and a month's name. Other words, such as a weekday, are passed over. */
static bool parse_date(const char *text, const char *end, written_time *result)
{
    int numbers[3];
    int count = 0;
    int month = 0;
    bool year_first = false;
    while (text < end) {
        const char *start = text;
        if (g_ascii_isdigit(*text)) {
            if (count == 3)
                return false;
            numbers[count++] = take_digits(&text, 4);
            year_first |= count == 1 && text - start == 4;
            if (g_ascii_isdigit(*text))
                return false;
        } else if (g_ascii_isalpha(*text)) {
            while (g_ascii_isalpha(*text))
                text++;
            month = month ? month : month_named(start, text - start);
        } else {
            text++;
        }
    }
    if (count != (month ? 2 : 3))
        return false;
    int year = numbers[year_first ? 0 : count - 1];
    result->year = year >= 100 ? year : year + (year < 70 ? 2000 : 1900);
    result->month = month ? month : numbers[1];
    result->day = numbers[year_first ? count - 1 : 0];
    result->unordered = !month && !year_first;
    return true;
}

static bool is_plain_number(const char *text)
{
    return text[strspn(text, "0123456789.,")] == '\0';
}

/* "May 2023", "2023-05", "05/2023", or a spreadsheet's "May-23": that month's first day. Nothing
   else may stand beside it, or a heading such as "Players, May 2023" would be a time. */
static bool parse_month(const char *text, written_time *result)
{
    char name[10];
    char year[5];
    char month[3];
    int end = 0;
    if (sscanf(text, "%9[A-Za-z]%*[ \u00a0,./'-]%4[0-9]%n", name, year, &end) == 2 ||
        sscanf(text, "%4[0-9]%*[ ,./-]%9[A-Za-z]%n", year, name, &end) == 2)
        result->month = month_named(name, strlen(name));
    else if ((sscanf(text, "%2[0-9]%*1[/-]%4[0-9]%n", month, year, &end) == 2) ||
             sscanf(text, "%4[0-9]%*1[/-]%2[0-9]%n", year, month, &end) == 2)
        result->month = (int)g_ascii_strtoll(month, NULL, 10);
    else
        return false;
    /* "May 23" and "23-May" are days with no year. */
    bool is_short = g_ascii_isalpha(*text) && strlen(year) == 2 && strpbrk(text, "-'");
    result->year = (int)g_ascii_strtoll(year, NULL, 10) + (is_short ? 2000 : 0);
    result->day = 1;
    return !text[end] && result->month > 0 && result->year >= 1970 && result->year < 2100;
}

static bool parse_time(const char *text, written_time *result)
{
    const char *clock = strchr(text, ':');
    *result = (written_time){.has_clock = clock != NULL};
    if (!clock)
        return parse_date(text, text + strlen(text), result) ||
               (!is_plain_number(text) && parse_month(text, result));
    while (clock > text && g_ascii_isdigit(clock[-1]))
        clock--;
    return parse_date(text, clock, result) && parse_clock(clock, result);
}

static bool to_seconds(written_time time, bool month_first, double *result)
{
    int day = time.unordered && month_first ? time.month : time.day;
    int month = time.unordered && month_first ? time.day : time.month;
    if (day > 31 || month > 12 || !g_date_valid_dmy(day, month, time.year))
        return false;
    GDate date = {0};
    g_date_set_dmy(&date, day, month, time.year);
    *result = ((double)g_date_get_julian(&date) - UNIX_EPOCH_JULIAN) * DAY_S + time.seconds;
    return true;
}

bool timestamp_is_date(const char *text)
{
    written_time time;
    double seconds;
    return parse_time(text, &time) &&
           (to_seconds(time, false, &seconds) || to_seconds(time, true, &seconds));
}

bool timestamp_read_moment(const char *text, double *time_s)
{
    written_time time;
    return parse_time(text, &time) && time.has_zone && !time.unordered &&
           to_seconds(time, false, time_s);
}

static bool find_order(const sheet *table, const sheet_row *rows, size_t count, int column,
                       date_order *order, throng_error *error)
{
    const sheet_row *doubtful = NULL;
    for (const sheet_row *row = rows; row < rows + count && *order == DATES_UNKNOWN; row++) {
        written_time time;
        if (!parse_time(sheet_text(row, column), &time) || !time.unordered)
            continue;
        if (time.day > 12 || time.month > 12)
            *order = time.day > 12 ? DATES_DAY_FIRST : DATES_MONTH_FIRST;
        else if (time.day != time.month && !doubtful)
            doubtful = row;
    }
    return *order != DATES_UNKNOWN || !doubtful ||
           error_set(error, THRONG_INVALID,
                     "%s:%u: '%.40s' could have the day or the month first; give --dates day-first "
                     "or --dates month-first",
                     table->file, doubtful->line, sheet_text(doubtful, column));
}

static bool read_numbers(const sheet *table, const sheet_row *rows, size_t count, int column,
                         double *times, throng_error *error)
{
    double least = INFINITY;
    double most = 0;
    bool all_dates = true;
    for (size_t index = 0; index < count; index++) {
        if (!sheet_to_number(table, &rows[index], column, 0, 1e19, &times[index], error))
            return false;
        least = fmin(least, times[index]);
        most = fmax(most, times[index]);
        int figures = (int)fmin(times[index], 1e9);
        all_dates &= figures > 19700000 && figures < 21000000 &&
                     g_date_valid_dmy(figures % 100, figures / 100 % 100, figures / 10000);
    }
    bool spreadsheet = least > 36526 && most < 54789; /* The years 2000 to 2049. */
    double unit = most > 1e17 ? 1e9 : most > 1e14 ? 1e6 : most > 1e11 ? 1e3 : 1;
    for (size_t index = 0; index < count; index++) {
        double *time = &times[index];
        if (all_dates)
            to_seconds((written_time){.year = (int)*time / 10000,
                                      .month = (int)*time / 100 % 100,
                                      .day = (int)*time % 100},
                       false, time);
        else
            *time = spreadsheet ? round((*time - UNIX_EPOCH_SPREADSHEET) * DAY_S) : *time / unit;
    }
    return true;
}

bool timestamp_read_column(const sheet *table, const sheet_row *rows, size_t count, int column,
                           date_order order, double *times, throng_error *error)
{
    const char *first = count ? sheet_text(rows, column) : "";
    if (!timestamp_is_date(first) && first[strspn(first, "0123456789.,eE+")] == '\0')
        return read_numbers(table, rows, count, column, times, error);
    if (!find_order(table, rows, count, column, &order, error))
        return false;
    for (size_t index = 0; index < count; index++) {
        const char *text = sheet_text(&rows[index], column);
        written_time time;
        bool parsed = parse_time(text, &time);
        written_time clock;
        if (!time.has_clock && parse_clock(sheet_text(&rows[index], column + 1), &clock))
            time.seconds = clock.seconds;
        if (!parsed || !to_seconds(time, order == DATES_MONTH_FIRST, &times[index]))
            return error_set(error, THRONG_INVALID,
                             "%s:%u: '%.40s' is not a time%s; write it as 2024-01-31 18:00:00",
                             table->file, rows[index].line, text,
                             !time.unordered              ? ""
                             : order == DATES_MONTH_FIRST ? " with the month first"
                                                          : " with the day first");
    }
    return true;
}

time_text timestamp_format(double time_s)
{
    time_text result = {""};
    struct tm parts;
    if (gmtime_r(&(time_t){llround(time_s)}, &parts))
        strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return result;
}

double timestamp_of_step(double time_s, double step_s)
{
    enum { MOST_DRIFT_S = 4 * DAY_S };
    struct tm parts;
    if (fmod(step_s, MONTH_S) != 0 || !gmtime_r(&(time_t){llround(time_s) + MOST_DRIFT_S}, &parts))
        return time_s;
    struct tm first = {.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = 1};
    double first_s = (double)timegm(&first);
    return fabs(first_s - time_s) <= MOST_DRIFT_S ? first_s : time_s;
}

time_text duration_format(double seconds)
{
    time_text result;
    if (seconds > 0 && fmod(seconds, MONTH_S) == 0) {
        snprintf(result.text, sizeof result.text, "%g month%s", seconds / MONTH_S,
                 seconds > MONTH_S ? "s" : "");
        return result;
    }
    static const double units[] = {DAY_S, 3600, 60, 1};
    int unit = 0;
    while (unit < 3 && (seconds == 0 || fmod(seconds, units[unit]) != 0) &&
           seconds < 5 * units[unit])
        unit++;
    snprintf(result.text, sizeof result.text, "%g%c", round(seconds / units[unit] * 100) / 100,
             "dhms"[unit]);
    return result;
}

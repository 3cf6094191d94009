#include "base/error.h"
#include "base/suggest.h"
#include "forecast/input/readings.h"

#include <math.h>

enum { INTERVALS_FOR_STEP = 200, FINE_RUN = 5, LEAST_COARSE_ROWS = 20 };

bool readings_add(reading_groups *groups, const char *name, reading added, throng_error *error)
{
    reading_group *group = g_hash_table_lookup(groups->by_name, name);
    if (!group) {
        if (groups->in_order->len == SERIES_MAX_COUNT)
            return error_set(error, THRONG_INVALID,
                             "there are over %d series; give --by a column with fewer names",
                             SERIES_MAX_COUNT);
        group = g_new0(reading_group, 1);
        group->name = g_strdup(name);
        g_hash_table_insert(groups->by_name, group->name, group);
        g_ptr_array_add(groups->in_order, group);
    }
    *ARRAY_PUSH(group->readings) = added;
    return true;
}

static void free_group(void *group)
{
    free(((reading_group *)group)->readings.items);
    g_free(group);
}

static int earliest_first(const void *first, const void *second)
{
    const reading *left = first;
    const reading *right = second;
    if (left->time_s != right->time_s)
        return compare_numbers(left->time_s, right->time_s);
    if (left->part != right->part)
        return compare_numbers(left->part, right->part);
    if (left->source != right->source)
        return compare_numbers(left->source, right->source);
    return compare_numbers(right->value, left->value);
}

/* Leaves one reading for each time. Those of different parts are added up. So are others, where
   sharing a time is the rule; where it is the exception, as when clocks go back, they are not. */
static void merge_simultaneous(reading_group *group, const series_request *request, series *result)
{
    reading *items = group->readings.items;
    uint32_t count = group->readings.count;
    qsort(items, count, sizeof *items, earliest_first);
    uint32_t parts = 0;
    for (uint32_t index = 1; index < count; index++)
        parts += items[index].time_s == items[index - 1].time_s &&
                 items[index].source != items[index - 1].source;
    bool adds = request->sum ? !series_sums_nothing(request) : parts > count / 4;
    reading *kept = items;
    for (const reading *next = items + 1; next < items + count; next++) {
        if (next->time_s != kept->time_s) {
            kept++;
            *kept = *next;
        } else if (next->part != kept->part || (adds && next->source != kept->source)) {
            kept->value = fmin(kept->value + next->value, 1e12);
            kept->source = next->source;
            kept->part = next->part;
            result->added_rows++;
        } else {
            kept->value = fmax(kept->value, next->value);
            result->outranked_rows++;
        }
    }
    group->readings.count = kept - items + 1;
}

/* Months, quarters and years differ in length, so a step of the usual one would drift against them.
   Returns 0 for other intervals, such as a steady four weeks. */
static double choose_calendar_step(const double *intervals, size_t count, double median_s)
{
    static const double slack_s = 3 * 86400;
    double step_s = MONTH_S * round(median_s / MONTH_S);
    bool varies = count < 4;
    for (size_t index = 0; index < count; index++)
        varies |=
            fabs(intervals[index] - step_s) <= slack_s && fabs(intervals[index] - median_s) > 80000;
    return varies && fabs(median_s - step_s) <= slack_s ? step_s : 0;
}

/* The median of the latest intervals, or a round one that is near it. */
static double choose_step(const reading *items, size_t count)
{
    static const double round_steps[] = {1,    2,     5,     10,    15,    20,    30,    60,
                                         120,  180,   300,   600,   900,   1200,  1800,  3600,
                                         7200, 10800, 14400, 21600, 28800, 43200, 86400, 604800};
    double intervals[INTERVALS_FOR_STEP];
    size_t taken = MIN(count - 1, INTERVALS_FOR_STEP);
    for (size_t back = 1; back <= taken; back++)
        intervals[back - 1] = items[count - back].time_s - items[count - back - 1].time_s;
    double median = taken ? median_of(intervals, taken) : 60;
    for (size_t index = 0; index < COUNT_OF(round_steps); index++) {
        if (fabs(median / round_steps[index] - 1) < 0.08)
            return round_steps[index];
    }
    double calendar_s = choose_calendar_step(intervals, taken, median);
    return calendar_s > 0 ? calendar_s : fmax(1, round(median));
}

/* Archives keep their old samples at a longer interval. Counts those, which would be mostly gaps at
   this step. */
static size_t count_coarse(const reading *items, size_t count, double step_s)
{
    size_t run = 0;
    for (size_t index = 1; index < count; index++) {
        run = items[index].time_s - items[index - 1].time_s < 1.5 * step_s ? run + 1 : 0;
        if (run == FINE_RUN)
            return index - run >= LEAST_COARSE_ROWS ? index - run : 0;
    }
    return 0;
}

/* Steps fall on round times, unless the samples keep to another offset. Samples midway between two
   steps would otherwise go to either, by their jitter. */
static double choose_phase(const reading *items, size_t count, double step_s)
{
    double x = 0;
    double y = 0;
    for (size_t index = 0; index < count; index++) {
        double angle = 2 * M_PI * remainder(items[index].time_s, step_s) / step_s;
        x += cos(angle);
        y += sin(angle);
    }
    double turn = atan2(y, x) / (2 * M_PI);
    return hypot(x, y) > 0.5 * (double)count && fabs(turn) > 0.1 ? round(turn * step_s) : 0;
}

static void count_gaps(series *counts)
{
    size_t run = 0;
    for (size_t step = 0; step < counts->steps; step++) {
        run = isnan(counts->values[step]) ? run + 1 : 0;
        counts->samples += run == 0;
        counts->gaps += run == 1;
        counts->longest_gap = MAX(counts->longest_gap, run);
    }
}

static bool set_on_steps(reading_group *group, const series_request *request, size_t most_steps,
                         series *result, throng_error *error)
{
    *result = (series){.name = g_utf8_make_valid(group->name, -1)};
    if (!parts_add_up(group, result, error))
        return false;
    merge_simultaneous(group, request, result);
    const reading *items = group->readings.items;
    size_t count = group->readings.count;
    double step_s = request->step_s > 0 ? request->step_s : choose_step(items, count);
    result->step_s = step_s;
    result->coarse_rows = count_coarse(items, count, step_s);
    items += result->coarse_rows;
    count -= result->coarse_rows;

    double phase = choose_phase(items, count, step_s);
    result->start_s = phase + step_s * floor((items[0].time_s - phase) / step_s + 0.5);
    double steps = floor((items[count - 1].time_s - result->start_s) / step_s + 0.5) + 1;
    if (steps > (double)most_steps || steps > (double)count * MOST_STEPS_A_SAMPLE + 1000)
        return error_set(
            error, THRONG_INVALID,
            "%s to %s is %.0f steps of %s, %s; look for a stray time, give a longer "
            "--step, or part the series with --by",
            timestamp_format(items[0].time_s).text, timestamp_format(items[count - 1].time_s).text,
            steps, duration_format(step_s).text,
            steps > (double)most_steps ? "over the limit" : "nearly all of them empty");
    result->steps = (size_t)fmax(steps, 1);
    result->values = g_new(double, result->steps);
    for (size_t step = 0; step < result->steps; step++)
        result->values[step] = NAN;
    /* Of several in one step the highest counts, since servers must hold it. */
    for (size_t index = 0; index < count; index++) {
        double step = fmax(0, floor((items[index].time_s - result->start_s) / step_s + 0.5));
        result->values[(size_t)step] = fmax(result->values[(size_t)step], items[index].value);
    }
    count_gaps(result);
    result->outranked_rows += count - result->samples;
    return true;
}

static bool read_groups(const char *path, const series_request *request, reading_groups *groups,
                        throng_error *error)
{
    g_autofree char *text = sheet_read_text(path, error);
    if (!text)
        return false;
    if (text[strspn(text, " \t\r\n")] == '{' || g_str_has_suffix(path, ".json"))
        return readings_from_prometheus(path, text, request, groups, error);
    sheet *table = sheet_parse(path, text, NULL, error);
    bool good = table && readings_from_table(table, request, groups, error);
    sheet_free(table);
    return good;
}

static bool make_series(const reading_groups *groups, const series_request *request,
                        series_list *result, throng_error *error)
{
    if (groups->in_order->len == 0)
        return error_set(error, THRONG_INVALID, "it holds no counts");
    size_t steps_left = SERIES_MAX_TOTAL_STEPS;
    const char *names[SERIES_MAX_COUNT + 1] = {0};
    for (uint32_t index = 0; index < groups->in_order->len; index++) {
        reading_group *group = groups->in_order->pdata[index];
        names[index] = group->name;
        if (request->only && g_ascii_strcasecmp(request->only, group->name) != 0)
            continue;
        series *added = ARRAY_PUSH(*result);
        if (!set_on_steps(group, request, MIN(steps_left, SERIES_MAX_STEPS), added, error))
            return request->by ? error_prefix(error, "%s", group->name) : false;
        steps_left -= added->steps;
    }
    return result->count > 0 || error_set(error, THRONG_INVALID, "there is no series '%s'; %s",
                                          request->only, suggest(request->only, names).text);
}

bool series_read_file(const char *path, const series_request *request, series_list *result,
                      throng_error *error)
{
    *result = (series_list){0};
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_group);
    reading_groups groups = {.in_order = in_order, .by_name = by_name};
    return read_groups(path, request, &groups, error) &&
           (make_series(&groups, request, result, error) || error_prefix(error, "%s", path));
}

void series_list_release(series_list *list)
{
    for (uint32_t index = 0; index < list->count; index++) {
        g_free(list->items[index].name);
        g_free(list->items[index].values);
    }
    free(list->items);
}

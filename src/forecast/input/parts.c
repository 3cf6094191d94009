/* Adds up a total whose parts, such as servers, each report at their own second of the minute. */
#include "base/error.h"
#include "forecast/input/readings.h"

#include "base/order.h"

#include <math.h>

/* A part that is silent for longer than this many of its own intervals has stopped. */
static const double missed_intervals = 2.5;

static int by_part_and_time(const void *first, const void *second)
{
    const reading *left = first;
    const reading *right = second;
    if (left->part != right->part)
        return compare_numbers(left->part, right->part);
    if (left->time_s != right->time_s)
        return compare_numbers(left->time_s, right->time_s);
    return compare_numbers(left->value, right->value);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, order_doubles);
    return count ? values[(count - 1) / 2] : 0;
}

static bool are_mostly_near(const double *values, size_t count, double usual, double tolerance)
{
    size_t near = 0;
    for (size_t index = 0; index < count; index++)
        near += fabs(values[index] - usual) <= tolerance * usual;
    return (double)near >= 0.8 * (double)count;
}

/* Between successive readings of one part. Returns how many it wrote. */
static size_t list_intervals(const reading *items, size_t count, double *intervals)
{
    size_t written = 0;
    for (size_t index = 1; index < count; index++) {
        const reading *before = &items[index - 1];
        if (items[index].part == before->part && items[index].time_s > before->time_s)
            intervals[written++] = items[index].time_s - before->time_s;
    }
    return written;
}

/* Between successive times, whichever parts they belong to. Returns how many it wrote. */
static size_t list_gaps(const reading *items, size_t count, double *gaps)
{
    for (size_t index = 0; index < count; index++)
        gaps[index] = items[index].time_s;
    qsort(gaps, count, sizeof *gaps, order_doubles);
    size_t written = 0;
    for (size_t index = 1; index < count; index++) {
        double gap = gaps[index] - gaps[index - 1];
        if (gap > 0)
            gaps[written++] = gap;
    }
    return written;
}

/* Whether two readings come in each period, for several periods on end. */
static bool has_double_spell(const double *gaps, size_t count, double period_s)
{
    enum { SPELL_READINGS = 6 };
    size_t run = 0;
    for (size_t index = 1; index < count && run < SPELL_READINGS; index++)
        run = gaps[index - 1] + gaps[index] < 1.25 * period_s ? run + 1 : 0;
    return run == SPELL_READINGS;
}

part_rhythm parts_measure(reading *items, size_t count)
{
    qsort(items, count, sizeof *items, by_part_and_time);
    part_rhythm rhythm = {.parts = count > 0};
    for (size_t index = 1; index < count; index++)
        rhythm.parts += items[index].part != items[index - 1].part;
    g_autofree double *spans = g_new(double, count + 1);
    size_t intervals = list_intervals(items, count, spans);
    rhythm.period_s = median_of(spans, intervals);
    rhythm.is_regular =
        2 * intervals >= count && are_mostly_near(spans, intervals, rhythm.period_s, 0.25);

    /* A gap well under the period lies between two parts, or else between two that are late. */
    size_t gaps = list_gaps(items, count, spans);
    size_t short_gaps = 0;
    for (size_t index = 0; index < gaps; index++)
        short_gaps += spans[index] < 0.6 * rhythm.period_s;
    rhythm.overlaps = rhythm.parts > 1 && short_gaps > gaps / 8;
    rhythm.overlaps_at_times = rhythm.parts > 1 && has_double_spell(spans, gaps, rhythm.period_s);
    rhythm.is_even = are_mostly_near(spans, gaps, median_of(spans, gaps), 0.1);
    return rhythm;
}

/* Rounds of reports, a period long. The first begins a little before the first reading. */
typedef struct rounds {
    double first_s, last_s, period_s, lead_s;
    size_t count;
    double *totals;
    bool *has_reading;
} rounds;

static size_t round_at(const rounds *all, double time_s)
{
    return (size_t)((time_s - all->first_s + all->lead_s) / all->period_s);
}

/* A part's count stands until its next one, so that jitter and a missed report make no dip. */
static void add_part(rounds *all, const reading *items, size_t count, double *scratch)
{
    double interval_s =
        fmax(median_of(scratch, list_intervals(items, count, scratch)), all->period_s);
    /* One that merely had not reported yet when the file began was there all the same. */
    if (items->time_s - all->first_s <= 1.25 * interval_s) {
        for (size_t round = 0; round < round_at(all, items->time_s); round++)
            all->totals[round] += items->value;
    }
    double highest = 0;
    for (size_t index = 0; index < count; index++) {
        const reading *now = &items[index];
        const reading *next = index + 1 < count ? now + 1 : NULL;
        size_t first = round_at(all, now->time_s);
        size_t end = next ? round_at(all, next->time_s) : all->count;
        highest = fmax(highest, now->value);
        if (end == first)
            continue;
        double silence_s = (next ? next->time_s : all->last_s) - now->time_s;
        if (silence_s > (next ? missed_intervals : 1.25) * interval_s)
            end = first + 1;
        all->has_reading[first] = true;
        all->totals[first] += highest;
        for (size_t round = first + 1; round < end; round++)
            all->totals[round] += now->value;
        highest = 0;
    }
}

bool parts_add_up(reading_group *group, series *result, throng_error *error)
{
    reading *items = group->readings.items;
    size_t count = group->readings.count;
    size_t alike = 1;
    while (alike < count && items[alike].part == items[0].part)
        alike++;
    part_rhythm rhythm = alike < count ? parts_measure(items, count) : (part_rhythm){0};
    if (!rhythm.overlaps && !rhythm.overlaps_at_times)
        return true;
    rounds all = {.first_s = INFINITY,
                  .last_s = -INFINITY,
                  .period_s = rhythm.period_s,
                  .lead_s = rhythm.period_s / (2.0 * rhythm.parts)};
    for (size_t index = 0; index < count; index++) {
        all.first_s = fmin(all.first_s, items[index].time_s);
        all.last_s = fmax(all.last_s, items[index].time_s);
    }
    if ((all.last_s - all.first_s) / all.period_s > (double)count * MOST_STEPS_A_SAMPLE + 1000)
        return error_set(
            error, THRONG_INVALID,
            "its parts report every %s, but hardly ever from %s to %s; look for a stray time",
            duration_format(all.period_s).text, timestamp_format(all.first_s).text,
            timestamp_format(all.last_s).text);
    all.count = round_at(&all, all.last_s) + 1;
    g_autofree double *totals = g_new0(double, all.count);
    g_autofree bool *has_reading = g_new0(bool, all.count);
    g_autofree double *scratch = g_new(double, count);
    all.totals = totals;
    all.has_reading = has_reading;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end].part == items[first].part)
            end++;
        add_part(&all, items + first, end - first, scratch);
    }
    size_t kept = 0;
    for (size_t round = 0; round < all.count; round++) {
        if (has_reading[round])
            items[kept++] = (reading){.time_s = all.first_s + (double)round * all.period_s,
                                      .value = fmin(totals[round], 1e12)};
    }
    group->readings.count = kept;
    result->added_rows = count - kept;
    result->staggered_parts = rhythm.parts;
    return true;
}

#include "forecast/history.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_BRIDGED_GAP = 4, FIRST_CAPACITY = 32, YOUNG_CYCLES = 6 };

/* How many cycles each rhythm averages. */
static const uint8_t remembered_cycles[RHYTHM_COUNT] = {20, 4, 5, 48};
/* A change further than this many mean surprises from the usual one counts as only that far, so
   that an outage does not echo for weeks. */
static const double outlier_surprises = 5;
static const double least_level = 1e-6;

history history_new(int64_t steps, int64_t day_steps, bool summarised)
{
    history past = {.limit = FIRST_CAPACITY, .summarised = summarised, .newest = -1};
    while (past.limit < steps)
        past.limit *= 2;
    past.periods[RHYTHM_DAY] = day_steps;
    past.periods[RHYTHM_LAST_DAYS] = day_steps;
    past.periods[RHYTHM_WEEK] = 7 * day_steps;
    past.periods[RHYTHM_HOUR] = day_steps % 24 == 0 ? day_steps / 24 : 1;
    return past;
}

void history_free(history *past)
{
    free(past->ring);
}

static moment *make_room(history *past, int64_t step)
{
    while (step - past->first >= past->capacity && past->capacity < past->limit) {
        int64_t larger = past->capacity ? 2 * past->capacity : FIRST_CAPACITY;
        past->ring = memory_resize(past->ring, past->capacity, larger, sizeof *past->ring);
        past->capacity = larger;
    }
    return &past->ring[(step - past->first) & (past->capacity - 1)];
}

/* The mean change at this step of the last few cycles, less the highest and the lowest. NAN with
   fewer than three. */
static double trimmed_change(const history *past, int64_t period, int cycles)
{
    double sum = 0;
    double lowest = INFINITY;
    double highest = -INFINITY;
    int count = 0;
    for (int64_t step = past->newest; cycles-- > 0; step -= period) {
        double change = history_value(past, step) - history_value(past, step - 1);
        if (isnan(change))
            continue;
        change /= history_at(past, step)->level;
        sum += change;
        lowest = fmin(lowest, change);
        highest = fmax(highest, change);
        count++;
    }
    return count >= 3 ? (sum - lowest - highest) / (count - 2) : NAN;
}

static void follow_rhythm(const history *past, rhythm cycle, const moment *before, double change,
                          moment *now)
{
    const moment *last_time = history_at(past, past->newest - past->periods[cycle]);
    double usual = history_usual(past, cycle, past->newest, -1, 0);
    uint8_t cycles = isnan(usual) ? 0 : last_time->cycles[cycle];
    if (cycles == 0) {
        usual = history_usual(past, RHYTHM_DAY, past->newest, -1, 0);
        usual = isnan(usual) ? 0 : usual;
    }
    if (!isnan(change)) {
        cycles += cycles < remembered_cycles[cycle];
        double reach = outlier_surprises * now->surprise;
        usual += fmax(-reach, fmin(reach, change - usual)) / cycles;
        /* In the first cycles an outage cannot be told from the usual change, so a trimmed mean is
           used. */
        bool young = past->newest - past->first < YOUNG_CYCLES * past->periods[cycle];
        double trimmed = young ? trimmed_change(past, past->periods[cycle], YOUNG_CYCLES) : NAN;
        usual = isnan(trimmed) ? usual : trimmed;
    }
    now->cycles[cycle] = cycles;
    now->usual[cycle] = before->usual[cycle] + usual;
}

static void summarise(const history *past, moment *now)
{
    const moment *before = history_at(past, past->newest - 1);
    if (!before) {
        now->level = fmax(now->value, least_level);
        now->recent = now->value;
        return;
    }
    double age = past->newest - past->first;
    double day = fmax(past->periods[RHYTHM_DAY], 16);
    double value = isnan(now->value) ? before->level : now->value;
    /* The level is at least a quarter of the value. Changes are divided by it, and would be huge
       when a crowd comes to an empty place. */
    now->level = fmax(before->level + (value - before->level) / fmin(age + 1, day),
                      fmax(value / 4, least_level));
    now->recent = before->recent + (value - before->recent) / 12;
    now->surprise = before->surprise;
    now->unrest = before->unrest;

    double change = (now->value - before->value) / now->level;
    if (!isnan(change)) {
        double usual = history_usual(past, RHYTHM_DAY, past->newest, -1, 0);
        double surprise = fabs(isnan(usual) ? change : change - usual);
        now->surprise += (surprise - now->surprise) / fmin(age, 4 * day);
        now->unrest += (surprise - now->unrest) / fmin(age, 8);
    }
    for (rhythm cycle = 0; cycle < RHYTHM_COUNT; cycle++)
        follow_rhythm(past, cycle, before, change, now);
}

static void put_moment(history *past, int64_t step, double value, bool observed)
{
    moment *now = make_room(past, step);
    past->newest = step;
    *now = (moment){.value = value, .observed = observed};
    if (past->summarised)
        summarise(past, now);
}

void history_put(history *past, int64_t step, double value)
{
    if (past->capacity == 0 || step - past->newest >= past->limit) {
        past->first = step;
    } else if (step > past->newest + 1) {
        int64_t start = past->newest;
        double from = history_value(past, start);
        double slope =
            step - start - 1 <= LONGEST_BRIDGED_GAP ? (value - from) / (step - start) : NAN;
        for (int64_t missed = start + 1; missed < step; missed++)
            put_moment(past, missed, from + slope * (missed - start), false);
    }
    put_moment(past, step, value, true);
}

void history_archive(history *past, archive *file)
{
    ARCHIVE(file, past->first);
    ARCHIVE(file, past->newest);
    const int64_t farthest = INT64_C(1) << 60;
    if (past->first < -farthest || past->newest > farthest || past->newest < past->first - 1) {
        cursor_fail(&file->in);
        return;
    }
    for (int64_t step = history_oldest(past); step <= past->newest && !file->in.failed; step++)
        archive_bytes(file, make_room(past, step), sizeof(moment));
}

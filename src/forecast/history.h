/* The latest steps of a series. Each also holds running summaries of the steps up to it, and of
   none after, so whatever is computed from a past step is what could have been known then. */
#pragma once

#include "forecast/archive.h"

/* The usual change at each step of a cycle, averaged over the cycles so far. */
typedef enum rhythm {
    RHYTHM_DAY,
    RHYTHM_LAST_DAYS,
    RHYTHM_WEEK,
    RHYTHM_HOUR,
    RHYTHM_COUNT,
} rhythm;

typedef struct moment {
    double value;               /* Drawn straight across a short gap, and NAN in a long one. */
    double usual[RHYTHM_COUNT]; /* Running sums of usual changes, as fractions of the level. */
    float level;                /* The mean over about a day. Positive. */
    float recent;               /* The mean over a few dozen steps. */
    float surprise, unrest;     /* Mean departure from the usual change: for long, and of late. */
    uint8_t cycles[RHYTHM_COUNT];
    uint32_t observed;
} moment;

typedef struct history {
    int64_t periods[RHYTHM_COUNT]; /* In steps. */
    int64_t limit;                 /* A power of two. */
    bool summarised;
    int64_t first, newest; /* Steps since time 0. `first` may have been forgotten. */
    moment *ring;
    int64_t capacity; /* 0 while empty. */
} history;

/* Keeps at least `steps`. Without `summarised`, moments hold only `value` and `observed`. */
history history_new(int64_t steps, int64_t day_steps, bool summarised);
void history_free(history *past);
/* `step` is the newest, which it replaces, or later. */
void history_put(history *past, int64_t step, double value);
void history_archive(history *past, archive *file);

static inline int64_t history_oldest(const history *past)
{
    int64_t kept = past->newest - past->limit + 1;
    return kept > past->first ? kept : past->first;
}

/* NULL for a step that is not held. */
static inline const moment *history_at(const history *past, int64_t step)
{
    if (step > past->newest || step < history_oldest(past))
        return NULL;
    return &past->ring[(step - past->first) & (past->capacity - 1)];
}

static inline bool history_observed(const history *past, int64_t step)
{
    const moment *then = history_at(past, step);
    return then && then->observed;
}

/* NAN where it is not known. */
static inline double history_value(const history *past, int64_t step)
{
    const moment *then = history_at(past, step);
    return then ? then->value : __builtin_nan("");
}

/* The fewest whole periods, one at least, that reach from `ahead` steps on back to the present. */
static inline int64_t history_lag(int64_t period, int64_t ahead)
{
    return ahead <= period ? period : (ahead + period - 1) / period * period;
}

/* The usual change from step `now + from` to `now + to`, as a fraction of the level, by the cycles
   before `now`. NAN if there are none. */
static inline double history_usual(const history *past, rhythm cycle, int64_t now, int64_t from,
                                   int64_t to)
{
    int64_t then = now - history_lag(past->periods[cycle], to);
    const moment *start = history_at(past, then + from);
    const moment *end = history_at(past, then + to);
    return start && end ? end->usual[cycle] - start->usual[cycle] : __builtin_nan("");
}

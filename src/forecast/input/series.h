/* Counts over time, from a table or from Prometheus' JSON, set on evenly spaced steps. */
#pragma once

#include "base/memory.h"
#include "base/timestamp.h"

enum { SERIES_MAX_STEPS = 2000000, SERIES_MAX_TOTAL_STEPS = 20000000, SERIES_MAX_COUNT = 1000 };

typedef struct series {
    char *name;
    double start_s, step_s;
    size_t steps;
    double *values; /* NAN in a gap. The first and last are observed. */

    size_t samples; /* Observed steps. */
    size_t gaps, longest_gap;
    size_t coarse_rows;       /* Left out, from before the sampling became this fine. */
    size_t added_rows;        /* Added to another row, as parts of one total. */
    size_t outranked_rows;    /* Shared a step with a row that counted as many or more. */
    uint32_t staggered_parts; /* How many were added up although their times differed, or 0. */
} series;

typedef ARRAY(series) series_list;

/* All may be zero. A column is given by its name or its number. */
typedef struct series_request {
    const char *time, *value;
    const char *by;   /* Makes a series of each value in this column, or of this label. */
    const char *only; /* The one of those to keep. */
    double step_s;
    date_order order;
    char decimal_mark;
    const char *sum; /* The column that names the parts to add up, or "none" for no adding. */
} series_request;

/* Gives at least one series. Release the list even after a failure. */
bool series_read_file(const char *path, const series_request *request, series_list *result,
                      throng_error *error);
void series_list_release(series_list *list);

static inline double series_time(const series *counts, size_t step)
{
    return timestamp_of_step(counts->start_s + (double)step * counts->step_s, counts->step_s);
}

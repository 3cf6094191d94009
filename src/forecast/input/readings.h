/* What a file says, before it is set on steps. */
#pragma once

#include "forecast/input/series.h"

#include <glib.h>

enum { MOST_STEPS_A_SAMPLE = 20 };

typedef struct reading {
    double time_s, value;
    uint32_t source; /* Tells the parts of a sum from a row that is merely repeated. */
    uint32_t part;   /* The same for all readings of one server, mode or the like. */
} reading;

typedef struct reading_group {
    char *name;
    ARRAY(reading) readings;
} reading_group;

typedef struct reading_groups {
    GPtrArray *in_order;
    GHashTable *by_name; /* Owns the groups. */
} reading_groups;

static inline int compare_numbers(double left, double right)
{
    return (left > right) - (left < right);
}

static inline bool series_sums_nothing(const series_request *request)
{
    return request->sum && g_ascii_strcasecmp(request->sum, "none") == 0;
}

/* Fails if `name` is one too many. */
bool readings_add(reading_groups *groups, const char *name, reading added, throng_error *error);

/* parts.c */

/* How the parts of a list of readings are sampled. */
typedef struct part_rhythm {
    uint32_t parts;
    double period_s; /* The median time between two readings of one part; 0 if there are none. */
    bool is_regular; /* Most such times are near that. */
    bool overlaps;   /* A period usually holds readings of several parts. */
    bool overlaps_at_times; /* Some do, as when a second server runs only at the peak. */
    bool is_even;           /* The parts take turns at one steady interval. */
} part_rhythm;

/* Sorts the readings by part, and then by time. */
part_rhythm parts_measure(reading *items, size_t count);
/* Where parts overlap but are sampled at different times, replaces the readings with a total for
   each period, and notes that in `result`. Otherwise it only reorders them. */
bool parts_add_up(reading_group *group, series *result, throng_error *error);
/* Sorts them. 0 if there are none. */
double median_of(double *values, size_t count);

/* table.c and prometheus.c */

bool readings_from_table(sheet *table, const series_request *request, reading_groups *groups,
                         throng_error *error);
bool readings_from_prometheus(const char *path, const char *text, const series_request *request,
                              reading_groups *groups, throng_error *error);

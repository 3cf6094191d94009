/* What a file says, before it is set on steps. */
#pragma once

#include "forecast/input/series.h"

#include <glib.h>

typedef struct reading {
    double time_s, value;
    uint32_t source; /* Tells the parts of a sum from a row that is merely repeated. */
} reading;

typedef struct reading_group {
    char *name;
    ARRAY(reading) readings;
} reading_group;

typedef struct reading_groups {
    GPtrArray *in_order;
    GHashTable *by_name; /* Owns the groups. */
} reading_groups;

/* Fails if `name` is one too many. */
bool readings_add(reading_groups *groups, const char *name, reading added, throng_error *error);

bool readings_from_table(sheet *table, const series_request *request, reading_groups *groups,
                         throng_error *error);
bool readings_from_prometheus(const char *path, const char *text, const series_request *request,
                              reading_groups *groups, throng_error *error);

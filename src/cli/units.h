/* Flags whose values have units. Their placeholder in --help says how they are written. */
#pragma once

#include <stdbool.h>

typedef struct flag_unit {
    const char *placeholder;
    double (*read)(const char *text); /* Not-a-number if it is not so written. */
    const char *advice;
} flag_unit;

/* SECONDS, TIME, SHARE or PERCENT; NULL for any other placeholder, or none. */
const flag_unit *units_find(const char *placeholder);

/* The seconds in "90s", "1h30m" or "2 days". A bare number other than 0 is not-a-number. */
double units_read_time(const char *text);

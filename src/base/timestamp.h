/* A column of times, as people and programs write them. Those with no zone are taken as UTC. */
#pragma once

#include "base/sheet.h"

typedef enum date_order { DATES_UNKNOWN, DATES_DAY_FIRST, DATES_MONTH_FIRST } date_order;

enum { MONTH_S = 2629746 }; /* The mean one. */

/* True for a date in words or figures, but not for a bare number. */
bool timestamp_is_date(const char *text);

/* One time that can mean only one moment: it has a zone, and its year is first or its month named.
 */
bool timestamp_read_moment(const char *text, double *time_s);

/* Writes Unix seconds for each of `count` rows. A time of day in the next column is added to a
   date that lacks one. Numbers are seconds, or by their size milli-, micro- or nanoseconds, dates
   such as 20240131, or a spreadsheet's days. */
bool timestamp_read_column(const sheet *table, const sheet_row *rows, size_t count, int column,
                           date_order order, double *times, throng_error *error);

/* The time to show for a step. Steps of mean months fall a day or two from the calendar's first of
   the month, and are shown as that. */
double timestamp_of_step(double time_s, double step_s);

typedef struct time_text {
    char text[40];
} time_text;

/* "2024-01-31T18:00:00Z" */
time_text timestamp_format(double time_s);
/* "90s", "5m", "18h", "2d", "1 month" */
time_text duration_format(double seconds);

/* The puzzle of the day: one for each kind and day of UTC, the same for everybody. */
#pragma once

#include "content/catalog/puzzles.h"

typedef struct calendar_day {
    char text[sizeof "2027-01-31"];
} calendar_day;

/* As of the present transaction. */
calendar_day daily_today(const catalog *self);
bool daily_parse(const char *text, calendar_day *day, throng_error *error);

/* The one that a designer has set. Otherwise it chooses one for good, so it needs a write
   transaction and catalog_follow. */
stored_puzzle daily_puzzle(catalog *self, catalog_kind *kind, const calendar_day *day);
void daily_set(catalog *self, const catalog_kind *kind, const calendar_day *day, int64_t puzzle);

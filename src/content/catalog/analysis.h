/* POGGI's performance analysis: generation at four levels, and the players. */
#pragma once

#include "base/report.h"
#include "content/catalog/catalog.h"

/* Returns the figures, and draws them on `page`. Needs a transaction. */
json_t *analysis_of_generation(catalog *self, const catalog_kind *kind, report *page);
json_t *analysis_of_players(catalog *self, catalog_kind *kind, report *page);

/* For both of those. */

typedef ARRAY(double) sample;

/* Sorts the values. Not-a-number if there are none. */
double sample_quantile(sample *values, double fraction);
/* A row with the count, the mean and five quantiles. */
json_t *sample_row(const char *metric, sample *values);
/* Draws the share of the values in each of some twenty bins. */
void sample_chart(report *page, const char *title, const char *unit, const char *counted,
                  sample *values);

/* POGGI's performance analysis: generation at four levels, and the players. */
#pragma once

#include "base/report.h"
#include "content/catalog/catalog.h"

/* Returns the figures, and draws them on `page`. Needs catalog_settle, and then a transaction. */
json_t *catalog_report_generation(catalog *self, const catalog_kind *kind, report *page);
json_t *catalog_report_players(catalog *self, catalog_kind *kind, report *page);

/* For both of those. */

typedef ARRAY(double) distribution;

/* Sorts the values. Not-a-number if there are none. */
double distribution_quantile(distribution *values, double fraction);
/* A row with the count, the mean and five quantiles. */
json_t *distribution_row(const char *metric, distribution *values);
/* Draws the share of the values in each of some twenty bins. */
void distribution_chart(report *page, const char *title, const char *unit, const char *counted,
                        distribution *values);

#include "content/catalog/report/report.h"

#include "base/order.h"

#include <math.h>

enum { BINS = 20 };

double distribution_quantile(distribution *values, double fraction)
{
    if (values->count == 0)
        return NAN;
    bool is_sorted = true;
    for (uint32_t index = 1; is_sorted && index < values->count; index++)
        is_sorted = values->items[index - 1] <= values->items[index];
    if (!is_sorted)
        qsort(values->items, values->count, sizeof *values->items, order_doubles);
    return values->items[lround(fraction * (values->count - 1))];
}

json_t *distribution_row(const char *metric, distribution *values)
{
    static const struct {
        const char *key;
        double fraction;
    } quantiles[] = {{"min", 0},    {"p25", 0.25}, {"median", 0.5},
                     {"p75", 0.75}, {"p95", 0.95}, {"max", 1}};
    double sum = 0;
    for (uint32_t index = 0; index < values->count; index++)
        sum += values->items[index];
    json_t *row = json_pack("{ss si so}", "metric", metric, "count", values->count, "mean",
                            catalog_rounded(values->count ? sum / values->count : NAN));
    for (size_t index = 0; index < COUNT_OF(quantiles); index++)
        json_object_set_new(
            row, quantiles[index].key,
            catalog_rounded(distribution_quantile(values, quantiles[index].fraction)));
    return row;
}

void distribution_chart(report *page, const char *title, const char *unit, const char *counted,
                        distribution *values)
{
    if (values->count == 0)
        return;
    double least = distribution_quantile(values, 0);
    double width = MAX(distribution_quantile(values, 1) - least, 1e-3) / BINS;
    double middles[BINS];
    double shares[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++)
        middles[bin] = least + (bin + 0.5) * width;
    for (uint32_t index = 0; index < values->count; index++)
        shares[MIN((int)((values->items[index] - least) / width), BINS - 1)] +=
            100.0 / values->count;
    g_autofree char *label = g_strconcat("% of ", counted, NULL);
    report_chart *chart = report_add_chart(
        page, &(report_chart_options){.title = title, .x_label = unit, .y_label = label});
    report_chart_add(
        chart,
        &(report_series){
            .name = counted, .style = REPORT_BARS, .count = BINS, .x = middles, .y = shares});
}

#include "forecast/report/charts.h"

#include <math.h>

enum { MOST_POINTS = 3000, DIFFERENCE_POINTS = 150 };

static double *thin(const double *values, const chart_column *column, size_t width)
{
    double *means = g_new(double, (column->count + width - 1) / width);
    for (size_t first = 0; first < column->count; first += width) {
        double sum = 0;
        double count = 0;
        for (size_t index = first; index < MIN(first + width, column->count); index++) {
            double value = values[index * column->stride];
            sum += isnan(value) ? 0 : value;
            count += !isnan(value);
        }
        means[first / width] = count > 0 ? sum / count : NAN;
    }
    return means;
}

static void add_thinned(report_chart *chart, const chart_column *column, size_t most)
{
    size_t width = column->count / most + 1;
    g_autofree double *x = thin(column->x, column, width);
    g_autofree double *y = thin(column->y, column, width);
    g_autofree double *y_high = column->y_high ? thin(column->y_high, column, width) : NULL;
    report_chart_add(chart, &(report_series){.name = column->name,
                                             .style = column->style,
                                             .count = (column->count + width - 1) / width,
                                             .x = x,
                                             .y = y,
                                             .y_high = y_high});
}

void charts_add(report_chart *chart, const chart_column *column)
{
    add_thinned(chart, column, MOST_POINTS);
}

void charts_add_history(report_chart *chart, const series *counts, double seconds)
{
    size_t count = (size_t)fmin((double)counts->steps, ceil(seconds / counts->step_s));
    size_t first = counts->steps - count;
    g_autofree double *times = g_new(double, count);
    for (size_t index = 0; index < count; index++)
        times[index] = series_time(counts, first + index);
    charts_add(chart, &(chart_column){.name = "real",
                                      .style = REPORT_LINE,
                                      .count = count,
                                      .stride = 1,
                                      .x = times,
                                      .y = counts->values + first});
}

void charts_draw_training(report *page, const era_list *eras, const char *unit)
{
    if (!page || eras->count == 0)
        return;
    g_autofree double *numbers = g_new(double, eras->count);
    g_autofree double *training = g_new(double, eras->count);
    g_autofree double *test = g_new(double, eras->count);
    for (uint32_t index = 0; index < eras->count; index++) {
        numbers[index] = eras->items[index].era;
        training[index] = eras->items[index].training_error;
        test[index] = eras->items[index].test_error;
    }
    report_chart *chart = report_add_chart(
        page, &(report_chart_options){.title = "Error while training",
                                      .caption =
                                          "The first era is the linear model alone. The weights of "
                                          "the era with the least test error are kept.",
                                      .x_label = "era",
                                      .y_label = unit});
    report_chart_add(chart, &(report_series){.name = "training set",
                                             .style = REPORT_LINE,
                                             .count = eras->count,
                                             .x = numbers,
                                             .y = training});
    report_chart_add(chart, &(report_series){.name = "test set",
                                             .style = REPORT_LINE,
                                             .count = eras->count,
                                             .x = numbers,
                                             .y = test});
}

void charts_draw_errors(report *page, json_t *errors, const char *unit)
{
    if (!page)
        return;
    g_autofree const char **names = g_new0(const char *, json_object_size(errors) + 1);
    g_autofree double *values = g_new(double, json_object_size(errors));
    size_t count = 0;
    for (void *at = json_object_iter(errors); at; at = json_object_iter_next(errors, at)) {
        names[count] = json_object_iter_key(at);
        values[count] = json_number_value(json_object_iter_value(at));
        /* The overall average errs so much on a daily cycle that its bar would dwarf the others. */
        count += strcmp(names[count], "average") != 0;
    }
    names[count] = NULL;
    report_chart *chart =
        report_add_chart(page, &(report_chart_options){.title = "Mean absolute error",
                                                       .y_label = unit,
                                                       .y_scale = REPORT_FROM_ZERO,
                                                       .categories = names});
    report_chart_add(
        chart,
        &(report_series){.name = "error", .style = REPORT_BARS, .count = count, .y = values});
}

void charts_draw_difference(report *page, const char *baseline, report_scale x_scale, size_t count,
                            const double *times, const double *differences)
{
    if (!page || count == 0)
        return;
    double mean = 0;
    for (size_t index = 0; index < count; index++)
        mean += differences[index] / (double)count;
    g_autofree char *title = g_strdup_printf("Difference in error: neural \u2212 %s", baseline);
    g_autofree char *caption =
        g_strdup_printf("Below zero, the neural predictor is the better. The mean is %.*f.",
                        fabs(mean) < 10 ? 2 : 0, mean);
    report_chart *chart = report_add_chart(
        page, &(report_chart_options){.title = g_strdelimit(title, "_", ' '),
                                      .caption = caption,
                                      .x_label = x_scale == REPORT_TIME ? NULL : "seconds",
                                      .x_scale = x_scale});
    add_thinned(chart,
                &(chart_column){.name = "difference",
                                .style = REPORT_LINE,
                                .count = count,
                                .stride = 1,
                                .x = times,
                                .y = differences},
                DIFFERENCE_POINTS);
    report_chart_add(chart, &(report_series){.name = "mean",
                                             .style = REPORT_DASHED,
                                             .count = 2,
                                             .x = (double[]){times[0], times[count - 1]},
                                             .y = (double[]){mean, mean}});
}

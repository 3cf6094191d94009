/* Writes a report with one of everything, and markup wherever text goes. Also an example. */
#include "base/report.h"

#include <math.h>
#include <stdio.h>

enum { HOURS = 72 };

static const char markup[] = "</script><img src=x> <!-- & \xff";

static void add_time_chart(report *page)
{
    double times[HOURS], players[HOURS], low[HOURS], high[HOURS];
    for (int hour = 0; hour < HOURS; hour++) {
        times[hour] = 1606867200.0 + 3600 * hour;
        players[hour] = hour == 30 ? NAN : 1000 + 400 * sin(hour * M_PI / 12);
        low[hour] = players[hour] - 100;
        high[hour] = players[hour] + 150;
    }
    report_chart *chart = report_add_chart(
        page, &(report_chart_options){"Players", markup, .x_scale = REPORT_TIME, .wide = true});
    report_chart_add(chart, &(report_series){"real", REPORT_LINE, HOURS, times, players});
    report_chart_add(chart, &(report_series){"band", REPORT_BAND, HOURS, times, low, high});
    report_chart_add(chart, &(report_series){"servers", REPORT_STEPS, HOURS, times, high});
}

static void add_small_charts(report *page)
{
    report_chart *bars = report_add_chart(
        page, &(report_chart_options){"Bars", .categories = (const char *[]){"a", "b", NULL},
                                      .stacked = true});
    report_chart_add(bars, &(report_series){"won", REPORT_BARS, 2, .y = (double[]){3, 5}});
    report_chart_add(bars, &(report_series){"lost", REPORT_BARS, 2, .y = (double[]){2, 1}});
    report_chart *points =
        report_add_chart(page, &(report_chart_options){"Points", NULL, "round", "error",
                                                       .y_scale = REPORT_LOGARITHMIC});
    report_chart_add(points, &(report_series){"won", REPORT_POINTS, 3, .y = (double[]){90, 8, 2}});
    report_chart_add(points, &(report_series){"goal", REPORT_DASHED, 3, .y = (double[]){3, 3, 3}});
}

static void add_animation(report *page)
{
    report_map *map =
        report_add_map(page, &(report_map_options){"Walk", NULL, 30, 10, .wide = true});
    report_map_set_heat(map, &(report_heat){"kills", 3, 2, (double[]){0, 1, 2, 3, NAN, 5}});
    report_map_add(map, &(report_marks){markup, REPORT_BOXES, 2, (double[]){2, 2, 12, 8}});
    for (int frame = 0; frame < 3; frame++) {
        report_map_begin_frame(map, frame < 2 ? "walking" : "there");
        report_map_add(map, &(report_marks){"hero", REPORT_DOTS, 1, (double[]){5 + 10 * frame, 5}});
    }
}

int main(int argc, char **argv)
{
    report *page = report_new(markup, "One of everything");
    report_add_figure(page, "Peak", 1400, "players");
    report_add_figure(page, "Unknown", NAN, NULL);
    report_add_figure(page, "Arrived", 99.9976, "%");
    report_add_heading(page, "Charts");
    report_add_text(page, markup);
    add_time_chart(page);
    add_small_charts(page);
    add_animation(page);
    report_add_table(
        page, "Claims",
        json_pack("[{ss sb sf}]", "the_claim", "<b>holds</b>", "met", 1, "gain", 0.25));
    throng_error error;
    bool written = report_write(page, argc > 1 ? argv[1] : "sample.html", &error);
    if (!written)
        fprintf(stderr, "%s\n", error.message);
    report_free(page);
    return written ? 0 : 1;
}

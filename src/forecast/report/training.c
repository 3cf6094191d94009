/* The page of `throng forecast train --http`, as it stands after an era. */
#include "forecast/report/charts.h"
#include "forecast/report/findings.h"

#include <math.h>

/* The end of the test set, so that single steps can be told apart. */
enum { SHOWN_ROWS = 300 };

typedef struct drawing {
    report *page;
    const training_row *rows;
    size_t count;
} drawing;

static report_chart *add_chart(const drawing *shown, const char *title, const char *caption,
                               const char *unit, bool wide)
{
    return report_add_chart(shown->page, &(report_chart_options){.title = title,
                                                                 .caption = caption,
                                                                 .y_label = unit,
                                                                 .x_scale = REPORT_TIME,
                                                                 .wide = wide});
}

/* `values` and `less` are members of the first row. `less` may be NULL. */
static void add_line(report_chart *chart, const drawing *shown, const char *name,
                     const double *values, const double *less)
{
    enum { STRIDE = sizeof(training_row) / sizeof(double) };
    double x[SHOWN_ROWS];
    double y[SHOWN_ROWS];
    for (size_t index = 0; index < shown->count; index++) {
        x[index] = shown->rows[index].time_s;
        y[index] = values[index * STRIDE] - (less ? less[index * STRIDE] : 0);
    }
    report_chart_add(chart, &(report_series){.name = name, .count = shown->count, .x = x, .y = y});
}

static void draw_signals(const drawing *shown)
{
    const training_row *first = shown->rows;
    report_add_heading(shown->page, "Signals");
    report_chart *raw = add_chart(shown, "Inputs, before processing",
                                  "Three of the 56 signals. Changes leave out the daily rhythm's.",
                                  "players", false);
    report_chart *expanded = add_chart(
        shown, "Inputs, after the expander",
        "Each is scaled by its usual size and bounded, and the time is added.", NULL, false);
    for (int index = 0; index < SHOWN_SIGNALS; index++) {
        add_line(raw, shown, shown_signal_names[index], &first->raw[index], NULL);
        add_line(expanded, shown, shown_signal_names[index], &first->expanded[index], NULL);
    }
    add_line(expanded, shown, "time of day", &first->time_of_day, NULL);
    report_chart *outputs = add_chart(shown, "Outputs, before processing",
                                      "The networks correct what the linear model leaves over.",
                                      "share of a day's mean", false);
    add_line(outputs, shown, "linear", &first->line_output, NULL);
    add_line(outputs, shown, "the networks' correction", &first->network_output, NULL);
    report_chart *changes =
        add_chart(shown, "Outputs, after processing",
                  "Their sum in players and, once training ends, with its amplitude calibrated.",
                  "change in players", false);
    add_line(changes, shown, "real", &first->real, &first->start);
    add_line(changes, shown, "neural", &first->forecasts[THRONG_PREDICT_NEURAL], &first->start);
}

static void draw_others(const drawing *shown, const training_view *view)
{
    const training_row *first = shown->rows;
    report_add_heading(shown->page, "Beside the other predictors");
    json_auto_t *errors = json_object();
    for (throng_predictor each = THRONG_PREDICT_LAST; each <= THRONG_PREDICT_NEURAL; each++)
        json_object_set_new(errors, throng_predictor_name(each),
                            json_real(training_view_error(view, each)));
    charts_draw_errors(shown->page, errors, "players, over the test set");
    report_chart *chart = add_chart(shown, "Error at each step", NULL, "players", false);
    const throng_predictor drawn[] = {THRONG_PREDICT_NEURAL, THRONG_PREDICT_HOLT_WINTERS,
                                      THRONG_PREDICT_SMOOTHING, THRONG_PREDICT_MOVING_AVERAGE};
    for (size_t index = 0; index < COUNT_OF(drawn); index++)
        add_line(chart, shown, throng_predictor_name(drawn[index]), &first->forecasts[drawn[index]],
                 &first->real);
}

void findings_draw_training(report *page, const training_view *view, const era_list *eras)
{
    size_t count = MIN(view->rows.count, SHOWN_ROWS);
    const drawing shown = {
        .page = page, .rows = view->rows.items + view->rows.count - count, .count = count};
    throng_training last = eras->items[eras->count - 1];
    report_add_figure(page, "Era", last.era, NULL);
    report_add_figure(page, "Neural error, in players",
                      training_view_error(view, THRONG_PREDICT_NEURAL), NULL);
    report_add_figure(page, "Holt-Winters' error",
                      training_view_error(view, THRONG_PREDICT_HOLT_WINTERS), NULL);
    report_add_figure(page, "Amplitude", last.amplitude, "×");
    report_chart *chart =
        add_chart(&shown, "Real against predicted",
                  "The end of the test set, which training does not learn from.", "players", false);
    add_line(chart, &shown, "neural", &shown.rows->forecasts[THRONG_PREDICT_NEURAL], NULL);
    add_line(chart, &shown, "real", &shown.rows->real, NULL);
    charts_draw_training(page, eras, "players");
    draw_others(&shown, view);
    draw_signals(&shown);
}

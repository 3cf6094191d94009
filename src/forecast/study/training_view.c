#include "forecast/study/training_view.h"

#include "base/error.h"
#include "forecast/forecaster.h"
#include "forecast/signals.h"

#include <math.h>

const char *const shown_signal_names[SHOWN_SIGNALS] = {"last change", "usual change ahead",
                                                       "above the recent mean"};
static const int shown_signals[SHOWN_SIGNALS] = {SIGNAL_LAST_CHANGE, SIGNAL_USUAL_CHANGE,
                                                 SIGNAL_ABOVE_RECENT};

static const lead *farthest_lead(const throng_forecaster *forecaster)
{
    return &forecaster->leads[forecaster->lead_count - 1];
}

static double time_of(const throng_forecaster *forecaster, int64_t step)
{
    return forecaster->origin_s + (double)step * forecaster->options.step_seconds;
}

static int64_t start_of(const throng_forecaster *forecaster, const training_row *row)
{
    return llround((row->time_s - forecaster->origin_s) / forecaster->options.step_seconds) -
           farthest_lead(forecaster)->ahead;
}

/* It lives through the same samples, and forecasts from each row's start. */
static void add_classic(training_view *view, const throng_forecaster *forecaster,
                        throng_predictor predictor)
{
    throng_forecaster_options options = forecaster->options;
    options.predictor = predictor;
    options.horizon_only = true;
    throng_forecaster *classic_one = throng_forecaster_create(&options, NULL);
    const history *past = &forecaster->past;
    int64_t step = history_oldest(past);
    for (uint32_t index = 0; index < view->rows.count; index++) {
        training_row *row = &view->rows.items[index];
        for (; step <= start_of(forecaster, row); step++) {
            if (history_observed(past, step))
                throng_forecaster_observe(classic_one, time_of(forecaster, step),
                                          history_value(past, step));
        }
        row->forecasts[predictor] = throng_forecaster_predict(classic_one, options.horizon_seconds);
    }
    throng_forecaster_destroy(classic_one);
}

static void predict_row(const throng_forecaster *forecaster, training_row *row)
{
    const lead *at = farthest_lead(forecaster);
    example now;
    signals_describe(&forecaster->past, start_of(forecaster, row), at->ahead, &now);
    float inputs[NETWORK_INPUTS];
    learner_expand(at->model, &now, inputs);
    for (int index = 0; index < SHOWN_SIGNALS; index++) {
        row->raw[index] = now.signals[shown_signals[index]] * now.scale;
        row->expanded[index] = inputs[shown_signals[index]];
    }
    row->time_of_day = inputs[REGRESSION_INPUTS];
    learned change = learner_predict(at->model, &now);
    row->line_output = change.linear / now.scale;
    row->network_output = change.neural / now.scale - row->line_output;
    row->forecasts[THRONG_PREDICT_LINEAR] = fmax(0, row->start + change.linear);
    row->forecasts[THRONG_PREDICT_NEURAL] = fmax(0, row->start + change.neural);
}

bool training_view_begin(training_view *view, const throng_forecaster *forecaster,
                         throng_error *error)
{
    if (forecaster->running.end <= CANDIDATE_NEURAL)
        return error_set(error, THRONG_INVALID,
                         "'%s' has no networks to watch; use the predictor auto or neural",
                         throng_predictor_name(forecaster->options.predictor));
    const history *past = &forecaster->past;
    int64_t ahead = farthest_lead(forecaster)->ahead;
    const examples known = {.first = history_oldest(past) + ahead, .end = past->newest};
    bool can_train = forecaster_can_train(forecaster);
    for (int64_t step = learner_split(&known); can_train && step < known.end; step++) {
        if (history_observed(past, step) && history_observed(past, step - ahead))
            *ARRAY_PUSH(view->rows) = (training_row){.time_s = time_of(forecaster, step),
                                                     .start = history_value(past, step - ahead),
                                                     .real = history_value(past, step),
                                                     .best_neural = NAN};
    }
    if (!view->rows.count)
        return error_set(error, THRONG_INVALID,
                         "training needs %d samples beyond the horizon, up to the end; give more, "
                         "or a shorter --horizon",
                         FORECAST_LEAST_TO_TRAIN);
    for (throng_predictor each = THRONG_PREDICT_LAST; each < THRONG_PREDICT_LINEAR; each++)
        add_classic(view, forecaster, each);
    return true;
}

void training_view_update(training_view *view, const throng_forecaster *forecaster)
{
    const learner *model = farthest_lead(forecaster)->model;
    for (uint32_t index = 0; index < view->rows.count; index++) {
        training_row *row = &view->rows.items[index];
        /* Once it has converged it learns the test set too, so the best era's forecasts stay. */
        if (!learner_in_training(model) && !isnan(row->best_neural)) {
            double change = (row->best_neural - row->start) * model->training.amplitude;
            row->forecasts[THRONG_PREDICT_NEURAL] = fmax(0, row->start + change);
            continue;
        }
        predict_row(forecaster, row);
        if (model->best_era == model->training.era || isnan(row->best_neural))
            row->best_neural = row->forecasts[THRONG_PREDICT_NEURAL];
    }
}

double training_view_error(const training_view *view, throng_predictor predictor)
{
    double sum = 0;
    for (uint32_t index = 0; index < view->rows.count; index++)
        sum += fabs(view->rows.items[index].real - view->rows.items[index].forecasts[predictor]);
    return sum / view->rows.count;
}

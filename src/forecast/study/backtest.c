#include "forecast/study/backtest.h"

#include "base/error.h"
#include "forecast/forecaster.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

throng_forecaster *study_forecaster(const series *counts, throng_forecaster_options options,
                                    throng_error *error)
{
    options.size = sizeof options;
    options.step_seconds = counts->step_s;
    return throng_forecaster_create(&options, error);
}

bool study_check_horizon(double horizon_s, double step_s, throng_error *error)
{
    return horizon_s <= FORECAST_MOST_AHEAD * step_s ||
           error_set(error, THRONG_INVALID,
                     "%s ahead is over %d steps of %s; look less far, or use a longer --step",
                     duration_format(horizon_s).text, FORECAST_MOST_AHEAD,
                     duration_format(step_s).text);
}

throng_forecaster *study_usual_forecaster(const series *counts, throng_forecaster_options options,
                                          throng_error *error)
{
    if (options.horizon_seconds == 0)
        options.horizon_seconds = CLAMP(6 * 3600, 6 * counts->step_s, 720 * counts->step_s);
    return study_check_horizon(options.horizon_seconds, counts->step_s, error)
               ? study_forecaster(counts, options, error)
               : NULL;
}

void study_observe(throng_forecaster *forecaster, const series *counts, size_t first, size_t end)
{
    /* A gap is NAN, which the forecaster ignores. */
    for (size_t step = first; step < end; step++)
        throng_forecaster_observe(forecaster, series_time(counts, step), counts->values[step]);
}

void study_skim(throng_forecaster *forecaster, const series *counts, size_t end)
{
    /* The last steps are not skimmed, in case the series turns out too short to train on. */
    size_t skimmed = end > 2 * (size_t)FORECAST_LEAST_TO_TRAIN ? end - FORECAST_LEAST_TO_TRAIN : 0;
    forecaster->skimming = true;
    study_observe(forecaster, counts, 0, skimmed);
    forecaster->skimming = false;
    study_observe(forecaster, counts, skimmed, end);
}

void study_train(throng_forecaster *forecaster, era_list *eras)
{
    for (throng_training state = {0}; !state.converged;) {
        state = throng_forecaster_train(forecaster);
        if (eras && state.era > 0)
            *ARRAY_PUSH(*eras) = state;
    }
}

size_t study_split(const series *counts, double holdout)
{
    return (size_t)((double)counts->steps * (1 - holdout));
}

/* Returns the predictor that AUTO chose. */
static throng_predictor forecast_row(const throng_forecaster *forecaster, backtest_row *row)
{
    const lead *at = forecaster->leads;
    double forecasts[CANDIDATE_COUNT];
    forecaster_poll(forecaster, at, forecasts);
    int best = lead_choose(at, forecaster->running);
    throng_predictor chosen = THRONG_PREDICT_AUTO;
    for (throng_predictor each = 0; each <= THRONG_PREDICT_NEURAL; each++) {
        int candidate = lead_choose(at, candidates_of(each));
        row->forecasts[each] = forecasts[candidate];
        chosen = candidate == best ? each : chosen;
    }
    double last = forecasts[CANDIDATE_LAST];
    row->forecasts[BACKTEST_UNCALIBRATED] =
        last + (forecasts[CANDIDATE_NEURAL] - last) / at->model->training.amplitude;
    row->low = throng_forecaster_quantile(forecaster, forecaster->options.horizon_seconds, 0.05);
    row->high = throng_forecaster_quantile(forecaster, forecaster->options.horizon_seconds, 0.95);
    return chosen;
}

static void score(backtest *result)
{
    double count = result->rows.count;
    for (uint32_t index = 0; index < result->rows.count; index++) {
        const backtest_row *row = &result->rows.items[index];
        for (int column = 0; column < BACKTEST_COLUMNS; column++)
            result->errors[column] += fabs(row->real - row->forecasts[column]) / count;
        result->coverage += (row->real <= row->high + 1e-6) / count;
    }
}

bool backtest_run(const series *counts, uint32_t ahead, double holdout, uint64_t seed,
                  backtest *result, throng_error *error)
{
    *result = (backtest){0};
    throng_forecaster_options options = {
        .horizon_seconds = ahead * counts->step_s, .seed = seed, .horizon_only = true};
    throng_forecaster *forecaster = study_forecaster(counts, options, error);
    if (!forecaster)
        return false;
    size_t split = study_split(counts, holdout);
    study_skim(forecaster, counts, split);
    study_train(forecaster, &result->eras);
    uint32_t choices[BACKTEST_COLUMNS] = {0};
    for (size_t step = split; step + ahead < counts->steps; step++) {
        study_observe(forecaster, counts, step, step + 1);
        if (isnan(counts->values[step]) || isnan(counts->values[step + ahead]))
            continue;
        backtest_row *row = ARRAY_PUSH(result->rows);
        *row = (backtest_row){.time_s = series_time(counts, step + ahead),
                              .real = counts->values[step + ahead]};
        throng_predictor chosen = forecast_row(forecaster, row);
        if (++choices[chosen] >= choices[result->chosen])
            result->chosen = chosen;
    }
    throng_forecaster_destroy(forecaster);
    score(result);
    return result->rows.count > 0 ||
           error_set(error, THRONG_INVALID,
                     "the last %zu of its %zu steps hold no two samples %u apart; give more "
                     "samples, a larger --holdout or a smaller --ahead",
                     counts->steps - split, counts->steps, ahead);
}

void backtest_release(backtest *result)
{
    free(result->rows.items);
    free(result->eras.items);
}

const char *backtest_column_name(int column)
{
    return column == BACKTEST_UNCALIBRATED ? "neural_uncalibrated" : throng_predictor_name(column);
}

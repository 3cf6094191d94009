#include "forecast/study/spatial_backtest.h"

#include "forecast/forecaster.h"
#include "forecast/spatial.h"

#include <math.h>
#include <stdlib.h>

typedef struct spatial_pending {
    float forecasts[BACKTEST_COLUMNS];
    float high;
} spatial_pending;

const int spatial_columns[] = {
    THRONG_PREDICT_LAST,      THRONG_PREDICT_AVERAGE,      THRONG_PREDICT_MOVING_AVERAGE,
    THRONG_PREDICT_SMOOTHING, THRONG_PREDICT_HOLT_WINTERS, THRONG_PREDICT_LINEAR,
    THRONG_PREDICT_NEURAL,    BACKTEST_UNCALIBRATED,       0};

spatial_backtest spatial_backtest_begin(throng_spatial *spatial)
{
    uint32_t ahead = spatial->options.ahead_steps;
    spatial_backtest self = {.spatial = spatial,
                             .classics = memory_new(spatial->cells, sizeof *self.classics),
                             .pending = memory_new(ahead * spatial->cells, sizeof *self.pending),
                             .scored_from = SIZE_MAX / 2};
    throng_forecaster_options options = {.size = sizeof options,
                                         .predictor = THRONG_PREDICT_QUICK,
                                         .step_seconds = 1,
                                         .horizon_seconds = ahead,
                                         .horizon_only = true};
    for (int64_t cell = 0; cell < spatial->cells; cell++)
        self.classics[cell] = throng_forecaster_create(&options, NULL);
    return self;
}

static void score(spatial_backtest *self, const subarea *now, const spatial_pending *due)
{
    int64_t cells = self->spatial->cells;
    spatial_row *row = ARRAY_PUSH(self->rows);
    for (int64_t cell = 0; cell < cells; cell++) {
        float real = now[cell].counts.of[TALLY_HERE];
        for (const int *column = spatial_columns; *column; column++)
            row->errors[*column] += fabsf(real - due[cell].forecasts[*column]) / (double)cells;
        row->covered += (real <= due[cell].high) / (double)cells;
        *ARRAY_PUSH(self->real) = real;
        *ARRAY_PUSH(self->predicted) = due[cell].forecasts[THRONG_PREDICT_NEURAL];
    }
}

static void forecast_subarea(const spatial_backtest *self, int64_t cell, float *forecasts)
{
    const throng_forecaster *baseline = self->classics[cell];
    double polled[CANDIDATE_COUNT];
    forecaster_poll(baseline, baseline->leads, polled);
    for (const int *column = spatial_columns; *column != THRONG_PREDICT_LINEAR; column++)
        forecasts[*column] = polled[lead_choose(baseline->leads, candidates_of(*column))];
    learned ours = spatial_poll(self->spatial, cell);
    double last = polled[CANDIDATE_LAST];
    forecasts[THRONG_PREDICT_LINEAR] = ours.linear;
    forecasts[THRONG_PREDICT_NEURAL] = ours.neural;
    forecasts[BACKTEST_UNCALIBRATED] =
        last + (ours.neural - last) / self->spatial->model.training.amplitude;
}

void spatial_backtest_observe(spatial_backtest *self, const throng_sighting *entities, size_t count)
{
    throng_spatial *spatial = self->spatial;
    throng_spatial_observe(spatial, entities, count);
    const subarea *now = spatial_at(spatial, spatial->steps - 1);
    size_t step = self->steps++;
    for (int64_t cell = 0; cell < spatial->cells; cell++)
        throng_forecaster_observe(self->classics[cell], (double)step,
                                  now[cell].counts.of[TALLY_HERE]);
    if (step < self->scored_from)
        return;
    spatial_pending *slot = &self->pending[step % spatial->options.ahead_steps * spatial->cells];
    if (step >= self->scored_from + spatial->options.ahead_steps &&
        spatial_is_outcome(spatial, spatial->steps - 1))
        score(self, now, slot);
    double *highs = memory_new(spatial->cells, sizeof *highs);
    throng_spatial_predict(spatial, 0.95, highs);
    for (int64_t cell = 0; cell < spatial->cells; cell++) {
        forecast_subarea(self, cell, slot[cell].forecasts);
        slot[cell].high = highs[cell];
    }
    free(highs);
}

void spatial_backtest_start_scoring(spatial_backtest *self, bool train_first)
{
    for (throng_training state = {0}; train_first && !state.converged;) {
        state = throng_spatial_train(self->spatial);
        if (state.era > 0)
            *ARRAY_PUSH(self->eras) = state;
    }
    self->scored_from = self->steps;
}

spatial_row spatial_backtest_mean(const spatial_backtest *self)
{
    spatial_row mean = {0};
    for (uint32_t index = 0; index < self->rows.count; index++) {
        for (int column = 0; column < BACKTEST_COLUMNS; column++)
            mean.errors[column] += self->rows.items[index].errors[column] / self->rows.count;
        mean.covered += self->rows.items[index].covered / self->rows.count;
    }
    return mean;
}

void spatial_backtest_release(spatial_backtest *self)
{
    for (int64_t cell = 0; cell < self->spatial->cells; cell++)
        throng_forecaster_destroy(self->classics[cell]);
    throng_spatial_destroy(self->spatial);
    void *owned[] = {self->classics,   self->pending,         self->rows.items,
                     self->real.items, self->predicted.items, self->eras.items};
    for (size_t index = 0; index < COUNT_OF(owned); index++)
        free(owned[index]);
}

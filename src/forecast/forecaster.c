/* How a forecaster learns. When a step is over, the pending forecasts that were due in it are
   scored, the models learn from it, and new forecasts are made. So all scores are out of sample. */
#include "forecast/forecaster.h"

#include "base/error.h"
#include "base/options.h"
#include "forecast/signals.h"

#include <math.h>
#include <stdlib.h>

enum { LEAD_RATIO = 3, QUICK_LEAD_RATIO = 8, QUICK_PENDING = 4, BLEND_SHARPNESS = 6 };
enum { LONGEST_PERIOD = 86400, LEARNED_STEPS = 32768 };

static const double remembered_scores = 1000;

static bool settle_options(throng_forecaster_options *options, throng_error *error)
{
    options->size = sizeof *options;
    options->step_seconds = options->step_seconds == 0 ? 60 : options->step_seconds;
    options->horizon_seconds =
        options->horizon_seconds == 0 ? options->step_seconds : options->horizon_seconds;
    options->period_seconds = options->period_seconds == 0 ? 86400 : options->period_seconds;
    if (options->predictor > THRONG_PREDICT_QUICK)
        return error_set(error, THRONG_INVALID, "predictor is %u; use a throng_predictor",
                         options->predictor);
    if (!(options->step_seconds >= 0.001 && options->step_seconds <= 1e9))
        return error_set(error, THRONG_INVALID, "step_seconds is %g; use 0.001 to 1e9",
                         options->step_seconds);
    if (!(options->horizon_seconds > 0 &&
          options->horizon_seconds <= FORECAST_MOST_AHEAD * options->step_seconds))
        return error_set(error, THRONG_INVALID,
                         "horizon_seconds is %g; use up to %d steps of %g s, or a longer step",
                         options->horizon_seconds, FORECAST_MOST_AHEAD, options->step_seconds);
    if (!(options->period_seconds > 0 &&
          options->period_seconds <= LONGEST_PERIOD * options->step_seconds))
        return error_set(error, THRONG_INVALID,
                         "period_seconds is %g; use up to %d steps of %g s, or a longer step",
                         options->period_seconds, LONGEST_PERIOD, options->step_seconds);
    return true;
}

static void forget_scores(lead *at)
{
    memset(at->scores, 0, sizeof at->scores);
    at->errors = (bands){0};
    at->pending_count = 0;
    at->next_forecast = INT64_MIN;
}

static void add_leads(throng_forecaster *self, int64_t horizon)
{
    int64_t distances[FORECAST_MOST_LEADS] = {horizon};
    int count = 1;
    bool quick = self->options.predictor == THRONG_PREDICT_QUICK;
    int ratio = quick ? QUICK_LEAD_RATIO : LEAD_RATIO;
    for (; distances[count - 1] > 1 && !self->options.horizon_only; count++)
        distances[count] = (distances[count - 1] + ratio - 1) / ratio;
    self->lead_count = count;
    self->leads = memory_new(count, sizeof *self->leads);
    for (int index = 0; index < count; index++) {
        lead *at = &self->leads[index];
        at->ahead = distances[count - 1 - index];
        at->past = &self->past;
        /* Far forecasts from neighbouring steps have much the same error. */
        at->stride = quick ? (at->ahead + QUICK_PENDING - 1) / QUICK_PENDING : 1;
        at->pending_capacity = (at->ahead + at->stride - 1) / at->stride;
        at->pending = memory_new(at->pending_capacity, sizeof *at->pending);
        forget_scores(at);
        if (self->running.end > CANDIDATE_LINEAR) {
            at->model = memory_new(1, sizeof *at->model);
            learner_start(at->model, self->options.seed + at->ahead);
        }
    }
}

throng_forecaster *throng_forecaster_create(const throng_forecaster_options *options,
                                            throng_error *error)
{
    throng_forecaster_options own;
    if (!options_copy(&own, sizeof own, options, error) || !settle_options(&own, error))
        return NULL;
    throng_forecaster *self = memory_new(1, sizeof *self);
    self->options = own;
    self->running = candidates_of(own.predictor);
    int64_t horizon = llround(fmax(1, own.horizon_seconds / own.step_seconds));
    int64_t day = llround(fmax(1, own.period_seconds / own.step_seconds));
    bool learns = self->running.end > CANDIDATE_LINEAR;
    int64_t kept = self->running.end > CANDIDATE_SEASONAL ? 7 * day + horizon + 2 : 0;
    self->past = history_new(learns ? fmax(2 * kept, LEARNED_STEPS) : kept, day, learns);
    add_leads(self, horizon);
    return self;
}

void throng_forecaster_destroy(throng_forecaster *forecaster)
{
    if (!forecaster)
        return;
    for (int index = 0; index < forecaster->lead_count; index++) {
        free(forecaster->leads[index].model);
        free(forecaster->leads[index].pending);
    }
    free(forecaster->leads);
    history_free(&forecaster->past);
    free(forecaster);
}

double forecaster_time(const throng_forecaster *self)
{
    return self->origin_s + self->past.newest * self->options.step_seconds;
}

static double blend(const lead *at, const double forecasts[CANDIDATE_COUNT])
{
    const int parts[] = {lead_choose(at, candidates_of(THRONG_PREDICT_QUICK)),
                         lead_choose(at, candidates_of(THRONG_PREDICT_SEASONAL)), CANDIDATE_LINEAR,
                         CANDIDATE_NEURAL};
    double best = at->scores[lead_choose(at, (candidates){.first = 0, .end = CANDIDATE_BLEND})];
    double sum = 0;
    double total = 0;
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        double weight =
            __builtin_powi((best + 1e-9) / (at->scores[parts[index]] + 1e-9), BLEND_SHARPNESS);
        sum += weight * forecasts[parts[index]];
        total += weight;
    }
    return sum / total;
}

void forecaster_poll(const throng_forecaster *self, const lead *at,
                     double forecasts[CANDIDATE_COUNT])
{
    classic_predict(&self->state, &self->past, at->ahead, self->running, forecasts);
    if (at->model) {
        example now;
        signals_describe(&self->past, self->state.newest.step, at->ahead, &now);
        learned change = learner_predict(at->model, &now);
        forecasts[CANDIDATE_LINEAR] = self->state.newest.value + change.linear;
        forecasts[CANDIDATE_NEURAL] = self->state.newest.value + change.neural;
    }
    if (self->running.end > CANDIDATE_BLEND)
        forecasts[CANDIDATE_BLEND] = blend(at, forecasts);
    for (int candidate = self->running.first; candidate < self->running.end; candidate++)
        forecasts[candidate] = forecasts[candidate] > 0 ? forecasts[candidate] : 0;
}

int lead_choose(const lead *at, candidates among)
{
    int best = among.first;
    for (int candidate = among.first + 1; candidate < among.end; candidate++)
        best = at->scores[candidate] < at->scores[best] ? candidate : best;
    return best;
}

/* An example is numbered by the step of its outcome. */
static bool get_example(const void *source, int64_t number, example *result)
{
    const lead *at = source;
    int64_t start = number - at->ahead;
    if (!history_observed(at->past, start) || !history_observed(at->past, number))
        return false;
    signals_describe(at->past, start, at->ahead, result);
    double change = history_value(at->past, number) - history_value(at->past, start);
    result->change = change / result->scale;
    return true;
}

static examples examples_before(const lead *at, int64_t end)
{
    return (examples){.source = at,
                      .get = get_example,
                      .first = history_oldest(at->past) + at->ahead,
                      .end = end};
}

/* A forecast that was due in a gap is dropped unscored. */
static void score_pending(const throng_forecaster *self, lead *at)
{
    const smoothed *now = &self->state.newest;
    while (at->pending_count > 0 && at->pending[at->oldest_pending].due <= now->step) {
        const pending_forecast *oldest = &at->pending[at->oldest_pending];
        at->oldest_pending =
            at->oldest_pending + 1 < at->pending_capacity ? at->oldest_pending + 1 : 0;
        at->pending_count--;
        if (oldest->due < now->step)
            continue;
        for (int each = self->running.first; each < self->running.end; each++)
            at->scores[each] = at->scores[each] * (1 - 1 / remembered_scores) +
                               fabs(now->value - oldest->forecasts[each]);
        bands_add(&at->errors, now->value - oldest->chosen, oldest->spread);
    }
}

static void add_pending(const throng_forecaster *self, lead *at)
{
    double forecasts[CANDIDATE_COUNT];
    forecaster_poll(self, at, forecasts);
    pending_forecast *added =
        &at->pending[(at->oldest_pending + at->pending_count) % at->pending_capacity];
    at->pending_count++;
    added->due = self->state.newest.step + at->ahead;
    added->chosen = forecasts[lead_choose(at, self->running)];
    added->spread = bands_spread(&at->errors);
    for (int each = self->running.first; each < self->running.end; each++)
        added->forecasts[each] = forecasts[each];
    at->next_forecast = self->state.newest.step + at->stride;
}

static void close_step_at(const throng_forecaster *self, lead *at)
{
    int64_t step = self->state.newest.step;
    score_pending(self, at);
    if (step >= at->next_forecast)
        add_pending(self, at);
    if (at->model && !self->skimming && !learner_in_training(at->model)) {
        examples known = examples_before(at, step + 1);
        learner_follow(at->model, &known);
    }
}

static void close_step(throng_forecaster *self)
{
    const smoothed *now = &self->state.newest;
    if (!isnan(now->change))
        self->step_size += (fabs(now->change) - self->step_size) / fmin(now->count - 1, 100);
    for (int index = 0; index < self->lead_count; index++)
        close_step_at(self, &self->leads[index]);
}

bool throng_forecaster_observe(throng_forecaster *forecaster, double time_seconds, double value)
{
    if (!(value >= 0 && value <= 1e12 && fabs(time_seconds) <= 1e14))
        return false;
    bool empty = forecaster_is_empty(forecaster);
    if (empty)
        forecaster->origin_s = remainder(time_seconds, forecaster->options.step_seconds);
    int64_t step =
        llround((time_seconds - forecaster->origin_s) / forecaster->options.step_seconds);
    if (!empty && step < forecaster->past.newest)
        return false;
    if (!empty && step > forecaster->past.newest)
        close_step(forecaster);
    history_put(&forecaster->past, step, value);
    classic_observe(&forecaster->state, &forecaster->past, step);
    return true;
}

/* Replays the test steps with the trained models, which have not seen them. The models learn those
   steps, and every candidate gets a fair score. */
static void validate(throng_forecaster *self)
{
    const history *past = &self->past;
    examples known = examples_before(&self->leads[0], past->newest);
    int64_t split = learner_split(&known);
    for (int index = 0; index < self->lead_count; index++)
        forget_scores(&self->leads[index]);
    self->state = (classic){0};
    for (int64_t step = history_oldest(past); step <= past->newest; step++) {
        if (!history_observed(past, step))
            continue;
        classic_observe(&self->state, past, step);
        if (step >= split && step < past->newest)
            close_step(self);
    }
}

bool forecaster_can_train(const throng_forecaster *self)
{
    const lead *farthest = &self->leads[self->lead_count - 1];
    const history *past = &self->past;
    int64_t count = 0;
    for (int64_t step = history_oldest(past); farthest->model && step < past->newest; step++)
        count += history_observed(past, step) && history_observed(past, step - farthest->ahead);
    return count >= FORECAST_LEAST_TO_TRAIN;
}

static bool is_in_training(const throng_forecaster *self)
{
    for (int index = 0; index < self->lead_count; index++) {
        if (learner_in_training(self->leads[index].model))
            return true;
    }
    return false;
}

throng_training throng_forecaster_train(throng_forecaster *forecaster)
{
    if (!forecaster_can_train(forecaster))
        return (throng_training){.converged = true, .amplitude = 1};
    bool begun = is_in_training(forecaster);
    uint32_t era = 0;
    for (int index = 0; index < forecaster->lead_count; index++) {
        lead *at = &forecaster->leads[index];
        examples known = examples_before(at, forecaster->past.newest);
        if (!begun || learner_in_training(at->model))
            learner_train(at->model, &known, forecaster->running.end > CANDIDATE_NEURAL);
        era = at->model->training.era > era ? at->model->training.era : era;
    }
    throng_training result = forecaster->leads[forecaster->lead_count - 1].model->training;
    result.era = era;
    result.converged = !is_in_training(forecaster);
    if (result.converged)
        validate(forecaster);
    return result;
}

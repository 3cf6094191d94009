#include "forecast/classic.h"

#include <math.h>

static const int windows[CLASSIC_WINDOWS] = {2, 4, 8, 16};
static const double rates[CLASSIC_RATES] = {0.75, 0.5, 0.25, 0.1};
static const struct {
    double level_rate, trend_rate, damping;
} trends[CLASSIC_TRENDS] = {{1, 0.1, 0.95}, {1, 0.5, 0.85}, {0.6, 0.03, 0.98}, {0.2, 0.005, 0.995}};

enum { REMEMBERED_SEASONS = 5 };

const char *throng_predictor_name(throng_predictor predictor)
{
    static const char *const names[] = {"auto",      "last",     "average",      "moving_average",
                                        "smoothing", "seasonal", "holt_winters", "linear",
                                        "neural",    "quick"};
    return predictor < COUNT_OF(names) ? names[predictor] : NULL;
}

candidates candidates_of(throng_predictor predictor)
{
    static const candidates ranges[] = {
        [THRONG_PREDICT_AUTO] = {.first = CANDIDATE_LAST, .end = CANDIDATE_COUNT},
        [THRONG_PREDICT_LAST] = {.first = CANDIDATE_LAST, .end = CANDIDATE_AVERAGE},
        [THRONG_PREDICT_AVERAGE] = {.first = CANDIDATE_AVERAGE, .end = CANDIDATE_MOVING_AVERAGE},
        [THRONG_PREDICT_MOVING_AVERAGE] = {.first = CANDIDATE_MOVING_AVERAGE,
                                           .end = CANDIDATE_SMOOTHING},
        [THRONG_PREDICT_SMOOTHING] = {.first = CANDIDATE_SMOOTHING, .end = CANDIDATE_HOLT_WINTERS},
        [THRONG_PREDICT_HOLT_WINTERS] = {.first = CANDIDATE_HOLT_WINTERS,
                                         .end = CANDIDATE_SEASONAL},
        [THRONG_PREDICT_SEASONAL] = {.first = CANDIDATE_SEASONAL, .end = CANDIDATE_LINEAR},
        [THRONG_PREDICT_LINEAR] = {.first = CANDIDATE_LINEAR, .end = CANDIDATE_NEURAL},
        [THRONG_PREDICT_NEURAL] = {.first = CANDIDATE_NEURAL, .end = CANDIDATE_BLEND},
        [THRONG_PREDICT_QUICK] = {.first = CANDIDATE_LAST, .end = CANDIDATE_SEASONAL},
    };
    return ranges[predictor];
}

/* With one sample a day, the season is the week. */
static int64_t season_steps(const history *past)
{
    return past->periods[past->periods[RHYTHM_DAY] > 1 ? RHYTHM_DAY : RHYTHM_WEEK];
}

typedef struct slot {
    int64_t index, steps_left;
} slot;

static slot slot_of(int64_t period, int64_t step)
{
    int64_t width = (period + CLASSIC_SLOTS - 1) / CLASSIC_SLOTS;
    int64_t phase = step % period;
    phase += phase < 0 ? period : 0;
    int64_t index = phase / width;
    int64_t end = (index + 1) * width;
    return (slot){.index = index, .steps_left = (end < period ? end : period) - phase};
}

static double seasonal_change(const classic *state, int64_t period, int64_t from, int64_t steps)
{
    double change = 0;
    for (int64_t done = 0; done < steps;) {
        slot here = slot_of(period, from + 1 + done);
        int64_t taken = here.steps_left < steps - done ? here.steps_left : steps - done;
        change += (double)state->slopes[here.index] * taken;
        done += taken;
    }
    return change;
}

double classic_seasonal_rise(const classic *state, const history *past, int64_t steps)
{
    int64_t period = season_steps(past);
    double change = 0;
    double most = 0;
    for (int64_t done = 0; done < steps; done++) {
        change += seasonal_change(state, period, state->newest.step + done, 1);
        most = fmax(most, change);
    }
    return most;
}

static void close_slot(classic *state)
{
    if (state->open_steps > 0) {
        uint8_t *visits = &state->visits[state->open_slot];
        float *slope = &state->slopes[state->open_slot];
        *visits += *visits < REMEMBERED_SEASONS;
        *slope += (state->open_change / state->open_steps - *slope) / *visits;
    }
    state->open_change = 0;
    state->open_steps = 0;
}

static void settle(classic *state, int64_t period)
{
    state->settled = state->newest;
    if (state->settled.count == 0 || isnan(state->settled.change))
        return;
    slot here = slot_of(period, state->settled.step);
    if (here.index != state->open_slot)
        close_slot(state);
    state->open_slot = here.index;
    state->open_change += state->settled.change;
    state->open_steps++;
}

static void average_windows(smoothed *now, const history *past)
{
    double sum = 0;
    int count = 0;
    for (int window = 0, back = 0; window < CLASSIC_WINDOWS; window++) {
        for (; back < windows[window]; back++) {
            double value = history_value(past, now->step - back);
            if (!isnan(value)) {
                sum += value;
                count++;
            }
        }
        now->moving[window] = sum / count;
    }
}

/* Holt's damped trend, in the form that corrects by each error. */
static void follow_trends(smoothed *now, double seasonal)
{
    for (int plain = 0; plain < 2; plain++) {
        for (int setting = 0; setting < CLASSIC_TRENDS; setting++) {
            double *level = &now->holt[plain][setting].level;
            double *trend = &now->holt[plain][setting].trend;
            *trend *= trends[setting].damping;
            *level += *trend + (plain ? 0 : seasonal);
            double error = now->value - *level;
            *level += trends[setting].level_rate * error;
            *trend += trends[setting].trend_rate * error;
            /* After a gap, or at the start, the error is not one step's. */
            if (isnan(now->change)) {
                *level = now->value;
                *trend = 0;
            }
        }
    }
}

void classic_observe(classic *state, const history *past, int64_t step)
{
    int64_t period = season_steps(past);
    if (step != state->newest.step)
        settle(state, period);
    smoothed *now = &state->newest;
    *now = state->settled;
    now->step = step;
    now->value = history_value(past, step);
    now->change = now->value - history_value(past, step - 1);
    now->count++;
    now->mean += (now->value - now->mean) / now->count;
    average_windows(now, past);
    for (int setting = 0; setting < CLASSIC_RATES; setting++) {
        double rate = isnan(now->change) ? 1 : rates[setting];
        now->levels[setting] += rate * (now->value - now->levels[setting]);
    }
    follow_trends(now, state->slopes[slot_of(period, step).index]);
}

static void predict_trends(const classic *state, const history *past, int64_t ahead,
                           double forecasts[2 * CLASSIC_TRENDS])
{
    const smoothed *now = &state->newest;
    double seasonal = seasonal_change(state, season_steps(past), now->step, ahead);
    for (int setting = 0; setting < CLASSIC_TRENDS; setting++) {
        double damping = trends[setting].damping;
        double reach = damping * (1 - __builtin_powi(damping, (int)ahead)) / (1 - damping);
        for (int plain = 0; plain < 2; plain++)
            forecasts[plain * CLASSIC_TRENDS + setting] = now->holt[plain][setting].level +
                                                          now->holt[plain][setting].trend * reach +
                                                          (plain ? 0 : seasonal);
    }
}

/* The change since the same time in the last cycle, and the value that it led to. */
static void predict_repeat(const smoothed *now, const history *past, rhythm cycle, int64_t ahead,
                           double forecasts[2])
{
    int64_t then = now->step - history_lag(past->periods[cycle], ahead);
    double outcome = history_value(past, then + ahead);
    double change = outcome - history_value(past, then);
    forecasts[0] = isnan(change) ? now->value : now->value + change;
    forecasts[1] = isnan(outcome) ? now->value : outcome;
}

void classic_predict(const classic *state, const history *past, int64_t ahead, candidates wanted,
                     double forecasts[CANDIDATE_COUNT])
{
    const smoothed *now = &state->newest;
    forecasts[CANDIDATE_LAST] = now->value;
    forecasts[CANDIDATE_AVERAGE] = now->mean;
    memcpy(&forecasts[CANDIDATE_MOVING_AVERAGE], now->moving, sizeof now->moving);
    memcpy(&forecasts[CANDIDATE_SMOOTHING], now->levels, sizeof now->levels);
    if (wanted.first < CANDIDATE_SEASONAL && wanted.end > CANDIDATE_HOLT_WINTERS)
        predict_trends(state, past, ahead, &forecasts[CANDIDATE_HOLT_WINTERS]);
    if (wanted.first < CANDIDATE_LINEAR && wanted.end > CANDIDATE_SEASONAL) {
        predict_repeat(now, past, RHYTHM_DAY, ahead, &forecasts[CANDIDATE_SEASONAL]);
        predict_repeat(now, past, RHYTHM_WEEK, ahead, &forecasts[CANDIDATE_SEASONAL + 2]);
    }
}

#include "forecast/ceiling.h"

#include <math.h>
#include <stdlib.h>

enum {
    ONE_SURGE_S = 1800, /* Rises nearer each other than this count as one. */
    STEADY_STEPS = 3,
};

/* Today's rise may be this much larger than those that were seen. */
static const double rise_allowance = 1.5;

double ceiling_usual_change(double count)
{
    return 0.1 * count + 2 * sqrt(count);
}

static double rise_to(const history *past, int64_t step, int64_t steps)
{
    return history_value(past, step) - history_value(past, step - steps);
}

/* The largest rise within `steps` that has happened twice, over `apart` steps apart. */
static double repeated_rise(const history *past, int64_t steps, int64_t apart)
{
    int64_t peak = past->newest;
    double largest = 0;
    for (int64_t step = history_oldest(past); step <= past->newest; step++) {
        if (rise_to(past, step, steps) > largest) {
            largest = rise_to(past, step, steps);
            peak = step;
        }
    }
    double second = 0;
    for (int64_t step = history_oldest(past); step <= past->newest; step++) {
        if (llabs(step - peak) > apart)
            second = fmax(second, rise_to(past, step, steps));
    }
    return second;
}

/* The rise within `steps` at the rate that each of the last whole steps has kept up. */
static double steady_rise(const history *past, int64_t steps)
{
    double slowest = INFINITY;
    for (int64_t back = 1; back <= STEADY_STEPS; back++)
        slowest = fmin(slowest, fmax(rise_to(past, past->newest - back, 1), 0));
    return slowest * (double)steps;
}

static double supported_rise(const throng_forecaster *self, double ahead_s)
{
    const history *past = &self->past;
    double step_s = self->options.step_seconds;
    int64_t steps = (int64_t)fmin(ceil(ahead_s / step_s), 10.0 * FORECAST_MOST_AHEAD);
    int64_t apart = (int64_t)fmax((double)steps, ONE_SURGE_S / step_s);
    double rise = fmax(repeated_rise(past, steps, apart), steady_rise(past, steps));
    /* The quick predictors keep only their last few steps, and the shape of the day. */
    bool keeps_days = self->running.end > CANDIDATE_SEASONAL;
    return keeps_days ? rise : fmax(rise, classic_seasonal_rise(&self->state, past, steps));
}

double ceiling_peak(const throng_forecaster *self, double ahead_s, double probability,
                    double granted)
{
    double peak = throng_forecaster_peak(self, ahead_s, probability);
    double level = self->state.newest.value;
    double headroom = fmax(ceiling_usual_change(level), granted);
    if (peak <= level + headroom)
        return peak;
    return fmin(peak, level + fmax(headroom, rise_allowance * supported_rise(self, ahead_s)));
}

uint32_t throng_forecaster_servers(const throng_forecaster *forecaster, double players_per_server,
                                   double startup_seconds, double probability)
{
    double players = ceiling_peak(forecaster, startup_seconds, probability, 0);
    return (uint32_t)fmin(fmax(ceil(players / players_per_server - 1e-6), 0), UINT32_MAX);
}

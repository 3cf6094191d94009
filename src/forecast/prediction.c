/* What a forecaster says about any time ahead, from what it knows at its leads. */
#include "forecast/forecaster.h"
#include "forecast/signals.h"

#include <math.h>

enum { YOUNG_SAMPLES = 20 };

/* Errors grow about as this power of the distance: faster than a random walk's, and slower than a
   wrong trend's. */
static const double error_growth = 0.7;

/* The forecast at a lead, as its departure from a guide that is known for every distance. */
typedef struct anchor {
    const lead *at;
    int64_t ahead;
    int candidate;
    double departure, margin;
} anchor;

/* Answers for rising distances ahead, so that each anchor is worked out once. */
typedef struct query {
    const throng_forecaster *forecaster;
    double probability; /* NAN for the forecast itself. */
    anchor near, far;
} query;

static double guide(const throng_forecaster *self, int candidate, int64_t ahead)
{
    const smoothed *now = &self->state.newest;
    if (candidate >= CANDIDATE_LINEAR)
        return now->value + signals_usual_change(&self->past, now->step, ahead);
    double forecasts[CANDIDATE_COUNT];
    classic_predict(&self->state, &self->past, ahead,
                    (candidates){.first = candidate, .end = candidate + 1}, forecasts);
    return forecasts[candidate];
}

/* Until forecasts have met their outcomes, the margin comes from how far the series moves in a
   step, and at the very first from the noise that any count has. */
static double margin_at(const throng_forecaster *self, const lead *at, double probability)
{
    double measured = bands_quantile(&at->errors, probability) * bands_spread(&at->errors);
    double trust = at->errors.count / (40 + 3.0 * at->pending_capacity);
    if (trust >= 1)
        return measured;
    const smoothed *now = &self->state.newest;
    bool young = now->count < YOUNG_SAMPLES;
    double step_size = young ? fmax(self->step_size, fabs(now->change)) : self->step_size;
    double noise = young ? 0.6 * sqrt(now->value / now->count) : 0;
    double guessed =
        bands_guess(probability) * fmax(noise, step_size * pow(at->ahead, error_growth));
    return trust * measured + (1 - trust) * guessed;
}

/* The change since a week before, or a day where the history has no such week. */
static int latest_cycle(const history *past)
{
    bool has_week = past->newest - history_oldest(past) >= past->periods[RHYTHM_WEEK];
    return CANDIDATE_SEASONAL + 2 * has_week;
}

static anchor anchor_at(const query *asked, const lead *at)
{
    const throng_forecaster *self = asked->forecaster;
    anchor result = {.at = at, .ahead = at->ahead, .candidate = lead_choose(at, self->running)};
    /* The last value can be the best forecast for a week ahead, and yet says nothing of the days
       between. Those follow the week before. */
    bool spans_days = result.candidate < CANDIDATE_SEASONAL &&
                      at->ahead > self->past.periods[RHYTHM_DAY] &&
                      self->running.end > CANDIDATE_LINEAR;
    if (spans_days || result.candidate >= CANDIDATE_LINEAR) {
        double forecasts[CANDIDATE_COUNT];
        forecaster_poll(self, at, forecasts);
        double forecast = forecasts[result.candidate];
        result.candidate = spans_days ? latest_cycle(&self->past) : result.candidate;
        result.departure = forecast - guide(self, result.candidate, at->ahead);
    }
    if (!isnan(asked->probability))
        result.margin = margin_at(self, at, asked->probability);
    return result;
}

static double along(const throng_forecaster *self, const anchor *from, int64_t ahead)
{
    return guide(self, from->candidate, ahead) + from->departure;
}

/* `ahead` is at least 1, and does not shrink from call to call. */
static double look(query *asked, int64_t ahead)
{
    const throng_forecaster *self = asked->forecaster;
    if (forecaster_is_empty(self))
        return 0;
    const lead *at = asked->far.at ? asked->far.at : self->leads;
    while (at->ahead < ahead && at < &self->leads[self->lead_count - 1])
        at++;
    if (at != asked->far.at) {
        anchor passed = asked->far;
        asked->far = anchor_at(asked, at);
        asked->near = (anchor){.candidate = asked->far.candidate};
        if (at > self->leads && ahead < at->ahead)
            asked->near = passed.at == at - 1 ? passed : anchor_at(asked, at - 1);
    }
    const anchor *near = &asked->near;
    const anchor *far = &asked->far;
    double value = along(self, far, ahead);
    double margin = far->margin;
    if (ahead > far->ahead) {
        margin *= sqrt((double)ahead / far->ahead);
    } else if (ahead < far->ahead) {
        double share = (double)(ahead - near->ahead) / (far->ahead - near->ahead);
        value = share * value + (1 - share) * along(self, near, ahead);
        margin = near->margin + (margin - near->margin) * (near->at ? share : sqrt(share));
    }
    return fmax(0, fmax(0, value) + margin);
}

static int64_t steps_in(const throng_forecaster *self, double ahead_seconds)
{
    return llround(
        fmin(fmax(ahead_seconds / self->options.step_seconds, 1), 10.0 * FORECAST_MOST_AHEAD));
}

double throng_forecaster_quantile(const throng_forecaster *forecaster, double ahead_seconds,
                                  double probability)
{
    return look(&(query){.forecaster = forecaster, .probability = probability},
                steps_in(forecaster, ahead_seconds));
}

double throng_forecaster_predict(const throng_forecaster *forecaster, double ahead_seconds)
{
    return throng_forecaster_quantile(forecaster, ahead_seconds, NAN);
}

void throng_forecaster_path(const throng_forecaster *forecaster, double probability, double *values,
                            size_t count)
{
    query asked = {.forecaster = forecaster, .probability = probability};
    for (size_t index = 0; index < count; index++)
        values[index] = look(&asked, (int64_t)index + 1);
}

double throng_forecaster_peak(const throng_forecaster *forecaster, double ahead_seconds,
                              double probability)
{
    query asked = {.forecaster = forecaster, .probability = probability};
    int64_t steps = steps_in(forecaster, ahead_seconds);
    double peak = 0;
    /* Far ahead a forecast is smooth, so the strides can lengthen. */
    for (int64_t ahead = 1; ahead < steps; ahead += 1 + ahead / 6)
        peak = fmax(peak, look(&asked, ahead));
    return fmax(peak, look(&asked, steps));
}

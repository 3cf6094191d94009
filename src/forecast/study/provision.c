#include "forecast/study/provision.h"

#include "base/error.h"

#include <glib.h>
#include <math.h>

/* Forecasts are made once, at LEVELS probabilities, and the search for a margin interpolates
   between them. */
enum { LEVELS = 13, SEARCH_ROUNDS = 40 };

typedef struct replay {
    const provision_options *options;
    const double *players;
    size_t steps, startup_steps;
    double step_s;
    double *peaks; /* LEVELS for each step. */
} replay;

typedef struct fleet {
    double ready, starting;
    double *orders; /* A ring, by the step at which they will be ready. */
    size_t slots;
} fleet;

static double probability_at(double level)
{
    return 1 / (1 + exp(3 - level));
}

static double servers_for(const replay *self, double players)
{
    return ceil(players / self->options->players_per_server - 1e-6);
}

static double wanted(const replay *self, provision_policy policy, double margin, size_t step)
{
    double in_use = servers_for(self, self->players[step]);
    if (policy == PROVISION_STATIC)
        return floor(margin);
    if (policy == PROVISION_BUFFER)
        return in_use + floor(margin);
    if (policy == PROVISION_PERCENT_BUFFER)
        return ceil(in_use * (1 + margin / 100));
    int below = (int)fmin(margin, LEVELS - 2);
    const double *peaks = &self->peaks[step * LEVELS + below];
    return fmax(in_use, servers_for(self, peaks[0] + (margin - below) * (peaks[1] - peaks[0])));
}

static void resize(fleet *servers, size_t step, double target)
{
    double excess = servers->ready + servers->starting - target;
    if (excess < 0) {
        servers->orders[step % servers->slots] = -excess;
        servers->starting -= excess;
    }
    for (size_t age = 1; age < servers->slots && excess > 0 && servers->starting > 0; age++) {
        double *order = &servers->orders[(step + servers->slots - age) % servers->slots];
        double cancelled = fmin(*order, excess);
        *order -= cancelled;
        servers->starting -= cancelled;
        excess -= cancelled;
    }
    servers->ready -= fmax(excess, 0);
}

/* `result->ready` must have room. */
static void run(const replay *self, provision_policy policy, double margin,
                provision_outcome *result)
{
    *result = (provision_outcome){.margin = margin, .ready = result->ready};
    g_autofree double *orders = g_new0(double, self->startup_steps);
    fleet servers = {.orders = orders, .slots = self->startup_steps};
    double hours = self->step_s / 3600;
    double player_minutes = 0;
    size_t unseen = SIZE_MAX / 2;
    for (size_t step = 0; step < self->steps; step++) {
        double *arriving = &orders[step % servers.slots];
        servers.ready += *arriving;
        servers.starting -= *arriving;
        *arriving = 0;
        double players = self->players[step];
        result->ready[step] = NAN;
        if (isnan(players)) {
            unseen++;
            continue;
        }
        double target = wanted(self, policy, margin, step);
        /* A long gap means that recording stopped, not the game, so the fleet is taken to have kept
           up. */
        if (unseen >= self->startup_steps)
            servers.ready = target;
        unseen = 0;
        double places = servers.ready * self->options->players_per_server;
        result->ready[step] = servers.ready;
        result->idle_hours += hours * fmax(0, servers.ready - servers_for(self, players));
        result->unserved_minutes += 60 * hours * fmax(0, players - places);
        player_minutes += 60 * hours * players;
        resize(&servers, step, target);
        result->server_hours += hours * (servers.ready + servers.starting);
    }
    result->unserved_share = player_minutes > 0 ? result->unserved_minutes / player_minutes : 0;
}

static void tune(const replay *self, provision_policy policy, double most_servers,
                 provision_outcome *result)
{
    double low = 0;
    double high = policy == PROVISION_FORECAST         ? LEVELS - 1
                  : policy == PROVISION_PERCENT_BUFFER ? 1000
                                                       : most_servers + 1;
    result->ready = g_new(double, self->steps);
    for (int round = 0; round < SEARCH_ROUNDS; round++) {
        double middle = round ? (low + high) / 2 : low;
        run(self, policy, middle, result);
        if (result->unserved_share <= self->options->shortfall)
            high = middle;
        else
            low = middle;
    }
    run(self, policy, high, result);
    if (policy == PROVISION_FORECAST)
        result->margin = probability_at(high);
    else if (policy != PROVISION_PERCENT_BUFFER)
        result->margin = floor(high);
}

size_t provision_startup_steps(const series *counts, double startup_s)
{
    return (size_t)fmax(1, ceil(startup_s / counts->step_s - 1e-9));
}

static bool forecast_peaks(replay *self, const series *counts, size_t first, throng_error *error)
{
    throng_forecaster_options options = {
        .horizon_seconds = (double)self->startup_steps * self->step_s, .seed = self->options->seed};
    throng_forecaster *forecaster = study_forecaster(counts, options, error);
    if (!forecaster)
        return false;
    study_skim(forecaster, counts, first);
    study_train(forecaster, NULL);
    for (size_t step = 0; step < self->steps; step++) {
        study_observe(forecaster, counts, first + step, first + step + 1);
        for (int level = 0; level < LEVELS && !isnan(self->players[step]); level++)
            self->peaks[step * LEVELS + level] =
                throng_forecaster_peak(forecaster, options.horizon_seconds, probability_at(level));
    }
    throng_forecaster_destroy(forecaster);
    return true;
}

bool provision_compare(const series *counts, const provision_options *options,
                       provision_study *result, throng_error *error)
{
    size_t first = study_split(counts, options->holdout);
    *result = (provision_study){.first = first, .steps = counts->steps - first};
    size_t startup_steps = provision_startup_steps(counts, options->startup_s);
    if (result->steps <= startup_steps)
        return error_set(error, THRONG_INVALID,
                         "the last %zu of its %zu steps are no longer than a start-up; give more "
                         "samples or a larger --holdout",
                         result->steps, counts->steps);
    g_autofree double *peaks = g_new0(double, result->steps *LEVELS);
    replay self = {.options = options,
                   .players = counts->values + first,
                   .steps = result->steps,
                   .startup_steps = startup_steps,
                   .step_s = counts->step_s,
                   .peaks = peaks};
    if (!forecast_peaks(&self, counts, first, error))
        return false;
    double most_servers = 0;
    for (size_t step = 0; step < self.steps; step++) {
        double in_use = fmax(0, servers_for(&self, self.players[step]));
        most_servers = fmax(most_servers, in_use);
        result->needed_hours += in_use * self.step_s / 3600;
    }
    for (provision_policy policy = 0; policy < PROVISION_POLICIES; policy++)
        tune(&self, policy, most_servers, &result->outcomes[policy]);
    return true;
}

void provision_release(provision_study *result)
{
    for (provision_policy policy = 0; policy < PROVISION_POLICIES; policy++)
        g_free(result->outcomes[policy].ready);
}

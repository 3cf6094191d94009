#include "cluster/steering/crowd_forecast.h"

#include "base/error.h"
#include "forecast/ceiling.h"
#include "forecast/spatial.h"
#include "forecast/study/backtest.h"

enum {
    FORECASTS_VERSION = 1,
    LEAST_REGION_SAMPLES = FORECAST_LEAST_TO_TRAIN,
    LEAST_SPATIAL_STEPS = 30,
    SHORTEST_SPATIAL_STEP_S = 5,
    DAY_S = 86400,
    WEEK_S = 7 * DAY_S,
    LONGEST_SEED_S = 4 * WEEK_S,
};

/* The errors of many subareas do not add up, and a zone can be split in seconds. */
static const double subarea_confidence = 0.8;

typedef struct region_model {
    char name[MAX_REGION_BYTES + 1];
    throng_forecaster *forecaster;
    bool is_current; /* `rise` follows from its latest sample. */
    double rise;
} region_model;

struct crowd_forecaster {
    const steering_policy *policy;
    throng_forecaster_options options;
    region_model regions[MOST_REGIONS];
    uint32_t region_count;

    throng_spatial_options grid;
    throng_spatial *spatial;
    double spatial_step_s, spatial_due_s;
    double subarea_growth[SUBAREAS * SUBAREAS];
};

/* A few steps to a start-up, and a whole number of them to an hour. Finer ones would make weeks of
   history large, and teach it nothing more. */
static double step_for(double startup_s)
{
    return startup_s >= 1500 ? 300 : startup_s >= 600 ? 120 : 60;
}

crowd_forecaster *crowd_forecaster_create(const steering_policy *policy)
{
    crowd_forecaster *self = g_new0(crowd_forecaster, 1);
    double step_s = step_for(policy->startup_s);
    self->policy = policy;
    self->options =
        (throng_forecaster_options){.size = sizeof self->options,
                                    .predictor = policy->predictor,
                                    .step_seconds = step_s,
                                    .horizon_seconds = ceil(policy->startup_s / step_s) * step_s,
                                    .horizon_only = true};
    self->spatial_step_s = fmax(SHORTEST_SPATIAL_STEP_S, policy->startup_s / 2);
    self->grid = (throng_spatial_options){
        .size = sizeof self->grid,
        .ahead_steps = (uint32_t)ceil(policy->startup_s / self->spatial_step_s),
        .columns = SUBAREAS,
        .rows = SUBAREAS};
    return self;
}

void crowd_forecaster_destroy(crowd_forecaster *self)
{
    if (!self)
        return;
    for (uint32_t index = 0; index < self->region_count; index++)
        throng_forecaster_destroy(self->regions[index].forecaster);
    throng_spatial_destroy(self->spatial);
    g_free(self);
}

/* NULL if there are too many. */
static region_model *find_region(crowd_forecaster *self, const char *name)
{
    for (uint32_t index = 0; index < self->region_count; index++) {
        if (strcmp(self->regions[index].name, name) == 0)
            return &self->regions[index];
    }
    if (self->region_count == MOST_REGIONS)
        return NULL;
    region_model *added = &self->regions[self->region_count++];
    g_strlcpy(added->name, name, sizeof added->name);
    added->forecaster = throng_forecaster_create(&self->options, NULL);
    return added;
}

static void replace_forecaster(region_model *region, throng_forecaster *forecaster)
{
    throng_forecaster_destroy(region->forecaster);
    region->forecaster = forecaster;
    region->is_current = false;
}

static void observe_region(const crowd_forecaster *self, region_model *region, double time_s,
                           double players)
{
    throng_forecaster *model = region->forecaster;
    double step_s = self->options.step_seconds;
    double step_time_s = floor(time_s / step_s) * step_s;
    /* One that was stored while the wall clock was fast would learn nothing until that time. */
    if (!forecaster_is_empty(model) && forecaster_time(model) > step_time_s)
        model->origin_s -= forecaster_time(model) - step_time_s;
    if (region->is_current && forecaster_time(model) > step_time_s - step_s / 2)
        return;
    throng_forecaster_observe(model, step_time_s, players);
    double horizon_s = self->options.horizon_seconds;
    double rise = ceiling_peak(model, horizon_s, self->policy->confidence, 0) - players;
    /* A start-up may be shorter than a step, and errors grow as the root of the time. */
    region->rise = rise * sqrt(self->policy->startup_s / horizon_s);
    region->is_current = true;
}

static void observe_subareas(crowd_forecaster *self, const crowd_sample *sample)
{
    double players = 0;
    for (size_t index = 0; index < COUNT_OF(sample->subareas); index++)
        players += sample->subareas[index];
    if (sample->time_s < self->spatial_due_s || (!players && !self->spatial))
        return;
    self->spatial_due_s = (floor(sample->time_s / self->spatial_step_s) + 1) * self->spatial_step_s;
    if (!self->spatial)
        self->spatial = throng_spatial_create(&self->grid, NULL);
    throng_spatial_observe_counts(self->spatial, sample->subareas);
    throng_spatial_predict(self->spatial, subarea_confidence, self->subarea_growth);
    for (size_t index = 0; index < COUNT_OF(sample->subareas); index++)
        self->subarea_growth[index] /= fmax(sample->subareas[index], 1);
}

void crowd_forecaster_observe(crowd_forecaster *self, const crowd_sample *sample,
                              crowd_outlook *outlook)
{
    *outlook = (crowd_outlook){.time_s = sample->time_s};
    if (self->policy->confidence == 0)
        return;
    for (uint32_t index = 0; index < sample->region_count; index++) {
        region_model *region = find_region(self, sample->regions[index].name);
        if (!region)
            continue;
        observe_region(self, region, sample->time_s, fmin(sample->regions[index].players, 1e12));
        outlook->regions[index].is_known =
            region->forecaster->state.newest.count >= LEAST_REGION_SAMPLES;
        outlook->regions[index].rise = region->rise;
    }
    if (self->policy->predictor != THRONG_PREDICT_QUICK)
        observe_subareas(self, sample);
    outlook->knows_subareas = self->spatial && self->spatial->steps >= LEAST_SPATIAL_STEPS;
    memcpy(outlook->subarea_growth, self->subarea_growth, sizeof self->subarea_growth);
}

/* Seeding -------------------------------------------------------------------------------------- */

/* In a straight line between two samples. `place` counts in the history's steps. */
static double players_at(const crowd_history *past, double place)
{
    uint32_t before = (uint32_t)place;
    double share = place - before;
    if (share == 0 || before + 1 >= past->count)
        return past->players[MIN(before, past->count - 1)];
    return past->players[before] + share * (past->players[before + 1] - past->players[before]);
}

static double sample_at(const throng_forecaster *model, double time_s)
{
    int64_t step = llround((time_s - model->origin_s) / model->options.step_seconds);
    return history_observed(&model->past, step) ? history_value(&model->past, step) : NAN;
}

/* The models look back a day and a week, and must not find a gap there. So an old history is moved
   on until it reaches the present: by whole weeks, if a week of it is then left. */
static double shift_for(double age_s, double length_s)
{
    double period_s = length_s >= 2 * WEEK_S ? WEEK_S : DAY_S;
    return age_s < DAY_S ? 0 : ceil(age_s / period_s) * period_s;
}

static void seed_region(const crowd_forecaster *self, region_model *region,
                        const crowd_history *past, double share, double now_s)
{
    double step_s = self->options.step_seconds;
    double length_s = (past->count - 1) * past->step_s;
    double from_s = past->start_s + shift_for(now_s - past->start_s - length_s, length_s);
    double first_s = ceil(fmax(from_s, now_s - LONGEST_SEED_S) / step_s) * step_s;
    series counts = {.start_s = first_s,
                     .step_s = step_s,
                     .steps = (size_t)fmax(0, floor((now_s - first_s) / step_s))};
    g_autofree double *values = g_new(double, counts.steps);
    for (size_t step = 0; step < counts.steps; step++) {
        double time_s = first_s + (double)step * step_s;
        values[step] = time_s <= from_s + length_s
                           ? share * players_at(past, (time_s - from_s) / past->step_s)
                           : sample_at(region->forecaster, time_s);
    }
    counts.values = values;
    replace_forecaster(region, throng_forecaster_create(&self->options, NULL));
    study_skim(region->forecaster, &counts, counts.steps);
    study_train(region->forecaster, NULL);
}

void crowd_forecaster_seed(crowd_forecaster *self, const crowd_history *past,
                           const crowd_sample *now)
{
    double players = 0;
    for (uint32_t index = 0; index < now->region_count; index++)
        players += now->regions[index].players;
    for (uint32_t index = 0; index < now->region_count; index++) {
        const char *name = now->regions[index].name;
        region_model *region = find_region(self, name);
        if (!region || (*past->region && strcmp(past->region, name) != 0))
            continue;
        double share = players ? now->regions[index].players / players : 1.0 / now->region_count;
        seed_region(self, region, past, *past->region ? 1 : share, now->time_s);
    }
}

/* forecasts := u8 version, blob spatial, (text region, blob forecaster)* ----------------------- */

void crowd_forecaster_save(const crowd_forecaster *self, buffer *out)
{
    size_t size = 0;
    g_autofree void *spatial = self->spatial ? throng_spatial_save(self->spatial, &size) : NULL;
    put_u8(out, FORECASTS_VERSION);
    put_blob(out, spatial, size);
    for (uint32_t index = 0; index < self->region_count; index++) {
        g_autofree void *bytes = throng_forecaster_save(self->regions[index].forecaster, &size);
        put_text(out, self->regions[index].name);
        put_blob(out, bytes, size);
    }
}

/* After a change of `startup_seconds` or `predictor`, it learns again from the samples it holds. */
static throng_forecaster *fit_to_options(const crowd_forecaster *self, throng_forecaster *stored)
{
    if (stored->options.predictor == self->options.predictor &&
        stored->options.step_seconds == self->options.step_seconds &&
        stored->options.horizon_seconds == self->options.horizon_seconds)
        return stored;
    throng_forecaster *fresh = throng_forecaster_create(&self->options, NULL);
    double step_s = self->options.step_seconds;
    const history *past = &stored->past;
    for (int64_t step = history_oldest(past); step <= past->newest; step++) {
        double time_s = stored->origin_s + (double)step * stored->options.step_seconds;
        if (history_observed(past, step))
            throng_forecaster_observe(fresh, floor(time_s / step_s) * step_s,
                                      history_value(past, step));
    }
    throng_forecaster_destroy(stored);
    return fresh;
}

bool crowd_forecaster_load(crowd_forecaster *self, cursor in, throng_error *error)
{
    uint32_t version = take_u8(&in);
    if (version > FORECASTS_VERSION)
        return error_set(error, THRONG_INVALID,
                         "the stored forecasts are of version %u, and this release reads %d; "
                         "upgrade Throng",
                         version, FORECASTS_VERSION);
    cursor bytes = take_blob(&in);
    throng_spatial *spatial = bytes.left ? throng_spatial_load(bytes.at, bytes.left, NULL) : NULL;
    bool fits = spatial && spatial->options.ahead_steps == self->grid.ahead_steps &&
                spatial->cells == SUBAREAS * SUBAREAS;
    throng_spatial_destroy(fits ? self->spatial : spatial);
    self->spatial = fits ? spatial : self->spatial;
    while (in.left) {
        char name[MAX_REGION_BYTES + 1];
        take_text(&in, name, sizeof name);
        bytes = take_blob(&in);
        region_model *region = bytes.left ? find_region(self, name) : NULL;
        throng_forecaster *stored =
            region ? throng_forecaster_load(bytes.at, bytes.left, NULL) : NULL;
        if (stored)
            replace_forecaster(region, fit_to_options(self, stored));
    }
    return true;
}

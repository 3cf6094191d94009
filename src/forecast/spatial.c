#include "forecast/spatial.h"

#include "base/error.h"
#include "base/options.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { KEPT_EXAMPLES = 1 << 18, LEAST_STEPS_TO_TRAIN = 20, MOST_LEARNED_A_STEP = 256 };

static const archive_format format = {
    .magic = "THRGSPAT", .version = 1, .noun = "spatial forecast model"};
static const float mean_steps[SPATIAL_MEANS] = {4, 20, 200};

static bool settle_options(throng_spatial_options *options, throng_error *error)
{
    options->size = sizeof *options;
    options->ahead_steps = options->ahead_steps ? options->ahead_steps : 1;
    options->columns = options->columns ? options->columns : 8;
    options->rows = options->rows ? options->rows : 8;
    if (options->min_x == 0 && options->min_y == 0 && options->max_x == 0 && options->max_y == 0) {
        options->max_x = 1;
        options->max_y = 1;
    }
    double width = options->max_x - options->min_x;
    double height = options->max_y - options->min_y;
    if (options->ahead_steps > SPATIAL_MOST_AHEAD)
        return error_set(error, THRONG_INVALID, "ahead_steps is %u; use up to %d, and longer steps",
                         options->ahead_steps, SPATIAL_MOST_AHEAD);
    if (options->columns > SPATIAL_MOST_SIDE || options->rows > SPATIAL_MOST_SIDE)
        return error_set(error, THRONG_INVALID, "columns and rows are %u and %u; use up to %d",
                         options->columns, options->rows, SPATIAL_MOST_SIDE);
    if (!(width > 0 && height > 0 && isfinite(width * height)))
        return error_set(error, THRONG_INVALID,
                         "the bounds are %g by %g; put max_x and max_y above min_x and min_y",
                         width, height);
    if (!(options->overlap >= 0 && options->overlap <= 0.5))
        return error_set(error, THRONG_INVALID, "overlap is %g; use 0 to 0.5", options->overlap);
    return true;
}

throng_spatial *throng_spatial_create(const throng_spatial_options *options, throng_error *error)
{
    throng_spatial_options own;
    if (!options_copy(&own, sizeof own, options, error) || !settle_options(&own, error))
        return NULL;
    throng_spatial *self = memory_new(1, sizeof *self);
    self->options = own;
    self->cells = (int64_t)own.columns * own.rows;
    self->kept = KEPT_EXAMPLES / self->cells + own.ahead_steps + LEAST_STEPS_TO_TRAIN;
    self->ring = memory_new(self->kept * self->cells, sizeof *self->ring);
    learner_start(&self->model, own.seed);
    return self;
}

void throng_spatial_destroy(throng_spatial *spatial)
{
    if (!spatial)
        return;
    tracker_release(&spatial->seen);
    free(spatial->ring);
    free(spatial);
}

/* An example is numbered by its subarea and the step of its outcome. */
static bool get_example(const void *source, int64_t number, example *result)
{
    const throng_spatial *self = source;
    int64_t step = number / self->cells;
    int64_t cell = number % self->cells;
    if (!spatial_is_outcome(self, step))
        return false;
    int64_t start = step - self->options.ahead_steps;
    spatial_describe(self, start, cell, result);
    float before = spatial_at(self, start)[cell].counts.of[TALLY_HERE];
    result->change = (spatial_at(self, step)[cell].counts.of[TALLY_HERE] - before) / result->scale;
    return true;
}

static examples examples_before(const throng_spatial *self, int64_t end)
{
    int64_t oldest = self->steps > self->kept ? self->steps - self->kept : 0;
    return (examples){.source = self,
                      .get = get_example,
                      .first = (oldest + self->options.ahead_steps) * self->cells,
                      .end = end};
}

static learned poll_at(const throng_spatial *self, int64_t step, int64_t cell, float *scale)
{
    example now;
    spatial_describe(self, step, cell, &now);
    *scale = now.scale;
    learned change = learner_predict(&self->model, &now);
    double count = spatial_at(self, step)[cell].counts.of[TALLY_HERE];
    return (learned){.linear = fmax(0, count + change.linear),
                     .neural = fmax(0, count + change.neural)};
}

learned spatial_poll(const throng_spatial *self, int64_t cell)
{
    float scale;
    return poll_at(self, self->steps - 1, cell, &scale);
}

/* Scores the forecasts that are due at a step, learns from it, and makes new ones. */
static void live_through(throng_spatial *self, int64_t step)
{
    subarea *now = spatial_at(self, step);
    assert(now);
    const subarea *then =
        spatial_is_outcome(self, step) ? spatial_at(self, step - self->options.ahead_steps) : NULL;
    /* A large grid is sampled, so that a step takes a bounded time to learn. */
    double share = (double)MOST_LEARNED_A_STEP / self->cells;
    for (int64_t cell = 0; then && cell < self->cells; cell++) {
        if (then[cell].spread > 0)
            bands_add(&self->errors,
                      (now[cell].counts.of[TALLY_HERE] - then[cell].predicted) / then[cell].spread,
                      1);
        if (random_chance(&self->model.random, share) && !learner_in_training(&self->model)) {
            examples known = examples_before(self, step * self->cells + cell + 1);
            learner_follow(&self->model, &known);
        }
    }
    for (int64_t cell = 0; cell < self->cells; cell++)
        now[cell].predicted = poll_at(self, step, cell, &now[cell].spread).neural;
}

static void add_step(throng_spatial *self, const tally *tallies)
{
    int64_t step = self->steps++;
    subarea *now = spatial_at(self, step);
    assert(now);
    const subarea *before = spatial_at(self, step - 1);
    uint32_t unbroken =
        before && !self->is_in_gap ? before->unbroken + (before->unbroken < SPATIAL_MOST_AHEAD) : 0;
    self->is_in_gap = false;
    for (int64_t cell = 0; cell < self->cells; cell++) {
        now[cell] = (subarea){.counts = tallies[cell], .unbroken = unbroken};
        for (int mean = 0; mean < SPATIAL_MEANS; mean++) {
            float old = before ? before[cell].means[mean] : 0;
            float gap = tallies[cell].of[TALLY_HERE] - old;
            /* A mean that faded for ever would become denormal, and slow. */
            float moved = old + gap / fminf(self->steps, mean_steps[mean]);
            now[cell].means[mean] = moved > 1e-6F ? moved : 0;
        }
    }
    live_through(self, step);
}

void spatial_note_gap(throng_spatial *self)
{
    self->is_in_gap = true;
    /* Where they were before it says nothing of their velocities. */
    tracker_release(&self->seen);
    self->seen = (tracker){0};
}

void throng_spatial_observe(throng_spatial *spatial, const throng_sighting *entities, size_t count)
{
    tally *tallies = memory_new(spatial->cells, sizeof *tallies);
    subareas_count(&spatial->options, &spatial->seen, entities, count, tallies);
    add_step(spatial, tallies);
    free(tallies);
}

void throng_spatial_observe_counts(throng_spatial *spatial, const double *counts)
{
    tally *tallies = memory_new(spatial->cells, sizeof *tallies);
    for (int64_t cell = 0; cell < spatial->cells; cell++) {
        for (tally_kind kind = 0; kind < TALLY_MOVING; kind++)
            tallies[cell].of[kind] = fmin(fmax(counts[cell], 0), 1e9);
    }
    add_step(spatial, tallies);
    free(tallies);
}

void throng_spatial_predict(const throng_spatial *spatial, double probability, double *counts)
{
    const subarea *now = spatial_at(spatial, spatial->steps - 1);
    double margin = probability == 0.5 ? 0 : bands_quantile(&spatial->errors, probability);
    if (spatial->errors.count < 100)
        margin = bands_guess(probability);
    for (int64_t cell = 0; cell < spatial->cells; cell++)
        counts[cell] = now ? fmax(0, now[cell].predicted + margin * now[cell].spread) : 0;
}

throng_training throng_spatial_train(throng_spatial *spatial)
{
    if (spatial->steps < spatial->options.ahead_steps + LEAST_STEPS_TO_TRAIN)
        return (throng_training){.converged = true, .amplitude = 1};
    examples known = examples_before(spatial, spatial->steps * spatial->cells);
    learner_train(&spatial->model, &known, true);
    if (spatial->model.training.converged) {
        for (int64_t step = learner_split(&known) / spatial->cells; step < spatial->steps; step++)
            live_through(spatial, step);
    }
    return spatial->model.training;
}

static void archive_model(throng_spatial *self, archive *file)
{
    ARCHIVE(file, self->errors);
    learner_archive(&self->model, file);
}

void *throng_spatial_save(const throng_spatial *spatial, size_t *size)
{
    throng_spatial *self = (throng_spatial *)spatial; /* Writing changes nothing. */
    archive file = archive_begin_writing(&format);
    ARCHIVE(&file, self->options);
    archive_model(self, &file);
    return archive_end_writing(&file, size);
}

throng_spatial *throng_spatial_load(const void *bytes, size_t size, throng_error *error)
{
    archive file;
    if (!archive_begin_reading(&file, &format, bytes, size, error))
        return NULL;
    throng_spatial_options options;
    ARCHIVE(&file, options);
    options.size = sizeof options;
    throng_spatial *self = throng_spatial_create(&options, error);
    if (!self)
        return NULL;
    archive_model(self, &file);
    if (archive_end_reading(&file, &format, error))
        return self;
    throng_spatial_destroy(self);
    return NULL;
}

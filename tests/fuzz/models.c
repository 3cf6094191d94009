/* Saved forecast models. An input lacks the checksum, and the weights of a model that learns. */
#include "forecast/learner.h"
#include "fuzz/fuzz.h"

#include <math.h>
#include <xxhash.h>

enum {
    CHECKSUM_BYTES = 8,
    WEIGHT_BYTES = offsetof(learner, training) - offsetof(learner, line),
    AFTER_WEIGHTS = offsetof(learner, simd) - offsetof(learner, training),
};

static learner untrained;

static buffer complete(cursor in, bool learns)
{
    buffer model = {0};
    if (learns && in.left > AFTER_WEIGHTS) {
        cursor before = take_span(&in, in.left - AFTER_WEIGHTS);
        put_bytes(&model, before.at, before.left);
        put_bytes(&model, &untrained.line, WEIGHT_BYTES);
    }
    put_bytes(&model, in.at, in.left);
    put_u64(&model, XXH3_64bits(model.items, model.count));
    return model;
}

static void feed(throng_forecaster *forecaster, int first_step, int count)
{
    for (int step = first_step; step < first_step + count; step++)
        throng_forecaster_observe(forecaster, 60 * step, 100 + 30 * sin(step));
}

static void use_forecaster(buffer model)
{
    throng_forecaster *forecaster = throng_forecaster_load(model.items, model.count, NULL);
    free(model.items);
    if (!forecaster)
        return;
    double path[4];
    throng_forecaster_path(forecaster, 0.9, path, COUNT_OF(path));
    feed(forecaster, 8, 6);
    throng_forecaster_predict(forecaster, 600);
    throng_forecaster_servers(forecaster, 100, 120, 0.95);
    throng_forecaster_destroy(forecaster);
}

static void classic_model(cursor in)
{
    use_forecaster(complete(in, false));
}

static void learning_model(cursor in)
{
    use_forecaster(complete(in, true));
}

static void spatial_model(cursor in)
{
    static double counts[128 * 128];
    buffer model = complete(in, true);
    throng_spatial *spatial = throng_spatial_load(model.items, model.count, NULL);
    free(model.items);
    if (!spatial)
        return;
    for (int step = 0; step < 2; step++)
        throng_spatial_observe(spatial, &(throng_sighting){1, 0.4 * step, 0.5}, 1);
    throng_spatial_predict(spatial, 0.9, counts);
    throng_spatial_destroy(spatial);
}

fuzz_parser *const fuzz_parsers[] = {classic_model, learning_model, spatial_model, NULL};

/* Takes the bytes. */
static void seed(fuzz_parser *parser, uint8_t *saved, size_t size)
{
    size -= CHECKSUM_BYTES;
    if (parser != classic_model) {
        size -= WEIGHT_BYTES;
        uint8_t *end = saved + size - AFTER_WEIGHTS;
        memmove(end, end + WEIGHT_BYTES, AFTER_WEIGHTS);
    }
    fuzz_seed(parser, cursor_over(saved, size));
    free(saved);
}

static void seed_forecaster(fuzz_parser *parser, throng_predictor predictor, int samples)
{
    throng_forecaster_options options = {.size = sizeof options,
                                         .predictor = predictor,
                                         .horizon_seconds = 120,
                                         .period_seconds = 180,
                                         .horizon_only = true};
    throng_forecaster *forecaster = throng_forecaster_create(&options, NULL);
    feed(forecaster, 0, samples);
    size_t size;
    uint8_t *saved = throng_forecaster_save(forecaster, &size);
    seed(parser, saved, size);
    throng_forecaster_destroy(forecaster);
}

void fuzz_prepare(void)
{
    learner_start(&untrained, 1);
    seed_forecaster(classic_model, THRONG_PREDICT_QUICK, 0);
    seed_forecaster(classic_model, THRONG_PREDICT_QUICK, 5);
    seed_forecaster(classic_model, THRONG_PREDICT_SEASONAL, 8);
    seed_forecaster(learning_model, THRONG_PREDICT_AUTO, 8);

    throng_spatial_options options = {.size = sizeof options, .columns = 2, .rows = 2};
    throng_spatial *spatial = throng_spatial_create(&options, NULL);
    size_t size;
    uint8_t *saved = throng_spatial_save(spatial, &size);
    seed(spatial_model, saved, size);
    throng_spatial_destroy(spatial);
}

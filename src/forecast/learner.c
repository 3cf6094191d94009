#include "forecast/learner.h"

#include <math.h>
#include <stdlib.h>

enum {
    REGRESSION_PASSES = 5,
    SOLVE_EVERY = 16,
    REHEARSE_EVERY = 4,
    LEAST_FOR_NETWORKS = 128,
    LEAST_ERA = 4096,
    LONGEST_ERA = 16384,
    LONGEST_TEST = 5000,
    PATIENCE_ERAS = 5,
};

static const double test_share = 0.15;
static const double remembered_examples = 20000, examples_for_trust = 1000;
static const float training_rate = 0.002F, following_rate = 0.001F;

void learner_start(learner *model, uint64_t seed)
{
    memset(model, 0, sizeof *model);
    model->random = random_stream(seed, 0);
    model->training.amplitude = 1;
    model->simd = simd_best();
    for (int index = 0; index < LEARNER_NETWORKS; index++)
        network_start(&model->networks[index], &model->random);
}

/* Nearly straight for usual sizes, and bounded for any. */
static float squash(float size)
{
    return size / sqrtf(1 + size * size / 16);
}

/* RTF's signal expander: what the networks see of an example. */
static void expand(const learner *model, const example *now, double linear, float *inputs)
{
    for (int index = 0; index < REGRESSION_INPUTS; index++)
        inputs[index] = squash(now->signals[index] / ((float)model->signal_sizes[index] + 1e-9F));
    memcpy(&inputs[REGRESSION_INPUTS], now->settings, sizeof now->settings);
    inputs[NETWORK_INPUTS - 2] = squash(linear / (4 * model->error_size + 1e-9));
    inputs[NETWORK_INPUTS - 1] = 1;
}

static double follow_line(const learner *model, const example *now)
{
    return now->usual + regression_predict(&model->line, now->signals);
}

void learner_expand(const learner *model, const example *now, float *inputs)
{
    expand(model, now, follow_line(model, now), inputs);
}

learned learner_predict(const learner *model, const example *now)
{
    double linear = follow_line(model, now);
    double correction = 0;
    if (model->networks[0].steps > 0) {
        float inputs[NETWORK_INPUTS];
        expand(model, now, linear, inputs);
        for (int index = 0; index < LEARNER_NETWORKS; index++)
            correction += network_predict(&model->networks[index].averaged, inputs, model->simd);
    }
    /* With few examples a network would fit the noise. */
    double trust = model->seen / (model->seen + examples_for_trust);
    double neural = linear + trust * correction / LEARNER_NETWORKS * model->error_size;
    return (learned){.linear = linear * now->scale,
                     .neural = neural * model->training.amplitude * now->scale};
}

/* The signals improve as the rhythms are learned, so a young model forgets quickly. */
static double memory_of(double seen)
{
    return fmin(100 + seen * 0.25, remembered_examples);
}

/* Weighing an example by the inverse of its error turns least squares into least absolute error. */
static void regress(learner *model, const example *now)
{
    double error = fabs(now->change - follow_line(model, now));
    model->seen++;
    double rate = 1 / fmin(model->seen, remembered_examples);
    model->error_size += (error - model->error_size) * rate;
    model->scale_size += (now->scale - model->scale_size) * rate;
    double oddness = 0;
    for (int index = 0; index < REGRESSION_INPUTS; index++) {
        double *size = &model->signal_sizes[index];
        if (now->signals[index] != 0)
            *size += (fabsf(now->signals[index]) - *size) / (model->line.counts[index] + 1);
        oddness += fabsf(now->signals[index]) / (*size + 1e-9) / REGRESSION_INPUTS;
    }
    /* An example with far larger signals than usual, such as an outage, would bend the line. */
    double weight = now->scale / model->scale_size / (fmax(error, 0.5 * model->error_size) + 1e-9);
    if ((uint64_t)model->seen % SOLVE_EVERY == 0)
        regression_fade(&model->line, 1 - SOLVE_EVERY / memory_of(model->seen));
    regression_add(&model->line, now->signals, REGRESSION_INPUTS, now->change - now->usual,
                   weight / fmax(1, oddness / 2));
}

/* A gap leaves its place in the batch empty. */
static void rehearse(learner *model, const examples *known, const int64_t numbers[NETWORK_BATCH],
                     float rate)
{
    network_batch batch = {0};
    for (int item = 0; item < NETWORK_BATCH; item++) {
        example then;
        if (!known->get(known->source, numbers[item], &then))
            continue;
        double linear = follow_line(model, &then);
        expand(model, &then, linear, batch.inputs[item]);
        batch.targets[item] = (then.change - linear) / (model->error_size + 1e-9);
        batch.importance[item] = fmin(then.scale / model->scale_size, 4);
    }
    for (int index = 0; index < LEARNER_NETWORKS; index++)
        network_learn(&model->networks[index], &batch, rate, model->simd);
}

void learner_follow(learner *model, const examples *known)
{
    example now;
    if (!known->get(known->source, known->end - 1, &now))
        return;
    regress(model, &now);
    uint64_t seen = (uint64_t)model->seen;
    if (seen % SOLVE_EVERY == 0) {

        regression_solve(&model->line);
    }
    if (seen >= LEAST_FOR_NETWORKS && seen % REHEARSE_EVERY == 0) {
        int64_t numbers[NETWORK_BATCH];
        for (int item = 0; item < NETWORK_BATCH; item++) {
            /* Squaring favours the recent. */
            double age = random_unit(&model->random);
            numbers[item] = known->end - 1 - (int64_t)(age * age * (known->end - known->first));
        }
        rehearse(model, known, numbers, following_rate);
    }
}

int64_t learner_split(const examples *known)
{
    return known->end - (int64_t)((known->end - known->first) * test_share);
}

bool learner_in_training(const learner *model)
{
    return model->training.era > 0 && !model->training.converged;
}

/* A stride that takes at most `most` of `count` examples. It is prime to most periods, so it does
   not keep to one hour or one place. */
static int64_t stride_for(int64_t count, int64_t most)
{
    int64_t stride = (count + most - 1) / most;
    while (stride > 1 && (stride % 2 == 0 || stride % 3 == 0 || stride % 5 == 0 || stride % 7 == 0))
        stride++;
    return stride > 1 ? stride : 1;
}

static void fit_line(learner *model, const examples *known)
{
    int64_t stride = stride_for(known->end - known->first, 4 * LONGEST_ERA);
    for (int pass = 0; pass < REGRESSION_PASSES; pass++) {
        regression_fade(&model->line, 0);
        model->seen = 0;
        for (int64_t number = known->first; number < known->end; number += stride) {
            example then;
            if (known->get(known->source, number, &then))
                regress(model, &then);
        }
        regression_solve(&model->line);
    }
}

static void present_examples(learner *model, const examples *known)
{
    int64_t count = known->end - known->first;
    int64_t length = count < LEAST_ERA ? LEAST_ERA : count > LONGEST_ERA ? LONGEST_ERA : count;
    for (int64_t done = 0; done < length; done += NETWORK_BATCH) {
        int64_t numbers[NETWORK_BATCH];
        for (int item = 0; item < NETWORK_BATCH; item++)
            numbers[item] = known->first + (int64_t)random_below(&model->random, count);
        rehearse(model, known, numbers, training_rate);
    }
}

enum { AMPLITUDES = 21 };

static double amplitude_of(int index)
{
    return 1 + 0.025 * (index - (AMPLITUDES - 1) * 0.5);
}

/* The mean error of the neural predictor at each amplitude. */
static void measure(const learner *model, const examples *known, double errors[AMPLITUDES])
{
    memset(errors, 0, AMPLITUDES * sizeof *errors);
    int64_t stride = stride_for(known->end - known->first, LONGEST_TEST);
    double count = 0;
    for (int64_t number = known->first; number < known->end; number += stride) {
        example then;
        if (!known->get(known->source, number, &then))
            continue;
        double predicted = learner_predict(model, &then).neural;
        for (int index = 0; index < AMPLITUDES; index++)
            errors[index] += fabs(then.change * then.scale - amplitude_of(index) * predicted);
        count++;
    }
    for (int index = 0; index < AMPLITUDES; index++)
        errors[index] /= fmax(count, 1);
}

static double mean_error(const learner *model, const examples *known)
{
    double errors[AMPLITUDES];
    measure(model, known, errors);
    return errors[AMPLITUDES / 2];
}

/* RTF's amplitude calibration. The fewer examples the correction rests on, the less of it is taken.
 */
static void calibrate(learner *model, const examples *test)
{
    double errors[AMPLITUDES];
    measure(model, test, errors);
    int best = AMPLITUDES / 2;
    for (int index = 0; index < AMPLITUDES; index++)
        best = errors[index] < errors[best] ? index : best;
    double count = test->end - test->first;
    model->training.amplitude =
        1 + (amplitude_of(best) - 1) * count / (count + 3 * examples_for_trust);
}

static void keep_if_best(learner *model)
{
    if (model->training.era > 1 && model->training.test_error >= 0.999 * model->best_error)
        return;
    model->best_error = model->training.test_error;
    model->best_era = model->training.era;
    for (int index = 0; index < LEARNER_NETWORKS; index++)
        model->best[index] = model->networks[index].averaged;
}

void learner_train(learner *model, const examples *known, bool with_networks)
{
    examples training = *known;
    examples test = *known;
    test.first = learner_split(known);
    training.end = test.first;
    if (!learner_in_training(model)) {
        learner_start(model, random_next(&model->random));
        fit_line(model, &training);
    } else {
        present_examples(model, &training);
    }
    throng_training *state = &model->training;
    state->era++;
    state->training_error = mean_error(model, &training);
    state->test_error = mean_error(model, &test);
    keep_if_best(model);
    if (with_networks && state->era < LEARNER_MOST_ERAS &&
        state->era - model->best_era < PATIENCE_ERAS)
        return;
    for (int index = 0; index < LEARNER_NETWORKS; index++) {
        model->networks[index].current = model->best[index];
        model->networks[index].averaged = model->best[index];
    }
    calibrate(model, &test);
    state->converged = true;
}

void learner_archive(learner *model, archive *file)
{
    archive_bytes(file, model, offsetof(learner, simd));
    /* Only these two are used as counts. The other fields are safe whatever they hold. */
    if (!(model->seen >= 0 && model->seen <= 1e18) ||
        (uint64_t)model->best_era > model->training.era)
        cursor_fail(&file->in);
}

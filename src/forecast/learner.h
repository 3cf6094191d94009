/* The linear and neural predictors, for any examples.

       signals ──┬──▶ regression ──────────────┬──▶ linear
                 └──▶ expander ──▶ 3 networks ─┴──▶ × amplitude ──▶ neural

   The networks learn what the regression leaves over, so they start from a good answer. */
#pragma once

#include "forecast/archive.h"
#include "forecast/network.h"
#include "forecast/regression.h"

#include <throng/forecast.h>

enum { LEARNER_MOST_ERAS = 40 };
enum { LEARNER_NETWORKS = 3, LEARNER_SETTINGS = NETWORK_INPUTS - REGRESSION_INPUTS - 2 };

typedef struct example {
    float signals[REGRESSION_INPUTS]; /* In units of `scale`. */
    float settings[LEARNER_SETTINGS]; /* For the networks alone, and of about size 1. */
    float usual;  /* The change to expect before anything is learned, in units of `scale`. */
    float change; /* What followed, in units of `scale`. */
    float scale;
} example;

/* Examples numbered in order of time, from `first` up to but not `end`. */
typedef struct examples {
    const void *source;
    bool (*get)(const void *source, int64_t number, example *result); /* False for a gap. */
    int64_t first, end;
} examples;

typedef struct learner {
    /* Saved as it stands, down to `simd`. */
    rng random;
    double seen;
    double signal_sizes[REGRESSION_INPUTS], error_size,
        scale_size; /* Running means, of signals that are not 0. */
    regression line;
    network networks[LEARNER_NETWORKS];
    network_weights best[LEARNER_NETWORKS];
    throng_training training;
    double best_error;
    int64_t best_era;

    simd_level simd;
} learner;

typedef struct learned {
    double linear, neural; /* Changes, no longer in units of `scale`. */
} learned;

void learner_start(learner *model, uint64_t seed);
learned learner_predict(const learner *model, const example *now);
/* Writes the NETWORK_INPUTS that the networks see of an example. */
void learner_expand(const learner *model, const example *now, float *inputs);
/* Learns from the last of `known`, which is new, and goes over some of the others again. */
void learner_follow(learner *model, const examples *known);

/* Where the examples for training end and those for testing begin. */
int64_t learner_split(const examples *known);
/* True between the first era and convergence. */
bool learner_in_training(const learner *model);
/* Runs an era, the first if it is not in training. Once it has converged, the test examples have
   yet to be followed. */
void learner_train(learner *model, const examples *known, bool with_networks);
void learner_archive(learner *model, archive *file);

/* A network with one hidden layer of rectified units, trained by Adam for absolute error. Every
   SIMD level adds in the same order, and so gives the same bits. */
#pragma once

#include "base/random.h"
#include "base/simd.h"

enum { NETWORK_INPUTS = 72, NETWORK_UNITS = 48, NETWORK_BATCH = 32 };

/* A row for each input, and then the row that weighs the units into the output. One input should
   be constant, to serve as the bias. */
typedef struct network_weights {
    float rows[NETWORK_INPUTS + 1][NETWORK_UNITS];
} network_weights;

typedef struct network {
    network_weights current, momentum, variance;
    network_weights averaged; /* Over the latest steps. Predicts better than `current`. */
    double steps;
} network;

typedef struct network_batch {
    float inputs[NETWORK_BATCH][NETWORK_INPUTS];
    float targets[NETWORK_BATCH];
    float importance[NETWORK_BATCH];
} network_batch;

/* It predicts 0 at first. */
void network_start(network *net, rng *random);
float network_predict(const network_weights *weights, const float *inputs, simd_level simd);
/* Returns the loss, summed over the batch: absolute error, rounded off near 0. */
double network_gradient(const network_weights *weights, const network_batch *batch,
                        network_weights *gradient, simd_level simd);
void network_learn(network *net, const network_batch *batch, float rate, simd_level simd);

#include "forecast/network.h"

#include "base/parallel.h"

#include <math.h>
#include <string.h>

enum { OUTPUT_ROW = NETWORK_INPUTS, LANES = 8 };

typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

static const float rounding = 0.1F, weight_decay = 0.15F;
static const double averaged_steps = 300;

void network_start(network *net, rng *random)
{
    memset(net, 0, sizeof *net);
    for (int input = 0; input < NETWORK_INPUTS; input++) {
        for (int unit = 0; unit < NETWORK_UNITS; unit++)
            net->current.rows[input][unit] = random_between(random, -1, 1) / sqrt(NETWORK_INPUTS);
    }
    net->averaged = net->current;
}

/* Sums `count` rows, each times a factor. The factors lie `stride` apart. */
KERNEL_INLINE void combine_rows(const float (*rows)[NETWORK_UNITS], const float *factors, int count,
                                int stride, float *result)
{
    lanes sums[NETWORK_UNITS / LANES] = {0};
    for (int row = 0; row < count; row++) {
        const lanes *parts = (const lanes *)rows[row];
#pragma GCC unroll 8
        for (int part = 0; part < NETWORK_UNITS / LANES; part++)
            sums[part] += factors[row * stride] * parts[part];
    }
#pragma GCC unroll 8
    for (int part = 0; part < NETWORK_UNITS / LANES; part++)
        ((lanes *)result)[part] = sums[part];
}

KERNEL_INLINE float forward(const network_weights *weights, const float *inputs,
                            float *restrict units)
{
    combine_rows(weights->rows, inputs, NETWORK_INPUTS, 1, units);
    for (int unit = 0; unit < NETWORK_UNITS; unit++)
        units[unit] = units[unit] > 0 ? units[unit] : 0;
    lanes sums = {0};
    for (int part = 0; part < NETWORK_UNITS / LANES; part++)
        sums += ((const lanes *)units)[part] * ((const lanes *)weights->rows[OUTPUT_ROW])[part];
    return ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
           ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

KERNEL_INLINE double backward(const network_weights *weights, const network_batch *batch,
                              network_weights *gradient)
{
    float units[NETWORK_BATCH][NETWORK_UNITS], blame[NETWORK_BATCH][NETWORK_UNITS];
    float slopes[NETWORK_BATCH];
    double loss = 0;
    for (int item = 0; item < NETWORK_BATCH; item++) {
        float error = forward(weights, batch->inputs[item], units[item]) - batch->targets[item];
        float size = sqrtf(error * error + rounding * rounding);
        loss += batch->importance[item] * size;
        slopes[item] = batch->importance[item] * error / size;
        for (int unit = 0; unit < NETWORK_UNITS; unit++)
            blame[item][unit] = slopes[item] * weights->rows[OUTPUT_ROW][unit];
        for (int unit = 0; unit < NETWORK_UNITS; unit++)
            blame[item][unit] = units[item][unit] > 0 ? blame[item][unit] : 0;
    }
    const float *inputs = (const float *)batch->inputs;
    for (int input = 0; input < NETWORK_INPUTS; input++)
        combine_rows(blame, inputs + input, NETWORK_BATCH, NETWORK_INPUTS, gradient->rows[input]);
    combine_rows(units, slopes, NETWORK_BATCH, 1, gradient->rows[OUTPUT_ROW]);
    return loss;
}

KERNEL_INLINE void descend(network *restrict net, const network_weights *restrict gradient,
                           float rate)
{
    net->steps++;
    float momentum_rate = 1 / fmin(net->steps, 10);
    float variance_rate = 1 / fmin(net->steps, 500);
    float average_rate = 1 / fmin(1 + net->steps / 4, averaged_steps);
    for (int row = 0; row <= OUTPUT_ROW; row++) {
        for (int unit = 0; unit < NETWORK_UNITS; unit++) {
            /* The small terms keep idle weights from fading into denormal numbers, which are slow.
             */
            float slope = gradient->rows[row][unit] + 1e-12F;
            float *momentum = &net->momentum.rows[row][unit];
            float *variance = &net->variance.rows[row][unit];
            float *weight = &net->current.rows[row][unit];
            float *averaged = &net->averaged.rows[row][unit];
            *momentum += (slope - *momentum) * momentum_rate;
            *variance += (slope * slope + 1e-6F - *variance) * variance_rate;
            *weight -= rate * (*momentum / sqrtf(*variance) + weight_decay * *weight);
            *averaged += (*weight - *averaged) * average_rate;
        }
    }
}

KERNEL_TARGET static float forward_wide(const network_weights *weights, const float *inputs,
                                        float *units)
{
    return forward(weights, inputs, units);
}

KERNEL_TARGET static double backward_wide(const network_weights *weights,
                                          const network_batch *batch, network_weights *gradient)
{
    return backward(weights, batch, gradient);
}

KERNEL_TARGET static void descend_wide(network *net, const network_weights *gradient, float rate)
{
    descend(net, gradient, rate);
}

float network_predict(const network_weights *weights, const float *inputs, simd_level simd)
{
    float units[NETWORK_UNITS];
    return simd >= SIMD_AVX2 ? forward_wide(weights, inputs, units)
                             : forward(weights, inputs, units);
}

double network_gradient(const network_weights *weights, const network_batch *batch,
                        network_weights *gradient, simd_level simd)
{
    return simd >= SIMD_AVX2 ? backward_wide(weights, batch, gradient)
                             : backward(weights, batch, gradient);
}

void network_learn(network *net, const network_batch *batch, float rate, simd_level simd)
{
    network_weights gradient;
    network_gradient(&net->current, batch, &gradient, simd);
    if (simd >= SIMD_AVX2)
        descend_wide(net, &gradient, rate);
    else
        descend(net, &gradient, rate);
}

/* Ridge regression that takes its examples one at a time, and can forget old ones. */
#pragma once

enum { REGRESSION_INPUTS = 56 };

/* All zeroes is one that predicts 0. */
typedef struct regression {
    double counts[REGRESSION_INPUTS]; /* Of the examples in which each input was not 0. */
    double products[REGRESSION_INPUTS * (REGRESSION_INPUTS + 1) / 2]; /* The lower half, by rows. */
    double with_target[REGRESSION_INPUTS];
    double weights[REGRESSION_INPUTS];
} regression;

/* A model uses its first `count` inputs, and the same number in every call. */
void regression_add(regression *model, const float *inputs, int count, double target,
                    double weight);
/* Scales the weight of all examples so far, by 0 to 1. */
void regression_fade(regression *model, double kept);
/* Brings the predictions up to date with the examples. */
void regression_solve(regression *model);
/* The same for weights that are never negative, each drawn towards a guess with the weight `pull`.
 */
void regression_solve_near(regression *model, const double *guess, int count, double pull);
double regression_predict(const regression *model, const float *inputs);

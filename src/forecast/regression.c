#include "forecast/regression.h"

#include "base/memory.h"

#include <lapacke.h>
#include <stdbool.h>
#include <string.h>

/* Each weight is drawn to 0 as strongly as this many examples would draw it. */
static const double ridge_examples = 36;

void regression_add(regression *model, const float *inputs, int count, double target, double weight)
{
    double wide[REGRESSION_INPUTS];
    for (int row = 0; row < count; row++)
        wide[row] = inputs[row];
    double *products = model->products;
    for (int row = 0; row < count; products += ++row) {
        double weighted = weight * wide[row];
        for (int column = 0; column <= row; column++)
            products[column] += weighted * wide[column];
        model->with_target[row] += weighted * target;
        model->counts[row] += inputs[row] != 0;
    }
}

void regression_fade(regression *model, double kept)
{
    for (size_t index = 0; index < COUNT_OF(model->products); index++)
        model->products[index] *= kept;
    for (int row = 0; row < REGRESSION_INPUTS; row++) {
        model->with_target[row] *= kept;
        model->counts[row] *= kept;
    }
}

static double *diagonal_of(regression *model, int row)
{
    return &model->products[row * (row + 3) / 2];
}

/* Spoils `work`. Leaves `weights` alone if there is no solution. */
static void solve_into(double *weights, regression *work, int count)
{
    double *solved = work->with_target;
    if (LAPACKE_dppsv_work(LAPACK_COL_MAJOR, 'U', count, 1, work->products, solved, count) == 0)
        memcpy(weights, solved, count * sizeof *weights);
}

void regression_solve(regression *model)
{
    regression work = *model;
    for (int row = 0; row < REGRESSION_INPUTS; row++) {
        /* With fewer examples than inputs, almost any pattern is chance. Each input has its own
           count, as one about last week is new when the others are not. */
        double scarcity = REGRESSION_INPUTS / (model->counts[row] + 1);
        double ridge = ridge_examples / (model->counts[row] + 1) + 0.3 * scarcity * scarcity;
        double *diagonal = diagonal_of(&work, row);
        *diagonal = *diagonal * (1 + ridge) + 1e-12;
    }
    solve_into(model->weights, &work, REGRESSION_INPUTS);
}

/* A weight that comes out negative is pinned at 0, and the others are solved again. */
void regression_solve_near(regression *model, const double *guess, int count, double pull)
{
    bool is_pinned[REGRESSION_INPUTS] = {0};
    for (bool is_settled = false; !is_settled;) {
        regression work = *model;
        for (int row = 0; row < count; row++) {
            *diagonal_of(&work, row) += is_pinned[row] ? 1e30 : pull;
            work.with_target[row] += pull * guess[row];
        }
        solve_into(model->weights, &work, count);
        is_settled = true;
        for (int row = 0; row < count; row++) {
            bool is_negative = model->weights[row] < 0 && !is_pinned[row];
            is_settled &= !is_negative;
            is_pinned[row] |= is_negative;
            model->weights[row] = is_pinned[row] ? 0 : model->weights[row];
        }
    }
}

double regression_predict(const regression *model, const float *inputs)
{
    double sum = 0;
    for (int row = 0; row < REGRESSION_INPUTS; row++)
        sum += model->weights[row] * inputs[row];
    return sum;
}

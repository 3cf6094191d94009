#include "forecast/regression.h"

#include "base/memory.h"

#include <lapacke.h>
#include <string.h>

/* Each weight is drawn to 0 as strongly as this many examples would draw it. */
static const double ridge_examples = 36;

void regression_add(regression *model, const float *inputs, double target, double weight)
{
    double wide[REGRESSION_INPUTS];
    for (int row = 0; row < REGRESSION_INPUTS; row++)
        wide[row] = inputs[row];
    double *products = model->products;
    for (int row = 0; row < REGRESSION_INPUTS; products += ++row) {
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

void regression_solve(regression *model)
{
    regression work = *model;
    for (int row = 0; row < REGRESSION_INPUTS; row++) {
        /* With fewer examples than inputs, almost any pattern is chance. Each input has its own
           count, as one about last week is new when the others are not. */
        double scarcity = REGRESSION_INPUTS / (model->counts[row] + 1);
        double ridge = ridge_examples / (model->counts[row] + 1) + 0.3 * scarcity * scarcity;
        double *diagonal = &work.products[row * (row + 3) / 2];
        *diagonal = *diagonal * (1 + ridge) + 1e-12;
    }
    if (LAPACKE_dppsv_work(LAPACK_COL_MAJOR, 'U', REGRESSION_INPUTS, 1, work.products,
                           work.with_target, REGRESSION_INPUTS) == 0)
        memcpy(model->weights, work.with_target, sizeof model->weights);
}

double regression_predict(const regression *model, const float *inputs)
{
    double sum = 0;
    for (int row = 0; row < REGRESSION_INPUTS; row++)
        sum += model->weights[row] * inputs[row];
    return sum;
}

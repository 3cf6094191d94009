#include "cluster/steering/costs.h"

#include <math.h>

static const double memory_s = 1800;
/* The guess settles only what the measurements leave open, as when the crowd never changes. */
static const double weight_of_guess = 0.05;
enum { SWEEPS = 20 };

void costs_observe(cost_model *model, cost_terms terms, double cost_ms)
{
    for (int row = 0; row < COST_TERMS; row++) {
        model->sums[row] += terms.of[row] * cost_ms;
        for (int column = 0; column < COST_TERMS; column++)
            model->products[row][column] += terms.of[row] * terms.of[column];
    }
}

/* Coordinate descent, which goes on from the last fit. */
void costs_fit(cost_model *model, double step_s)
{
    double pull = weight_of_guess + 1e-3 * model->products[COST_FIXED][COST_FIXED];
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int row = 0; row < COST_TERMS; row++) {
            double rest = model->sums[row] + pull * model->guess[row];
            for (int column = 0; column < COST_TERMS; column++)
                rest -= column == row ? 0 : model->products[row][column] * model->weights[column];
            model->weights[row] = fmax(0, rest / (model->products[row][row] + pull));
        }
    }
    double kept = exp(-step_s / memory_s);
    for (int row = 0; row < COST_TERMS; row++) {
        model->sums[row] *= kept;
        for (int column = 0; column < COST_TERMS; column++)
            model->products[row][column] *= kept;
    }
}

double costs_predict(const cost_model *model, cost_terms terms)
{
    double cost_ms = 0;
    for (int term = 0; term < COST_TERMS; term++)
        cost_ms += model->weights[term] * terms.of[term];
    return cost_ms;
}

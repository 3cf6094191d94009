#include "cluster/steering/costs.h"

#include <math.h>

static const double memory_s = 1800;
/* The guess settles only what the measurements leave open, as when the crowd never changes. */
static const double weight_of_guess = 0.05;

void costs_observe(cost_model *model, cost_terms terms, double cost_ms)
{
    float inputs[COST_TERMS];
    for (int term = 0; term < COST_TERMS; term++)
        inputs[term] = (float)terms.of[term];
    regression_add(&model->line, inputs, COST_TERMS, cost_ms, 1);
}

void costs_fit(cost_model *model, double step_s)
{
    double pull = weight_of_guess + 1e-3 * model->line.counts[COST_FIXED];
    regression_solve_near(&model->line, model->guess, COST_TERMS, pull);
    regression_fade(&model->line, exp(-step_s / memory_s));
}

double costs_predict(const cost_model *model, cost_terms terms)
{
    double cost_ms = 0;
    for (int term = 0; term < COST_TERMS; term++)
        cost_ms += model->line.weights[term] * terms.of[term];
    return cost_ms;
}

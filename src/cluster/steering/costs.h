/* Learns what a crowd costs: a sum of terms with weights that are never negative, fitted to
   measurements, of which the recent count most. */
#pragma once

#include "forecast/regression.h"

/* A mirror has only the first two. */
enum { COST_FIXED, COST_PLAYERS, COST_OTHERS, COST_CROWDING, COST_TERMS };

/* 1; thousands of players; of other entities; and of players times those in their cell, in
   millions. */
typedef struct cost_terms {
    double of[COST_TERMS];
} cost_terms;

/* Costs are milliseconds a tick. Set `guess`, and the rest to zero, and call costs_fit. */
typedef struct cost_model {
    double guess[COST_TERMS];
    regression line;
} cost_model;

void costs_observe(cost_model *model, cost_terms terms, double cost_ms);
/* Call after each step's observations, with the time since the last. */
void costs_fit(cost_model *model, double step_s);
double costs_predict(const cost_model *model, cost_terms terms);

/* The mapping from a puzzle's metrics to its rating. It is linear, and each result refits it by one
   step of Bayesian logistic regression. */
#pragma once

#include "content/catalog/card.h"

enum { SCALE_TERMS = 7 };

/* How far the rating of one puzzle may lie from what its metrics say. */
#define SCALE_DEVIATION 100.0

/* Stored as its bytes. */
typedef struct rating_scale {
    double weights[SCALE_TERMS];
    double covariance[SCALE_TERMS][SCALE_TERMS];
} rating_scale;

/* Before any result, it follows the difficulty alone. */
rating_scale scale_prior(void);
double scale_rate(const rating_scale *scale, const card_traits *traits);

/* `lead` is the player's rating less the puzzle's, known to within `deviation`. */
void scale_learn(rating_scale *scale, const card_traits *traits, double lead, double deviation,
                 bool solved);

/* The weights, by the names of their metrics. */
json_t *scale_json(const rating_scale *scale);

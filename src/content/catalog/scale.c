#include "content/catalog/scale.h"

#include "content/catalog/glicko.h"

#include <math.h>

/* Each result restores this share of the first doubt, so that the fit never stops listening. */
#define FORGETTING 1e-7

/* A term counts from its value in a middling puzzle. */
static const struct {
    const char *name;
    double middle, weight, deviation;
} terms[SCALE_TERMS] = {
    {"base", 0, 1500, 100},
    {"difficulty", 10, 60, 15},
    {"level", 6, 0, 25},
    {"pieces", 6, 0, 10},
    {"pieces_used", 3, 0, 20},
    {"skill_moves", 1, 0, 20},
    {"log2_alternatives", 1, 0, 15},
};

static void read_terms(const card_traits *traits, double *values)
{
    const double raw[SCALE_TERMS] = {1,
                                     traits->difficulty,
                                     traits->level,
                                     traits->pieces,
                                     traits->pieces_used,
                                     traits->skill_moves,
                                     log2(traits->alternatives)};
    for (int term = 0; term < SCALE_TERMS; term++)
        values[term] = raw[term] - terms[term].middle;
}

static double dot(const double *first, const double *second)
{
    double sum = 0;
    for (int term = 0; term < SCALE_TERMS; term++)
        sum += first[term] * second[term];
    return sum;
}

rating_scale scale_prior(void)
{
    rating_scale scale = {0};
    for (int term = 0; term < SCALE_TERMS; term++) {
        scale.weights[term] = terms[term].weight;
        scale.covariance[term][term] = pow(terms[term].deviation, 2);
    }
    return scale;
}

double scale_rate(const rating_scale *scale, const card_traits *traits)
{
    double values[SCALE_TERMS];
    read_terms(traits, values);
    return dot(scale->weights, values);
}

void scale_learn(rating_scale *scale, const card_traits *traits, double lead, double deviation,
                 bool solved)
{
    double values[SCALE_TERMS];
    double doubt[SCALE_TERMS];
    read_terms(traits, values);
    for (int term = 0; term < SCALE_TERMS; term++)
        doubt[term] = dot(scale->covariance[term], values);
    double chance = glicko_chance(lead, deviation);
    double slope = glicko_damping(deviation) / GLICKO_SCALE;
    double information = slope * slope * chance * (1 - chance);
    double shrinking = 1 / (1 + information * dot(doubt, values));
    for (int term = 0; term < SCALE_TERMS; term++) {
        scale->weights[term] += doubt[term] * shrinking * slope * (chance - solved);
        for (int other = 0; other < SCALE_TERMS; other++)
            scale->covariance[term][other] -= doubt[term] * doubt[other] * information * shrinking;
        scale->covariance[term][term] += FORGETTING * pow(terms[term].deviation, 2);
    }
}

json_t *scale_json(const rating_scale *scale)
{
    json_t *weights = json_object();
    for (int term = 0; term < SCALE_TERMS; term++)
        json_object_set_new(weights, terms[term].name,
                            json_real(round(scale->weights[term] * 100) / 100));
    return weights;
}

#include "forecast/bands.h"

#include <math.h>

static const double remembered_errors = 3000;
/* Bins are evenly spaced in asinh(error * fineness): narrow near 0, and 8% wide far from it. */
static const double fineness = 4, bins_per_unit = 12;

double bands_spread(const bands *errors)
{
    return 0.5 * errors->lasting_error + 0.5 * errors->recent_error;
}

void bands_add(bands *errors, double error, double spread)
{
    errors->count++;
    /* A young forecaster improves quickly, so its early errors soon stop counting. */
    double memory = fmin(1 + (errors->count - 1) / 4, remembered_errors);
    errors->lasting_error += (fabs(error) - errors->lasting_error) / fmin(memory, 200);
    errors->recent_error += (fabs(error) - errors->recent_error) / fmin(errors->count, 10);
    /* The first errors had no spread to be measured by. */
    if (!(spread > 0))
        spread = bands_spread(errors);

    if (errors->weight > 1e100) {
        for (int bin = 0; bin < BANDS_BINS; bin++)
            errors->bins[bin] /= errors->weight;
        errors->total /= errors->weight;
        errors->weight = 1;
    }
    errors->weight = fmax(errors->weight, 1) * (1 + 1 / (memory + 10));
    double size = spread > 0 ? fmin(fabs(error) / spread * fineness, 1e6) : 0;
    double place = fmin(logf(size + sqrt(size * size + 1)) * bins_per_unit + 0.5, BANDS_SIDE);
    errors->bins[BANDS_SIDE + (int)copysign(place, error)] += errors->weight;
    errors->total += errors->weight;
}

double bands_quantile(const bands *errors, double probability)
{
    /* From the nearer end. */
    int sign = probability > 0.5 ? 1 : -1;
    double left = errors->total * fmax(fmin(probability, 1 - probability), 1e-6);
    for (int place = BANDS_SIDE; place >= -BANDS_SIDE; place--) {
        double weight = errors->bins[BANDS_SIDE + sign * place];
        if (weight > left)
            return sign * sinh((place + 0.5 - left / weight) / bins_per_unit) / fineness;
        left -= weight;
    }
    return 0;
}

double bands_guess(double probability)
{
    probability = fmax(1e-6, fmin(probability, 1 - 1e-6));
    return log(probability / (1 - probability));
}

/* How wrong forecasts have been, and so how wrong the next may be. Each error is counted as a
   multiple of the spread that was expected when its forecast was made, so the bands widen as soon
   as times turn rough, and assume no shape of distribution. */
#pragma once

enum { BANDS_SIDE = 80, BANDS_BINS = 2 * BANDS_SIDE + 1 };

/* All zeroes is an empty one. */
typedef struct bands {
    double count;
    double lasting_error, recent_error;
    double weight, total; /* Old errors fade because each new one weighs more. */
    double bins[BANDS_BINS];
} bands;

/* The size of error to expect now. */
double bands_spread(const bands *errors);
/* `error` is the outcome less the forecast, and `spread` is from when that was made. */
void bands_add(bands *errors, double error, double spread);
/* The error that is not exceeded with this probability, in spreads. */
double bands_quantile(const bands *errors, double probability);
/* The same with no errors to go by: that of a logistic distribution. */
double bands_guess(double probability);

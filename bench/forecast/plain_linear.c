/* The baseline: ridge regression for absolute error, fitted once on the first 70% of a series. It
   sees the last 12 changes, and the same time one day, two days and, with four weeks to learn
   from, a week before. Prints its mean absolute error on the rest. */
#include "forecast/input/series.h"

#include <glib.h>
#include <lapacke.h>
#include <math.h>
#include <stdio.h>

enum { CHANGES = 12, INPUTS = CHANGES + 3 * 3, PASSES = 20 };

typedef struct problem {
    const double *observed;
    double *filled;
    long ahead, lags[3];
    int lag_count;
} problem;

/* False if the forecast from this step cannot be scored. */
static bool describe(const problem *self, long step, double inputs[INPUTS], double *change)
{
    const double *now = self->filled + step;
    memset(inputs, 0, INPUTS * sizeof *inputs);
    for (int back = 0; back < CHANGES; back++)
        inputs[back] = now[-back] - now[-back - 1];
    for (int index = 0; index < self->lag_count; index++) {
        const double *then = now - self->lags[index];
        inputs[CHANGES + 3 * index] = then[self->ahead] - then[0];
        inputs[CHANGES + 3 * index + 1] = then[0] - then[-1];
        inputs[CHANGES + 3 * index + 2] = now[0] - then[0];
    }
    *change = self->observed[step + self->ahead] - self->observed[step];
    return !isnan(*change);
}

static double miss(const double *weights, const double *inputs, double change)
{
    for (int index = 0; index < INPUTS; index++)
        change -= weights[index] * inputs[index];
    return fabs(change);
}

static void fit(const problem *self, long first, long end, double weights[INPUTS])
{
    for (int pass = 0; pass < PASSES; pass++) {
        double products[INPUTS][INPUTS] = {0};
        double solved[INPUTS] = {0};
        for (long step = first; step < end; step++) {
            double inputs[INPUTS];
            double change;
            if (!describe(self, step, inputs, &change))
                continue;
            double weight = pass ? 1 / fmax(miss(weights, inputs, change), 1) : 1;
            for (int row = 0; row < INPUTS; row++) {
                for (int column = 0; column <= row; column++)
                    products[row][column] += weight * inputs[row] * inputs[column];
                solved[row] += weight * inputs[row] * change;
            }
        }
        for (int row = 0; row < INPUTS; row++)
            products[row][row] = products[row][row] * 1.0001 + 1e-9;
        LAPACKE_dposv(LAPACK_ROW_MAJOR, 'L', INPUTS, 1, *products, INPUTS, solved, 1);
        memcpy(weights, solved, sizeof solved);
    }
}

static double backtest(const series *counts, long ahead)
{
    long steps = (long)counts->steps;
    long split = (long)((double)steps * 0.7);
    long day = lround(fmax(1, 86400 / counts->step_s));
    long nearest = (ahead + day - 1) / day * day;
    g_autofree double *filled = g_memdup2(counts->values, steps * sizeof *filled);
    for (long step = 1; step < steps; step++)
        filled[step] = isnan(filled[step]) ? filled[step - 1] : filled[step];
    problem self = {counts->values,
                    filled,
                    ahead,
                    {nearest, nearest + day, MAX(7 * day, nearest)},
                    split >= 28 * day ? 3 : 2};
    long first = MAX(CHANGES, MAX(self.lags[1], self.lags[self.lag_count - 1]) + 1);
    double weights[INPUTS] = {0};
    fit(&self, first, split - ahead, weights);
    double sum = 0;
    double count = 0;
    for (long step = MAX(split, first); step + ahead < steps; step++) {
        double inputs[INPUTS];
        double change;
        if (describe(&self, step, inputs, &change)) {
            sum += miss(weights, inputs, change);
            count++;
        }
    }
    return sum / count;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("Usage: bench_plain_linear FILE AHEAD [BY]\n", stderr);
        return 2;
    }
    series_list list;
    throng_error error;
    bool good = series_read_file(argv[1], &(series_request){.by = argv[3]}, &list, &error);
    for (uint32_t index = 0; good && index < list.count; index++)
        printf("%g\n", backtest(&list.items[index], MAX(1, atol(argv[2]))));
    if (!good)
        fprintf(stderr, "%s\n", error.message);
    series_list_release(&list);
    return !good;
}

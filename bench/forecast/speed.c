/* What a sample and a decision cost: 10 s steps, looking 10 minutes ahead. */
#include "base/clock.h"
#include "base/random.h"

#include <throng/forecast.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEP_S = 10, HORIZON_S = 600, STEPS = 2000, MOST = 1000 };

static void measure(throng_predictor predictor, bool horizon_only, int count)
{
    throng_forecaster *forecasters[MOST];
    throng_forecaster_options options = {sizeof options, predictor, STEP_S, HORIZON_S,
                                         .horizon_only = horizon_only};
    for (int index = 0; index < count; index++)
        forecasters[index] = throng_forecaster_create(&options, NULL);
    rng random = random_stream(1, 0);
    double began = clock_process_cpu_seconds();
    for (int step = 0; step < STEPS; step++) {
        double tide = 200 + 100 * sin(step / 300.0);
        for (int index = 0; index < count; index++)
            throng_forecaster_observe(forecasters[index], step * STEP_S,
                                      tide + 10 * random_unit(&random));
    }
    double observed = clock_process_cpu_seconds();
    for (int round = 0; round < 20; round++) {
        for (int index = 0; index < count; index++)
            throng_forecaster_servers(forecasters[index], 50, HORIZON_S, 0.99);
    }
    double decided = clock_process_cpu_seconds();
    size_t size;
    free(throng_forecaster_save(forecasters[0], &size));
    printf("%-6s %-13s %5d %12.2f %14.2f %9zu\n", throng_predictor_name(predictor),
           horizon_only ? "horizon only" : "whole path", count,
           1e6 * (observed - began) / STEPS / count, 1e6 * (decided - observed) / 20 / count,
           size / 1000);
    for (int index = 0; index < count; index++)
        throng_forecaster_destroy(forecasters[index]);
}

int main(void)
{
    puts("                     series  us a sample  us a decision  kB saved");
    measure(THRONG_PREDICT_QUICK, true, MOST);
    measure(THRONG_PREDICT_QUICK, false, MOST);
    measure(THRONG_PREDICT_AUTO, true, 10);
    measure(THRONG_PREDICT_AUTO, false, 10);
    return 0;
}

/* Forecasts of a crowd, and the servers that it will need. docs/forecasts.md is the manual.

   Nothing here does I/O or reads a clock: samples come in with their times, in seconds from any
   origin. The same samples and seed give the same forecasts. Use each object from one thread at a
   time. Memory is bounded by the options, and running out of it ends the process. */
#ifndef THRONG_FORECAST_H
#define THRONG_FORECAST_H

#include <throng/base.h>

/* A predictor with several settings runs them all, and uses the one that has lately been best. */
typedef enum throng_predictor {
    THRONG_PREDICT_AUTO, /* Whichever below has lately been best, or a blend of them. */
    THRONG_PREDICT_LAST,
    THRONG_PREDICT_AVERAGE,
    THRONG_PREDICT_MOVING_AVERAGE,
    THRONG_PREDICT_SMOOTHING,
    THRONG_PREDICT_SEASONAL, /* As it went a day or a week ago. */
    THRONG_PREDICT_HOLT_WINTERS,
    THRONG_PREDICT_LINEAR,
    THRONG_PREDICT_NEURAL,
    /* Like AUTO, without SEASONAL, LINEAR and NEURAL. It needs no training, a few kilobytes and
       a microsecond or two a sample, so a program can keep thousands. */
    THRONG_PREDICT_QUICK,
} throng_predictor;

/* Such as "holt_winters", or NULL past the last. */
THRONG_API const char *throng_predictor_name(throng_predictor predictor);

/* One series, such as the players online or the puzzles asked for in each minute. */
typedef struct throng_forecaster throng_forecaster;

typedef struct throng_forecaster_options {
    uint32_t size;          /* sizeof(throng_forecaster_options) */
    uint32_t predictor;     /* A throng_predictor. */
    double step_seconds;    /* Between samples; 0 means 60. */
    double horizon_seconds; /* How far ahead it learns to see: at most 10,080 steps; 0 means one. */
    double period_seconds;  /* A day of the rhythm: at most 86,400 steps; 0 means 86,400 s. */
    uint64_t seed;
    /* Nonzero: learn for the horizon alone, which is several times cheaper. Nearer forecasts are
       then rougher. */
    uint64_t horizon_only;
} throng_forecaster_options;

/* Copies options. Returns NULL on failure. Either argument may be NULL. */
THRONG_API throng_forecaster *throng_forecaster_create(const throng_forecaster_options *options,
                                                       throng_error *error);
/* Accepts NULL. */
THRONG_API void throng_forecaster_destroy(throng_forecaster *forecaster);

/* Takes a sample, and learns from it. It goes to the nearest step, counted from the first sample,
   and replaces any that is there. Steps may be skipped. Returns false, and changes nothing, if its
   step is before the latest, or its value is not from 0 to 1e12. */
THRONG_API bool throng_forecaster_observe(throng_forecaster *forecaster, double time_seconds,
                                          double value);

/* The value that is as likely too high as too low, `ahead_seconds` after the latest sample.
   Forecasts are never negative, and are 0 before the first sample. Past the horizon they are
   extrapolated. */
THRONG_API double throng_forecaster_predict(const throng_forecaster *forecaster,
                                            double ahead_seconds);
/* The value that will not be exceeded, with a probability such as 0.95. It is wide until enough
   forecasts have met their outcomes. */
THRONG_API double throng_forecaster_quantile(const throng_forecaster *forecaster,
                                             double ahead_seconds, double probability);
/* Writes that quantile for each of the next `count` steps. Cheaper than asking for each. */
THRONG_API void throng_forecaster_path(const throng_forecaster *forecaster, double probability,
                                       double *values, size_t count);
/* The highest such quantile from the next step until `ahead_seconds`. */
THRONG_API double throng_forecaster_peak(const throng_forecaster *forecaster, double ahead_seconds,
                                         double probability);
/* The servers to have running or starting now, if one takes `startup_seconds` to start: enough for
   the peak until then. Any more can be let go. After a surprise the quantiles are many times the
   surprise, so beyond the latest n players it plans for at most n/10 + 2 sqrt(n) more, or 1.5 times
   a rise that the series has shown twice or has kept up for three steps. */
THRONG_API uint32_t throng_forecaster_servers(const throng_forecaster *forecaster,
                                              double players_per_server, double startup_seconds,
                                              double probability);

/* How training stands. Errors are mean absolute errors, at the horizon. */
typedef struct throng_training {
    uint32_t era;
    uint32_t converged; /* 0 or 1. */
    double training_error, test_error;
    double amplitude; /* What calibration multiplies a predicted change by; 1 until converged. */
} throng_training;

/* Runs one era of training on the samples so far: call it until `converged`. The first era starts
   afresh, and so does the one after convergence. Training is optional, but gets more out of a
   history than the one pass of observing it does. Only AUTO, LINEAR and NEURAL have any to do, and
   only from 200 samples on. An era can take a second. */
THRONG_API throng_training throng_forecaster_train(throng_forecaster *forecaster);

/* The whole state, even between eras, as bytes that later releases read too. Release with free. */
THRONG_API void *throng_forecaster_save(const throng_forecaster *forecaster, size_t *size);
/* Returns NULL on failure. */
THRONG_API throng_forecaster *throng_forecaster_load(const void *bytes, size_t size,
                                                     throng_error *error);

/* RTF's spatial forecast: how many entities each subarea of a world will hold. One model serves all
   subareas, and sees each with its neighbours. Subareas are numbered row by row from the least x
   and y. */
typedef struct throng_spatial throng_spatial;

typedef struct throng_spatial_options {
    uint32_t size;                     /* sizeof(throng_spatial_options) */
    uint32_t ahead_steps;              /* At most 100; 0 means 1. */
    uint32_t columns, rows;            /* At most 128 each; 0 means 8. */
    double min_x, min_y, max_x, max_y; /* All 0 means 0 to 1. */
    double overlap; /* How far a subarea reaches into the next, as 0 to 0.5 of its side. */
    uint64_t seed;
} throng_spatial_options;

typedef struct throng_sighting {
    uint64_t id; /* The same at every step; or 0, if it is not known. */
    double x, y;
} throng_sighting;

/* Copies options. Returns NULL on failure. Either argument may be NULL. */
THRONG_API throng_spatial *throng_spatial_create(const throng_spatial_options *options,
                                                 throng_error *error);
/* Accepts NULL. */
THRONG_API void throng_spatial_destroy(throng_spatial *spatial);

/* Takes the next of evenly spaced steps, and learns from it. Entities outside the bounds count for
   the nearest subarea. */
THRONG_API void throng_spatial_observe(throng_spatial *spatial, const throng_sighting *entities,
                                       size_t count);
/* The same from a count for each subarea. It forecasts less well, as it cannot see who is heading
   where. Counts are clamped to 0 to 1e9. */
THRONG_API void throng_spatial_observe_counts(throng_spatial *spatial, const double *counts);

/* Writes a count for each subarea, `ahead_steps` after the latest step: the one that will not be
   exceeded with this probability. 0.5 gives the forecast itself. */
THRONG_API void throng_spatial_predict(const throng_spatial *spatial, double probability,
                                       double *counts);

/* As throng_forecaster_train. It needs 20 steps more than `ahead_steps`. */
THRONG_API throng_training throng_spatial_train(throng_spatial *spatial);

/* The options and the model without the steps, for another session of the same world and game.
   Release with free. */
THRONG_API void *throng_spatial_save(const throng_spatial *spatial, size_t *size);
/* Returns NULL on failure. */
THRONG_API throng_spatial *throng_spatial_load(const void *bytes, size_t size, throng_error *error);

#endif

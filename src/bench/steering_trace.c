#include "bench/steering_trace.h"

#include "base/error.h"
#include "base/order.h"

#include <math.h>

enum { MOST_PLAYERS = 5000000, MOST_STEPS = 4000000 };

static double day_start(const char *date)
{
    g_autofree char *whole = g_strconcat(date, "T00:00:00Z", NULL);
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(whole, NULL);
    return moment ? (double)g_date_time_to_unix(moment) : NAN;
}

/* In a straight line between samples, and across gaps. */
static void resample(const series *counts, double start_s, double step_s, double *players,
                     uint32_t steps)
{
    size_t before = 0;
    size_t after = 0;
    for (uint32_t step = 0; step < steps; step++) {
        double at = (start_s + step * step_s - counts->start_s) / counts->step_s;
        while (after + 1 < counts->steps && ((double)after <= at || isnan(counts->values[after]))) {
            before = isnan(counts->values[after]) ? before : after;
            after++;
        }
        double share = after > before ? (at - (double)before) / (double)(after - before) : 0;
        players[step] = counts->values[before] +
                        (counts->values[after] - counts->values[before]) * fmin(share, 1);
    }
}

/* How far a count strays from its trend in one sample, as a share of it. */
static double roughness_of(const series *counts)
{
    g_autofree double *bends = g_new(double, counts->steps);
    size_t count = 0;
    for (size_t step = 2; step < counts->steps; step++) {
        const double *three = &counts->values[step - 2];
        double bend = fabs(three[0] - 2 * three[1] + three[2]) / three[1];
        if (isfinite(bend))
            bends[count++] = bend;
    }
    qsort(bends, count, sizeof *bends, order_doubles);
    /* A bend is the difference of two normal strays, and its median size is 0.954 of one. */
    return count ? bends[count / 2] / 0.954 : 0;
}

/* A straight line would give the next sample away to anything that follows a trend. So between two
   samples the crowd takes a random walk that is as rough as the history, tied down at both. */
static void roughen(const series *counts, const rehearsal_options *options, double *players)
{
    rng random = random_stream(options->seed, 2);
    double spread = roughness_of(counts) * sqrt(options->step_s / counts->step_s);
    double stray = 0;
    for (uint32_t step = 1; step < options->steps; step++) {
        double passed_s = options->start_s + (step - 1) * options->step_s - counts->start_s;
        double left_s = counts->step_s - fmod(passed_s, counts->step_s);
        double kept = fmax(0, 1 - options->step_s / left_s);
        stray = kept * stray + sqrt(kept) * spread * random_normal(&random);
        players[step] *= fmax(0, 1 + stray);
    }
}

static bool find_start(const steering_bench *bench, const series *counts,
                       rehearsal_options *options, throng_error *error)
{
    double end_s = series_time(counts, counts->steps - 1);
    double latest_s = end_s - (options->steps - 1) * options->step_s;
    options->start_s = bench->first_day ? day_start(bench->first_day) : floor(latest_s);
    return (options->start_s >= counts->start_s && options->start_s <= latest_s) ||
           error_set(error, THRONG_INVALID,
                     "%s runs from %s to %s; give --start a YYYY-MM-DD and --days within that",
                     bench->trace, timestamp_format(counts->start_s).text,
                     timestamp_format(end_s).text);
}

static bool read_latencies(const steering_bench *bench, latency_matrix *latencies,
                           throng_error *error)
{
    g_autofree char *folder = g_path_get_dirname(bench->trace);
    g_autofree char *beside = g_build_filename(folder, "../world/planetlab-rtt.tsv", NULL);
    if (!bench->latencies && !g_file_test(beside, G_FILE_TEST_EXISTS))
        return true;
    const char *path = bench->latencies ? bench->latencies : beside;
    latencies->ms = sheet_read_square(path, 8000, &latencies->hosts, error);
    return latencies->ms &&
           (latencies->hosts <= 2000 ||
            error_set(error, THRONG_INVALID, "%s has more than 2,000 hosts", path));
}

bool steering_trace_read(const steering_bench *bench, steering_trace *trace, throng_error *error)
{
    rehearsal_options *options = &trace->options;
    double steps = round(bench->days * 86400 / bench->step_s);
    if (steps > MOST_STEPS)
        return error_set(error, THRONG_INVALID, "that is over %d steps; give fewer --days",
                         MOST_STEPS);
    *options = (rehearsal_options){.steps = (uint32_t)steps,
                                   .step_s = bench->step_s,
                                   .seed = bench->seed,
                                   .settings = bench->settings};
    if (!series_read_file(bench->trace, &(series_request){0}, &trace->read, error))
        return false;
    const series *counts = trace->read.items;
    if (!find_start(bench, counts, options, error))
        return false;
    trace->players = g_new(double, options->steps);
    resample(counts, options->start_s, options->step_s, trace->players, options->steps);
    roughen(counts, options, trace->players);
    for (uint32_t step = 0; step < options->steps; step++) {
        if (trace->players[step] > MOST_PLAYERS)
            return error_set(error, THRONG_INVALID, "%s has more than 5 million players",
                             bench->trace);
    }
    options->players = trace->players;
    options->past = (crowd_history){
        .start_s = counts->start_s,
        .step_s = counts->step_s,
        .players = counts->values,
        .count = (uint32_t)((options->start_s - counts->start_s) / counts->step_s) + 1};
    return read_latencies(bench, &options->latencies, error);
}

void steering_trace_release(steering_trace *trace)
{
    series_list_release(&trace->read);
    g_free(trace->players);
    g_free((double *)trace->options.latencies.ms);
}

#include "bench/steering.h"

#include "bench/steering_trials.h"

#include <math.h>

enum { HOUR_S = 3600, SCENARIO_S = 4 * HOUR_S };
enum { FLASH_PLAYERS = 20000, FLASH_RISE_S = 300, LARGE_SHARDS = 1000, LARGE_PLAYERS = 1000000 };

/* The search for the reactive rule's buffer. */
static const double first_buffer = 0.02, largest_buffer = 1, buffer_precision = 0.0025;

static bool run(trial *into, rehearsal_options options, rehearsal_style style, throng_error *error)
{
    g_free(into->results.steps);
    *into = (trial){.options = options};
    into->options.style = style;
    return rehearsal_run(&into->options, &into->results, error);
}

/* Doubles the buffer until it holds as many contracts as the forecast, and then bisects. */
static bool match_reactive(trials *all, throng_error *error)
{
    rehearsal_options options = all->trace.options;
    double wanted = all->styles[STYLE_FORECAST].results.contracts_held;
    double low = -buffer_precision;
    double high = INFINITY;
    options.buffer = first_buffer;
    while (high - low > 1.01 * buffer_precision && options.buffer <= largest_buffer) {
        trial tried = {0};
        if (!run(&tried, options, STYLE_REACTIVE, error))
            return false;
        bool holds = tried.results.contracts_held >= wanted;
        trial *kept = &all->styles[STYLE_REACTIVE];
        if (holds || !all->is_matched) {
            g_free(kept->results.steps);
            *kept = tried;
        } else {
            g_free(tried.results.steps);
        }
        all->is_matched |= holds;
        high = holds ? options.buffer : high;
        low = holds ? low : options.buffer;
        double middle = floor((low + high) / 2 / buffer_precision + 0.01) * buffer_precision;
        options.buffer = all->is_matched ? middle : 2 * low;
    }
    return true;
}

/* Scenarios: each is the first hours of the trace, and begins after one of them. ----------------
 */

static uint32_t step_at(const rehearsal_options *options, double time_s)
{
    return (uint32_t)(time_s / options->step_s);
}

/* The doors open, and two thirds of those who are still outside come in each hour. */
static void open_doors(scenario *scene, rehearsal_options *options)
{
    for (uint32_t step = 0; step < options->steps; step++)
        scene->players[step] *= 1 - exp(-fmax(0, step * options->step_s / HOUR_S - 1));
    options->past = (crowd_history){0};
}

/* They come within five minutes, and an hour later they go as quickly. */
static void gather_crowd(scenario *scene, rehearsal_options *options)
{
    scene->gathered = g_new(double, options->steps);
    for (uint32_t step = 0; step < options->steps; step++) {
        double since_s = step * options->step_s - HOUR_S;
        double share = fmin(since_s, HOUR_S + FLASH_RISE_S - since_s) / FLASH_RISE_S;
        scene->gathered[step] = FLASH_PLAYERS * CLAMP(share, 0, 1);
        scene->players[step] += scene->gathered[step];
    }
    options->gathered = scene->gathered;
    scene->event = (reservation){.name = "flash",
                                 .players = FLASH_PLAYERS,
                                 .from_s = options->start_s + HOUR_S,
                                 .until_s = options->start_s + 2 * HOUR_S,
                                 .is_event = true,
                                 .x = GATHERING_X,
                                 .y = GATHERING_Y,
                                 .radius = GATHERING_RADIUS};
}

static bool run_scenario(trials *all, int kind, throng_error *error)
{
    scenario *scene = &all->scenarios[kind];
    rehearsal_options options = all->trace.options;
    options.steps = MIN(options.steps, step_at(&options, SCENARIO_S));
    scene->players = g_memdup2(options.players, options.steps * sizeof(double));
    options.players = scene->players;
    if (kind == LAUNCH_DAY)
        open_doors(scene, &options);
    if (kind == FLASH_CROWD || kind == ANNOUNCED_CROWD)
        gather_crowd(scene, &options);
    if (kind == ANNOUNCED_CROWD)
        options.event = &scene->event;
    if (kind == LOST_REGION)
        options.region_lost = (step_span){step_at(&options, HOUR_S), step_at(&options, 3 * HOUR_S)};
    if (kind == SLOW_HOSTER)
        options.slow_from = step_at(&options, HOUR_S);
    options.buffer = all->styles[STYLE_REACTIVE].options.buffer;
    return run(&scene->forecast, options, STYLE_FORECAST, error) &&
           run(&scene->reactive, options, STYLE_REACTIVE, error);
}

static bool run_large(trials *all, throng_error *error)
{
    double crowd[60];
    for (size_t step = 0; step < COUNT_OF(crowd); step++)
        crowd[step] = LARGE_PLAYERS * (1 + 0.001 * step);
    const rehearsal_options options = {.players = crowd,
                                       .steps = COUNT_OF(crowd),
                                       .latencies = all->trace.options.latencies,
                                       .seed = all->trace.options.seed,
                                       .zones = LARGE_SHARDS};
    return run(&all->large, options, STYLE_FORECAST, error);
}

static bool run_all(trials *all, steering_depth depth, throng_error *error)
{
    const rehearsal_options options = all->trace.options;
    bool ok = run(&all->styles[STYLE_FORECAST], options, STYLE_FORECAST, error);
    if (!ok || depth == DEPTH_FORECAST)
        return ok;
    ok = run(&all->styles[STYLE_QUICK], options, STYLE_QUICK, error) && match_reactive(all, error);
    if (!ok || depth == DEPTH_BASELINES)
        return ok;
    for (int kind = 0; ok && kind < SCENARIO_COUNT; kind++)
        ok = run_scenario(all, kind, error);
    return ok && run(&all->styles[STYLE_STATIC], options, STYLE_STATIC, error) &&
           run_large(all, error);
}

static void release(trials *all)
{
    for (int style = 0; style < STYLE_COUNT; style++)
        g_free(all->styles[style].results.steps);
    for (scenario *each = all->scenarios; each < all->scenarios + SCENARIO_COUNT; each++) {
        g_free(each->forecast.results.steps);
        g_free(each->reactive.results.steps);
        g_free(each->players);
        g_free(each->gathered);
    }
    g_free(all->large.results.steps);
    steering_trace_release(&all->trace);
}

json_t *bench_steering(const steering_bench *bench, throng_error *error)
{
    g_autofree trials *all = g_new0(trials, 1);
    bool ok = steering_trace_read(bench, &all->trace, error) && run_all(all, bench->depth, error) &&
              (!bench->report_path || trials_write_report(all, bench, error));
    json_t *result = ok ? trials_describe(all, bench->depth) : NULL;
    release(all);
    return result;
}

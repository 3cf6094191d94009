#include "cli/forecast/spatial.h"

#include "base/error.h"
#include "base/file.h"
#include "cli/serving.h"
#include "cluster/record/format.h"
#include "forecast/host/model_file.h"
#include "forecast/spatial.h"

#include <math.h>

static const command_usage usage = {
    .path = "throng forecast spatial",
    .arguments = "SOURCE",
    .summary =
        "Forecasts the entities in each of a world's overlapping subareas, and scores that on\n"
        "the last part of SOURCE: a recording, a running world's http:// address, or a table\n"
        "with the columns time, id, x and y.",
    .example = "throng forecast spatial match.rec --step 2s --report spatial.html",
    .min_arguments = 1,
    .max_arguments = 1,
};

typedef struct spatial_settings {
    throng_spatial_options grid;
    double holdout;
    const char *model_path, *save_path;
} spatial_settings;

static bool gather(const forecast_call *call, world_source source, movements *seen,
                   throng_error *error)
{
    if (g_str_has_prefix(source.place, "http://") || g_str_has_prefix(source.place, "https://"))
        return spatial_watch_world(&source, seen, error);
    if (file_begins_with(source.place, RECORDING_MAGIC))
        return spatial_read_recording(&source, seen, error);
    double asked_s = seen->step_s;
    if (!movements_read_table(seen, source.place, forecast_date_order(call), error))
        return false;
    if (seen->step_s != asked_s)
        g_printerr("throng: %s: an entity's rows are %s apart, so that is the step\n", source.place,
                   duration_format(seen->step_s).text);
    if (seen->gaps.count)
        g_printerr("throng: %s: has %u gaps, across which nothing is learned or scored\n",
                   source.place, seen->gaps.count);
    if (seen->merged_rows)
        g_printerr(
            "throng: %s: merged %zu rows, keeping each entity's nearest to each step of %s\n",
            source.place, seen->merged_rows, duration_format(seen->step_s).text);
    return true;
}

/* Takes `loaded`, which may be NULL. */
static json_t *study(const forecast_call *call, const movements *seen, spatial_settings settings,
                     throng_spatial *loaded, throng_error *error)
{
    throng_spatial_options *grid = &settings.grid;
    grid->min_x = seen->bounds[0];
    grid->min_y = seen->bounds[1];
    grid->max_x = seen->bounds[2];
    grid->max_y = seen->bounds[3];
    throng_spatial *spatial = loaded ? loaded : throng_spatial_create(grid, error);
    if (!spatial)
        return NULL;
    spatial_backtest run = spatial_backtest_begin(spatial);
    uint32_t split = (uint32_t)(seen->ends.count * (1 - settings.holdout));
    uint32_t gap = 0;
    for (uint32_t step = 0, first = 0; step < seen->ends.count; first = seen->ends.items[step++]) {
        if (gap < seen->gaps.count && seen->gaps.items[gap] == step) {
            spatial_note_gap(spatial);
            gap++;
        }
        if (step == split)
            spatial_backtest_start_scoring(&run, !loaded);
        spatial_backtest_observe(
            &run, first < seen->ends.items[step] ? seen->sightings.items + first : NULL,
            seen->ends.items[step] - first);
    }
    json_t *result = NULL;
    if (run.rows.count == 0)
        error_set(error, THRONG_INVALID,
                  "%s gives %u steps of %s, too few to score; give more, or a shorter --step",
                  call->path, seen->ends.count, duration_format(seen->step_s).text);
    else if (!settings.save_path || model_file_write_spatial(settings.save_path, spatial, error))
        result = findings_of_spatial(call->page, &run, seen, call->as_json);
    spatial_backtest_release(&run);
    return result;
}

static int run(forecast_call *call, const world_source *source, movements *seen,
               const spatial_settings *settings)
{
    throng_error error;
    if (settings->save_path && g_file_test(settings->save_path, G_FILE_TEST_EXISTS)) {
        throng_spatial *earlier = model_file_read_spatial(settings->save_path, &error);
        if (!earlier)
            return command_reject("%s; remove it, or give another --save", error.message);
        throng_spatial_destroy(earlier);
    }
    if (!forecast_begin_report(call, "Spatial forecast", &error))
        return command_fail(&error);
    throng_spatial *loaded =
        settings->model_path ? model_file_read_spatial(settings->model_path, &error) : NULL;
    if (settings->model_path && !loaded)
        return command_fail(&error);
    json_t *result = NULL;
    if (gather(call, *source, seen, &error))
        result = study(call, seen, *settings, loaded, &error);
    else
        throng_spatial_destroy(loaded);
    movements_release(seen);
    return forecast_finish(call, result, &error);
}

int forecast_spatial_command(int argc, char **argv)
{
    int ahead = 1;
    int columns = 8;
    int rows = 8;
    spatial_settings settings = {.grid = {.size = sizeof settings.grid, .overlap = 0.1},
                                 .holdout = 0.3};
    world_source source = {.watch_s = 300};
    g_autofree char *type = NULL;
    g_autofree char *data = NULL;
    g_autofree char *model = NULL;
    g_autofree char *save = NULL;
    const GOptionEntry flags[] = {
        {"ahead", 0, 0, G_OPTION_ARG_INT, &ahead, "How far to look (1)", "STEPS"},
        {"columns", 0, 0, G_OPTION_ARG_INT, &columns, "Subareas along x (8)", "N"},
        {"rows", 0, 0, G_OPTION_ARG_INT, &rows, "Subareas along y (8)", "N"},
        {"overlap", 0, 0, G_OPTION_ARG_DOUBLE, &settings.grid.overlap,
         "How far each reaches into the next (10%)", "SHARE"},
        {"holdout", 0, 0, G_OPTION_ARG_DOUBLE, &settings.holdout, "The part to score on (0.3)",
         "SHARE"},
        {"type", 0, 0, G_OPTION_ARG_STRING, &type, "The entities to count (the avatars)", "TYPE"},
        {"for", 0, 0, G_OPTION_ARG_DOUBLE, &source.watch_s,
         "How long to watch a running world (5m)", "SECONDS"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data,
         "Where its admin key is (" DEFAULT_DATA "; or set THRONG_ADMIN_KEY)", "DIR"},
        {"save", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &save, "Keep the trained model", "FILE"},
        {"model", 0, FLAG_UPDATABLE, G_OPTION_ARG_FILENAME, &model,
         "Use a saved one, with its grid and --ahead, and skip training", "FILE"},
        {0},
    };
    g_auto(forecast_call) call = {.of_positions = true};
    if (!forecast_parse(&call, &usage, flags, argc, argv) ||
        !command_check_range("--ahead", ahead, 1, SPATIAL_MOST_AHEAD) ||
        !command_check_range("--columns", columns, 1, SPATIAL_MOST_SIDE) ||
        !command_check_range("--rows", rows, 1, SPATIAL_MOST_SIDE) ||
        !command_check_range("--overlap", settings.grid.overlap, 0, 0.5) ||
        !command_check_range("--holdout", settings.holdout, 0.01, 1) ||
        !command_check_range("--for", source.watch_s, 0.1, FORECAST_MOST_SECONDS))
        return EXIT_USAGE;
    movements seen = {.step_s = call.step_s > 0 ? call.step_s : 2};
    settings.grid.ahead_steps = ahead;
    settings.grid.columns = columns;
    settings.grid.rows = rows;
    settings.grid.seed = call.seed;
    settings.model_path = model;
    settings.save_path = save;
    source = (world_source){
        .place = call.path, .type = type, .data_folder = data, .watch_s = source.watch_s};
    return run(&call, &source, &seen, &settings);
}

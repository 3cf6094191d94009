#include "cli/forecast/forecast.h"

#include "base/clock.h"
#include "cli/serving.h"
#include "forecast/host/fleets.h"

#define DEFAULT_WEBHOOK "127.0.0.1:8000"

extern const char fleets_openapi[];

static const command_usage usage = {
    .path = "throng forecast serve",
    .summary = "Serves a webhook for Agones' FleetAutoscaler at /v1/scale. It learns each fleet's\n"
               "rhythm, and asks for the game servers that will be in use one start-up from now.",
    .example = "throng forecast serve --http 0.0.0.0:8000 --startup 5m --max-replicas 500",
};

static http_response review(const http_call *call)
{
    throng_error error;
    json_t *answer =
        fleets_review(call->context, call->body, (double)clock_unix_us() / 1e6, &error);
    return answer ? http_json(200, answer) : http_failure(&error);
}

static const http_route routes[] = {
    {"POST", "/v1/scale", ACCESS_ANYONE, review},
    {"POST", "/scale", ACCESS_ANYONE, review},
    {"POST", "/", ACCESS_ANYONE, review},
    ROUTE_FILE("/healthz", ACCESS_ANYONE, "health.json", "{\"status\":\"ok\"}"),
    ROUTE_FILE("/v1/openapi.yaml", ACCESS_ANYONE, "openapi.yaml", fleets_openapi),
    {0},
};

static void announce(const char *url, void *folder)
{
    (void)url;
    g_printerr("throng: point a FleetAutoscaler's webhook at /v1/scale; fleets are kept in %s\n",
               (const char *)folder);
}

static int serve(const char *http, const fleets_options *options)
{
    throng_error error;
    address local;
    if (!serving_parse_address("--http", http, DEFAULT_WEBHOOK, &local, &error))
        return command_fail(&error);
    fleets *known = fleets_open(options, &error);
    if (!known)
        return command_fail(&error);
    serving_prepare();
    http_router router = {.reference = "/v1/openapi.yaml"};
    router_mount(&router, (http_service){.routes = routes, .context = known});
    bool ok = serving_run_http(&local, NULL, &router, announce, (void *)options->folder, &error);
    int status = ok ? EXIT_SUCCESS : command_fail(&error);
    return fleets_close(known) ? status : EXIT_FAILURE;
}

int forecast_serve_command(int argc, char **argv)
{
    fleets_options options = {
        .step_s = 60, .startup_s = 300, .probability = 0.99, .spare = 2, .most = 10000};
    g_autofree char *http = NULL;
    g_autofree char *data = NULL;
    const GOptionEntry flags[] = {
        {"http", 0, 0, G_OPTION_ARG_STRING, &http, "Where to listen (" DEFAULT_WEBHOOK ")",
         "ADDR:PORT"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data,
         "Keep the models in DIR/fleets (" DEFAULT_DATA ")", "DIR"},
        {"startup", 0, 0, G_OPTION_ARG_DOUBLE, &options.startup_s,
         "How long a game server can take to be ready (5m)", "TIME"},
        {"confidence", 0, 0, G_OPTION_ARG_DOUBLE, &options.probability,
         "How sure to be of having enough (99%)", "SHARE"},
        {"spare", 0, 0, G_OPTION_ARG_INT, &options.spare, "Always keep this many unallocated (2)",
         "N"},
        {"min-replicas", 0, 0, G_OPTION_ARG_INT, &options.least, "Never ask for fewer (0)", "N"},
        {"max-replicas", 0, 0, G_OPTION_ARG_INT, &options.most, "Never ask for more (10000)", "N"},
        {"step", 0, 0, G_OPTION_ARG_DOUBLE, &options.step_s,
         "Time between a new fleet's samples (1m)", "TIME"},
        {0},
    };
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--startup", options.startup_s, 0, FORECAST_MOST_SECONDS) ||
        !command_check_range("--step", options.step_s, 1, FORECAST_MOST_SECONDS) ||
        !command_check_range("--confidence", options.probability, 0.5, 0.9999) ||
        !command_check_range("--spare", options.spare, 0, 1e6) ||
        !command_check_range("--min-replicas", options.least, 0, INT32_MAX) ||
        !command_check_range("--max-replicas", options.most, MAX(options.least, 1), INT32_MAX))
        return EXIT_USAGE;
    g_autofree char *folder = g_build_filename(data ? data : DEFAULT_DATA, "fleets", NULL);
    options.folder = folder;
    return serve(http, &options);
}

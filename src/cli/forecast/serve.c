#include "cli/forecast/forecast.h"

#include "base/clock.h"
#include "cli/serving.h"
#include "forecast/host/fleets.h"
#include "server/data/keys.h"

#include <sodium.h>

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
    fleet_time now = {.unix_s = (double)clock_unix_us() / 1e6,
                      .monotonic_s = (double)clock_monotonic_us() / 1e6};
    json_t *answer = fleets_review(call->context, call->body, now, &error);
    return answer ? http_json(200, answer) : http_failure(&error);
}

static const http_route routes[] = {
    {"POST", "/v1/scale", ACCESS_ADMIN_IN_URL, review},
    {"POST", "/scale", ACCESS_ADMIN_IN_URL, review},
    {"POST", "/", ACCESS_ADMIN_IN_URL, review},
    ROUTE_FILE("/healthz", ACCESS_ANYONE, "health.json", "{\"status\":\"ok\"}"),
    ROUTE_FILE("/v1/openapi.yaml", ACCESS_ANYONE, "openapi.yaml", fleets_openapi),
    {0},
};

static void announce(const char *url, void *folder)
{
    (void)url;
    g_printerr("throng: point a FleetAutoscaler's webhook at /v1/scale?key=KEY, with the key in "
               "%s/" WEBHOOK_KEY_FILE "\n",
               (const char *)folder);
}

/* Whoever can read a FleetAutoscaler can read its key, so that need not be the admin's. */
static bool find_webhook_key(void *wanted, const char *key, key_holder *holder)
{
    if (strlen(key) == strlen(wanted) && sodium_memcmp(key, wanted, strlen(key)) == 0)
        *holder = (key_holder){KEY_OPERATE, "webhook"};
    return true;
}

static int serve(const char *http, const char *data, const fleets_options *options)
{
    throng_error error;
    address local;
    if (!serving_parse_address("--http", http, DEFAULT_WEBHOOK, &local, &error))
        return command_fail(&error);
    serving_prepare();
    world_keys keys;
    g_autofree char *webhook_key =
        keys_load(data, true, &keys, &error) ? keys_load_webhook_key(data, &error) : NULL;
    fleets *known = webhook_key ? fleets_open(options, &error) : NULL;
    if (!known)
        return command_fail(&error);
    http_router router = {
        .reference = "/v1/openapi.yaml", .find_key = find_webhook_key, .keys = webhook_key};
    router_set_admin_key(&router, keys.admin);
    router_mount(&router, (http_service){.routes = routes, .context = known});
    bool ok = serving_run_http(&local, NULL, &router, announce, (void *)data, &error);
    int status = ok ? EXIT_SUCCESS : command_fail(&error);
    return fleets_close(known) ? status : EXIT_FAILURE;
}

int forecast_serve_command(int argc, char **argv)
{
    fleets_options options = {
        .step_s = 60, .policy = {.startup_s = 300, .probability = 0.99, .spare = 2, .most = 10000}};
    fleet_policy *policy = &options.policy;
    g_autofree char *http = NULL;
    g_autofree char *data = NULL;
    const GOptionEntry flags[] = {
        {"http", 0, 0, G_OPTION_ARG_STRING, &http, "Where to listen (" DEFAULT_WEBHOOK ")",
         "ADDR:PORT"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data,
         "Holds the keys and the models (" DEFAULT_DATA ")", "DIR"},
        {"startup", 0, 0, G_OPTION_ARG_DOUBLE, &policy->startup_s,
         "How long a game server can take to be ready (5m)", "TIME"},
        {"confidence", 0, 0, G_OPTION_ARG_DOUBLE, &policy->probability,
         "How sure to be of having enough (99%)", "SHARE"},
        {"spare", 0, 0, G_OPTION_ARG_INT, &policy->spare, "Always keep this many unallocated (2)",
         "N"},
        {"min-replicas", 0, 0, G_OPTION_ARG_INT, &policy->least, "Never ask for fewer (0)", "N"},
        {"max-replicas", 0, 0, G_OPTION_ARG_INT, &policy->most, "Never ask for more (10000)", "N"},
        {"step", 0, 0, G_OPTION_ARG_DOUBLE, &options.step_s,
         "Time between a new fleet's samples (1m)", "TIME"},
        {0},
    };
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--startup", policy->startup_s, 0, FORECAST_MOST_SECONDS) ||
        !command_check_range("--step", options.step_s, 1, FORECAST_MOST_SECONDS) ||
        !command_check_range("--confidence", policy->probability, 0.5, 0.9999) ||
        !command_check_range("--spare", policy->spare, 0, 1e6) ||
        !command_check_range("--min-replicas", policy->least, 0, INT32_MAX) ||
        !command_check_range("--max-replicas", policy->most, MAX(policy->least, 1), INT32_MAX))
        return EXIT_USAGE;
    g_autofree char *folder = g_build_filename(data ? data : DEFAULT_DATA, "fleets", NULL);
    options.folder = folder;
    return serve(http, data ? data : DEFAULT_DATA, &options);
}

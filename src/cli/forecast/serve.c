#include "cli/forecast/forecast.h"

#include "base/clock.h"
#include "cli/serving.h"
#include "forecast/host/fleets.h"
#include "platform/net/http.h"

#define DEFAULT_WEBHOOK "127.0.0.1:8000"

extern const char fleets_openapi[];

static const command_usage usage = {
    .path = "throng forecast serve",
    .summary = "Serves a webhook for Agones' FleetAutoscaler at /v1/scale. It learns each fleet's\n"
               "rhythm, and asks for the game servers that will be in use one start-up from now.",
    .example = "throng forecast serve --http 0.0.0.0:8000 --startup 5m --max-replicas 500",
};

typedef struct webhook {
    fleets *known;
    http_server *server;
} webhook;

static http_response review(fleets *known, const http_request *request)
{
    json_error_t problem;
    json_t *body = json_loadb(request->body, request->body_size, 0, &problem);
    if (!body)
        return http_error(400, "%s; send a FleetAutoscaleReview", problem.text);
    throng_error error;
    json_t *answer = fleets_review(known, body, (double)clock_unix_us() / 1e6, &error);
    json_decref(body);
    return answer ? http_json(200, answer)
                  : http_error(error.code == THRONG_INVALID ? 400 : 503, "%s", error.message);
}

static http_response respond(void *user, const http_request *request)
{
    if (g_strv_contains((const char *[]){"/v1/scale", "/scale", "/", NULL}, request->path))
        return strcmp(request->method, "POST") == 0
                   ? review(((webhook *)user)->known, request)
                   : http_error(405, "POST a FleetAutoscaleReview; see /v1/openapi.yaml");
    if (strcmp(request->method, "GET") != 0)
        return http_error(405, "there is nothing to %s at %.200s", request->method, request->path);
    if (strcmp(request->path, "/healthz") == 0)
        return http_json(200, json_pack("{ss}", "status", "ok"));
    if (strcmp(request->path, "/v1/openapi.yaml") == 0)
        return http_static("application/yaml", fleets_openapi);
    return http_error(404, "there is nothing at %.200s; see /v1/openapi.yaml", request->path);
}

static void stop(void *server)
{
    http_server_close(server);
}

static int serve(const char *http, const fleets_options *options)
{
    throng_error error;
    address local;
    webhook self = {0};
    if (!serving_parse_address("--http", http, DEFAULT_WEBHOOK, &local, &error) ||
        !(self.known = fleets_open(options, &error)))
        return command_fail(&error);
    serving_prepare();
    uv_loop_t loop;
    uv_loop_init(&loop);
    self.server = http_server_open(&loop, &local, &(http_handlers){&self, respond}, &error);
    int status = self.server ? EXIT_SUCCESS : command_fail(&error);
    if (self.server) {
        local = http_server_address(self.server);
        g_print("http://%s/\n", address_format(&local).text);
        g_printerr(
            "throng: point a FleetAutoscaler's webhook at /v1/scale; fleets are kept in %s\n",
            options->folder);
        serving_run_loop(&loop, stop, self.server);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    http_server_free(self.server);
    uv_loop_close(&loop);
    return fleets_close(self.known) ? status : EXIT_FAILURE;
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

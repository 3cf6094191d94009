#include "cli/commands.h"
#include "cli/serving.h"
#include "cluster/record/dump.h"
#include "cluster/record/viewer.h"

static uint64_t tick_at(const recording *tape, double seconds)
{
    return tape->first_tick + (uint64_t)round(seconds * 1e6 / tape->tick_us);
}

static void stop_if_interrupted(uv_timer_t *timer)
{
    if (!serving_is_interrupted(0))
        return;
    http_server_close(timer->data);
    uv_close((uv_handle_t *)timer, NULL);
}

static bool show(recording *tape, const char *path, const char *http, throng_error *error)
{
    address place;
    if (!serving_parse_address("--http", http, "127.0.0.1:7779", &place, error))
        return false;
    serving_prepare();
    replay_viewer viewer = {tape, recording_open(path, error)};
    uv_loop_t loop;
    uv_loop_init(&loop);
    http_server *server =
        viewer.inspection
            ? http_server_open(&loop, &place, &(http_handlers){&viewer, viewer_respond}, error)
            : NULL;
    uv_timer_t timer = {.data = server};
    if (server) {
        place = http_server_address(server);
        g_print("http://%s/\n", address_format(&place).text);
        g_printerr("throng: open the address above to watch, and press Ctrl-C to stop\n");
        uv_timer_init(&loop, &timer);
        uv_timer_start(&timer, stop_if_interrupted, 100, 100);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    http_server_free(server);
    uv_loop_close(&loop);
    recording_close(viewer.inspection);
    return server;
}

int replay_command(int argc, char **argv)
{
    g_autofree char *http = NULL;
    gboolean as_json = FALSE;
    double from = 0;
    double to = 1e9;
    const GOptionEntry flags[] = {
        {"http", 0, 0, G_OPTION_ARG_STRING, &http, "For the page (127.0.0.1:7779)", "ADDR:PORT"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print it as JSON lines, in place of the page"},
        {"from", 0, 0, G_OPTION_ARG_DOUBLE, &from, "With --json: begin this far in", "SECONDS"},
        {"to", 0, 0, G_OPTION_ARG_DOUBLE, &to, "With --json: end this far in", "SECONDS"},
        {0},
    };
    const command_usage usage = {"throng replay",
                                 "FILE",
                                 "Shows in a browser what 'throng run --record FILE' recorded.",
                                 "throng replay match.rec --json --from 60 --to 90",
                                 1,
                                 1};
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--from", from, 0, 1e9) || !command_check_range("--to", to, from, 1e9))
        return EXIT_USAGE;
    throng_error error;
    recording *tape = recording_open(argv[1], &error);
    if (!tape)
        return command_fail(&error);
    if (as_json) {
        recording_seek(tape, tick_at(tape, from));
        dump_recording(tape, tick_at(tape, to), stdout);
    }
    if (tape->is_cut_short)
        g_printerr("throng: %s is cut short or damaged; this is as much as can be read\n", argv[1]);
    bool ok = as_json || show(tape, argv[1], http, &error);
    recording_close(tape);
    return ok ? EXIT_SUCCESS : command_fail(&error);
}

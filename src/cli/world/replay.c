#include "cli/commands.h"
#include "cli/serving.h"
#include "cluster/record/dump.h"
#include "server/viewer/viewer.h"

static uint64_t tick_at(const recording *tape, double seconds)
{
    return tape->first_tick + (uint64_t)round(seconds * 1e6 / tape->tick_us);
}

static void announce(const char *url, void *unused)
{
    (void)url;
    (void)unused;
    g_printerr("throng: open the address above to watch, and press Ctrl-C to stop\n");
}

static bool show(recording *tape, const char *path, const char *http, throng_error *error)
{
    address place;
    if (!serving_parse_address("--http", http, "127.0.0.1:7779", &place, error))
        return false;
    serving_prepare();
    replay_viewer viewer = {.playback = tape, .inspection = recording_open(path, error)};
    http_router router = {0};
    viewer_mount(&viewer, &router);
    bool ok = viewer.inspection && serving_run_http(&place, NULL, &router, announce, NULL, error);
    recording_close(viewer.inspection);
    return ok;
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

#include "base/clock.h"
#include "base/error.h"
#include "base/progress.h"
#include "cli/output.h"
#include "quake/cli/quake.h"
#include "quake/client/swarm.h"
#include "quake/protocol/protocol.h"

enum { LOOK_MS = 50, MOST_BOTS = 20000 };

typedef struct bots_flags {
    int count, moves;
    double seconds, warm_up_seconds, patience_seconds;
    gint64 seed;
    gboolean spectate, still, blind, transcript, trace, as_json;
    char **settings, **commands;
} bots_flags;

typedef struct bots_run {
    const bots_flags *flags;
    uint32_t count;
    uv_loop_t loop;
    uv_timer_t timer;
    q3_swarm *swarm;
    bool interrupted;
} bots_run;

static void on_timer(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static const q3_swarm_results *play_a_while(bots_run *run)
{
    uv_timer_start(&run->timer, on_timer, LOOK_MS, 0);
    uv_run(&run->loop, UV_RUN_DEFAULT);
    run->interrupted |= serving_is_interrupted(0);
    return q3_swarm_count(run->swarm);
}

static double seconds_since(uint64_t then_us)
{
    return (double)(clock_monotonic_us() - then_us) / 1e6;
}

/* Until each is in or has been turned away, or none has got in for a while. Gives how many are. */
static uint32_t join(bots_run *run)
{
    progress bar = {"Joining"};
    uint64_t progressed_us = clock_monotonic_us();
    uint32_t playing = 0;
    while (!run->interrupted && seconds_since(progressed_us) < run->flags->patience_seconds) {
        const q3_swarm_results *results = play_a_while(run);
        if (results->playing > playing)
            progressed_us = clock_monotonic_us();
        playing = results->playing;
        progress_show(&bar, (double)playing / run->count);
        if (playing + results->ended + results->refused == run->count)
            break;
    }
    progress_clear(&bar);
    return playing;
}

/* Gives how long it was. */
static double measure(bots_run *run, double seconds)
{
    progress bar = {"Playing"};
    uint64_t began_us = clock_monotonic_us();
    q3_swarm_measure(run->swarm);
    for (double done = 0; done < 1 && !run->interrupted && play_a_while(run)->ended < run->count;) {
        done = seconds > 0 ? seconds_since(began_us) / seconds : 0;
        progress_show(&bar, done);
    }
    progress_clear(&bar);
    return seconds_since(began_us);
}

static json_t *describe(const q3_swarm_results *results, int count, double bot_seconds)
{
    double snapshots = fmax((double)results->snapshots, 1);
    bot_seconds = fmax(bot_seconds, 1e-9);
    const histogram *latency = &results->input_latency_ms;
    return json_pack("{si si si si si sf sf sf sf sI sI sI sf si si}", "count", count, "connected",
                     results->playing, "following", results->following, "refused", results->refused,
                     "dropped", results->ended, "snapshots_per_second",
                     (double)results->snapshots / bot_seconds, "bytes_per_snapshot",
                     (double)results->snapshot_bytes / snapshots, "entities_per_snapshot",
                     (double)results->entities / snapshots, "bytes_per_second",
                     (double)results->bytes / bot_seconds, "input_latency_ms_p50",
                     (json_int_t)histogram_quantile(latency, 0.5), "input_latency_ms_p99",
                     (json_int_t)histogram_quantile(latency, 0.99), "longest_gap_ms",
                     (json_int_t)results->longest_gap_ms, "units_moved_per_second",
                     results->distance / bot_seconds, "gamestates", results->gamestates, "errors",
                     results->errors);
}

static int run_swarm(bots_run *run, const address *server)
{
    const bots_flags *flags = run->flags;
    uint32_t joined = join(run);
    if (joined && flags->warm_up_seconds > 0)
        measure(run, flags->warm_up_seconds);
    g_printerr("throng: %u of %u bots are in\n", joined, run->count);
    double played = joined ? measure(run, flags->seconds) : 0;
    const q3_swarm_results *results = q3_swarm_count(run->swarm);
    if (results->complaint) {
        g_autofree char *complaint = g_strescape(results->complaint, NULL);
        g_printerr("throng: the server said: %s\n", complaint);
    } else if (!joined) {
        g_printerr("throng: no match answers at %s\n", address_format(server).text);
    }
    output_result(describe(results, flags->count, played * joined), flags->as_json);
    return joined ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_bots(const bots_flags *flags, const q3_swarm_options *options)
{
    bots_run run = {flags, options->count};
    uv_loop_init(&run.loop);
    uv_timer_init(&run.loop, &run.timer);
    throng_error error;
    run.swarm = q3_swarm_start(&run.loop, options, &error);
    int status = run.swarm ? run_swarm(&run, &options->server) : command_fail(&error);
    if (run.swarm)
        q3_swarm_finish(run.swarm);
    uv_close((uv_handle_t *)&run.timer, NULL);
    uv_run(&run.loop, UV_RUN_DEFAULT);
    uv_loop_close(&run.loop);
    return status;
}

/* NULL after printing what was wrong. */
static char *join_userinfo(char **pairs)
{
    g_autoptr(GString) userinfo = g_string_new(NULL);
    for (char **pair = pairs; pair && *pair; pair++) {
        const char *equals = strchr(*pair, '=');
        if (!equals || strpbrk(*pair, "\\\";") ||
            userinfo->len + strlen(*pair) > Q3_TEXT_BYTES / 2) {
            command_reject("--set is '%s'; write a short KEY=VALUE with no \\, \" or ;", *pair);
            return NULL;
        }
        g_string_append_printf(userinfo, "\\%.*s\\%s", (int)(equals - *pair), *pair, equals + 1);
    }
    return g_strdup(userinfo->str);
}

static int check_and_run(const bots_flags *flags, const char *server)
{
    if (!command_check_range("--count", flags->count, 1, MOST_BOTS) ||
        !command_check_range("--for", flags->seconds, 0, 1e9) ||
        !command_check_range("--warm-up", flags->warm_up_seconds, 0, 1e9) ||
        !command_check_range("--wait", flags->patience_seconds, 0.1, 1e9) ||
        !command_check_range("--moves", flags->moves, 1, 8))
        return EXIT_USAGE;
    g_autofree char *userinfo = join_userinfo(flags->settings);
    if (!userinfo)
        return EXIT_USAGE;
    q3_swarm_options options = {.count = flags->count,
                                .moves_per_packet = flags->moves,
                                .seed = flags->seed,
                                .userinfo = userinfo,
                                .spectate = flags->spectate,
                                .still = flags->still,
                                .blind = flags->blind,
                                .commands = flags->commands,
                                .transcript = flags->transcript,
                                .trace = flags->trace};
    throng_error error;
    if (!address_parse(server, &options.server, &error))
        return command_fail(&error);
    serving_prepare();
    return run_bots(flags, &options);
}

int quake_bots_command(int argc, char **argv)
{
    bots_flags given = {.count = 8, .moves = 1, .seconds = 10, .patience_seconds = 10, .seed = 1};
    const GOptionEntry flags[] = {
        {"count", 0, 0, G_OPTION_ARG_INT, &given.count, "How many (8)", "N"},
        {"for", 0, 0, G_OPTION_ARG_DOUBLE, &given.seconds,
         "How long, once they are in (10); 0 is until Ctrl-C", "SECONDS"},
        {"warm-up", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_DOUBLE, &given.warm_up_seconds,
         "Play this long before measuring (0)", "SECONDS"},
        {"wait", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_DOUBLE, &given.patience_seconds,
         "Stop waiting for the rest when none has got in for this long (10)", "SECONDS"},
        {"spectate", 0, 0, G_OPTION_ARG_NONE, &given.spectate,
         "Ask a mirror to watch, and not to play"},
        {"still", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &given.still,
         "Make no moves, and so stay exactly in place"},
        {"moves", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &given.moves,
         "New moves in each of the 30 packets a second (1)", "N"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.settings,
         "A key of their userinfo, such as name, rate or password", "KEY=VALUE"},
        {"command", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.commands,
         "Each sends this once it is in; may be repeated", "TEXT"},
        {"transcript", 0, 0, G_OPTION_ARG_NONE, &given.transcript,
         "Print the commands that the first one is sent"},
        {"trace", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &given.trace,
         "Print where the first one is, and which entities it is sent"},
        {"blind", 0, 0, G_OPTION_ARG_NONE, &given.blind,
         "Skip reading entities, to load a server with less work here"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &given.seed, "Seed of their choices (1)", "S"},
        JSON_FLAG(given.as_json),
        {0},
    };
    const command_usage usage = {"throng quake bots",
                                 "[ADDR:PORT]",
                                 "Plays on a mirror or a stock server (" Q3_DEFAULT_UDP
                                 "), and says how it went.",
                                 "throng quake bots 127.0.0.1:27960 --count 32 --for 30",
                                 0,
                                 1};
    int status = command_parse(&usage, flags, &argc, &argv)
                     ? check_and_run(&given, argc > 1 ? argv[1] : Q3_DEFAULT_UDP)
                     : EXIT_USAGE;
    g_strfreev(given.settings);
    g_strfreev(given.commands);
    return status;
}

#include "server/bots/bots.h"
#include "base/clock.h"
#include "base/progress.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/serving.h"
#include "cli/world/link_flags.h"
#include "model/game/game.h"
#include "platform/net/web_client.h"

/* Leaves `module` NULL if the game has no bots of its own, or is not one that comes with Throng. */
static bool find_minds(const char *url, const char *given_folder, char **module,
                       throng_error *error)
{
    json_t *about = web_ask(url, "v1/world", NULL, NULL, error);
    if (!about)
        return false;
    const char *name = json_string_value(json_object_get(about, "world"));
    g_autofree char *folder =
        given_folder ? game_find_folder(given_folder) : game_bundled_folder(name ? name : "");
    json_decref(about);
    loaded_game *game = folder ? game_load_files(folder, NULL, error) : NULL;
    *module = game ? g_strdup(game->bots_path) : NULL;
    game_free(game);
    if (!folder)
        g_printerr("throng: these bots send random inputs; for the game's own, give --world DIR\n");
    return game || !folder;
}

static json_t *describe(const bots_results *results, int count)
{
    double seconds = fmax(results->seconds_played, 1e-9);
    const histogram *latency = &results->input_latency_ms;
    return json_pack("{si si sf sI sI sI sf sI sI si si si}", "count", count, "connected",
                     results->connected, "snapshots_per_second",
                     (double)results->snapshots / seconds, "input_latency_ms_p50",
                     (json_int_t)histogram_quantile(latency, 0.5), "input_latency_ms_p99",
                     (json_int_t)histogram_quantile(latency, 0.99), "input_latency_ms_max",
                     (json_int_t)latency->max, "bytes_per_second", (double)results->bytes / seconds,
                     "inputs_applied", (json_int_t)results->inputs, "corrections",
                     (json_int_t)results->corrections, "reconnects", results->reconnects,
                     "avatars_lost", results->avatars_lost, "errors", results->errors);
}

static void wait_for(double seconds)
{
    progress bar = {"Playing"};
    uint64_t began_us = clock_monotonic_us();
    for (double done = 0; done < 1 && !serving_is_interrupted(20);) {
        done = seconds > 0 ? (double)(clock_monotonic_us() - began_us) / 1e6 / seconds : 0;
        progress_show(&bar, done);
    }
    progress_clear(&bar);
}

int bots_command(int argc, char **argv)
{
    int count = 100;
    double seconds = 10;
    gint64 seed = 1;
    gboolean blind = FALSE;
    gboolean as_json = FALSE;
    g_autofree char *folder = NULL;
    link_flags link = {0};
    link_faults each_way;
    const GOptionEntry flags[] = {
        {"count", 0, 0, G_OPTION_ARG_INT, &count, "How many (100)", "N"},
        {"for", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "How long (10); 0 is until Ctrl-C", "SECONDS"},
        {"world", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The game's folder, for its own bots",
         "DIR"},
        {"blind", 0, 0, G_OPTION_ARG_NONE, &blind,
         "Skip reading entities, to load a server with less work here"},
        LINK_FLAGS(link),
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Seed of their choices (1)", "S"},
        JSON_FLAG(as_json),
        {0},
    };
    const command_usage usage = {
        "throng bots",
        "URL",
        "Plays a world with real clients over UDP, and says how it went for them.",
        "throng bots http://127.0.0.1:7777 --count 500 --for 30",
        1,
        1};
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--count", count, 1, 100000) ||
        !command_check_range("--for", seconds, 0, 1e9) || !link_flags_read(&link, &each_way))
        return EXIT_USAGE;
    serving_prepare();
    throng_error error;
    g_autofree char *module = NULL;
    throng_bots *swarm = find_minds(argv[1], folder, &module, &error)
                             ? bots_start(&(bots_options){.url = argv[1],
                                                          .count = count,
                                                          .seed = seed,
                                                          .module = module,
                                                          .blind = blind,
                                                          .simulated = each_way},
                                          &error)
                             : NULL;
    if (!swarm)
        return command_fail(&error);
    wait_for(seconds);
    g_autofree bots_results *results = g_new0(bots_results, 1);
    bots_finish(swarm, results);
    if (results->errors && results->first_error.code)
        g_printerr("throng: the first error was: %s\n", results->first_error.message);
    output_result(describe(results, count), as_json);
    return results->connected ? EXIT_SUCCESS : EXIT_FAILURE;
}

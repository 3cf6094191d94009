#include "cli/bench/bench.h"

#include "base/file.h"
#include "bench/catalog/catalog.h"
#include "cli/output.h"

#include <curl/curl.h>
#include <stdio.h>

static const char *const part_names[] = {"serving", "aiming", "stocking", NULL};

static int run_parts(const catalog_bench *bench, int only, bool as_json)
{
    static json_t *(*const parts[])(const catalog_bench *,
                                    throng_error *) = {bench_serving, bench_aiming, bench_stocking};
    json_auto_t *figures = json_object();
    for (int part = 0; part_names[part]; part++) {
        throng_error error;
        if ((only < 0 || only == part) &&
            json_object_set_new(figures, part_names[part], parts[part](bench, &error)))
            return command_fail(&error);
    }
    output_result(json_incref(figures), as_json);
    return EXIT_SUCCESS;
}

int bench_catalog_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng bench catalog",
        .summary =
            "Measures the puzzle service: its speed, how near it aims, and its stock planner.\n"
            "At full size it takes some ten minutes, and 1 GB of disk.",
        .example = "throng bench catalog --puzzles 100000 --players 20000 --learners 1000"};
    catalog_bench bench = {.puzzles = 2000000,
                           .players = 250000,
                           .veteran_puzzles = 10000,
                           .learners = 10000,
                           .seconds = 10,
                           .rate = 2500,
                           .level_points = 95,
                           .seed = 1};
    g_autofree char *only = NULL;
    gboolean json = false;
    const GOptionEntry flags[] = {
        {"only", 0, 0, G_OPTION_ARG_STRING, &only, "serving, aiming or stocking", "PART"},
        {"puzzles", 0, 0, G_OPTION_ARG_INT, &bench.puzzles, "In stock (2000000)", "N"},
        {"players", 0, 0, G_OPTION_ARG_INT, &bench.players, "To serve (250000)", "N"},
        {"veteran", 0, 0, G_OPTION_ARG_INT, &bench.veteran_puzzles,
         "Puzzles that a veteran has had (10000)", "N"},
        {"rate", 0, 0, G_OPTION_ARG_DOUBLE, &bench.rate, "Pairs a second, when steady (2500)", "R"},
        {"for", 0, 0, G_OPTION_ARG_DOUBLE, &bench.seconds, "How long each load lasts (10)",
         "SECONDS"},
        {"learners", 0, 0, G_OPTION_ARG_INT, &bench.learners, "Players to aim for (10000)", "N"},
        {"level-points", 0, 0, G_OPTION_ARG_DOUBLE, &bench.level_points,
         "How much harder each level truly is (95)", "R"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &bench.crowd,
         "Player counts to stock for (a made-up month)", "FILE"},
        {"keep", 0, 0, G_OPTION_ARG_FILENAME, &bench.folder,
         "Keep the catalogs here, to spare the next run its set-up", "DIR"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &bench.seed, "Of the stock and the players (1)", "S"},
        JSON_FLAG(json),
        {0},
    };
    bool is_valid = command_parse(&usage, flags, &argc, &argv) &&
                    command_check_range("--puzzles", bench.puzzles, 1000, 1e7) &&
                    command_check_range("--players", bench.players, 100, 1e7) &&
                    command_check_range("--veteran", bench.veteran_puzzles, 1, 1e6) &&
                    command_check_range("--rate", bench.rate, 1, 1e6) &&
                    command_check_range("--for", bench.seconds, 0.1, 3600) &&
                    command_check_range("--level-points", bench.level_points, 10, 500) &&
                    command_check_range("--learners", bench.learners, 5, 1e6);
    int part = is_valid && only ? command_choose("--only", only, part_names) : -1;
    int status = EXIT_USAGE;
    if (is_valid && (!only || part >= 0)) {
        bool is_scratch = !bench.folder;
        if (is_scratch)
            bench.folder = g_dir_make_tmp("throng-bench-XXXXXX", NULL);
        curl_global_init(CURL_GLOBAL_DEFAULT);
        status = bench.folder ? run_parts(&bench, part, json)
                              : command_reject("cannot make a temporary folder; give --keep DIR");
        if (is_scratch && bench.folder)
            file_remove_folder(bench.folder);
    }
    g_free(bench.folder);
    g_free(bench.crowd);
    return status;
}

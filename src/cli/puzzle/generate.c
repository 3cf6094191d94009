#include "base/progress.h"
#include "cli/output.h"
#include "cli/puzzle/puzzle.h"
#include "cli/puzzle/report_view.h"
#include "cli/puzzle/row_output.h"
#include "content/puzzle/report_json.h"
#include "content/puzzle/rising.h"

#include <math.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <unistd.h>

typedef enum format { FORMAT_TABLE, FORMAT_JSON, FORMAT_JSONL, FORMAT_CSV } format;

enum { MAX_TABLE_ROWS = 100000, MAX_RISING_LENGTH = 1000 };

#define JSON_OPENING "{\"puzzles\": [\n"

static const char *const format_names[] = {"table", "json", "jsonl", "csv", NULL};

/* Puzzles go out as they come, so that millions need no memory. Only a table waits for the last. */
typedef struct printer {
    const throng_puzzle_kind *kind;
    format format;
    uint32_t wanted, found;
    json_t *rows;
    GArray *by_length;
    bool shows_progress;
    progress bar;
} printer;

static void print_puzzle(printer *out, json_t *puzzle)
{
    switch (out->format) {
    case FORMAT_TABLE:
        json_array_append_new(out->rows, report_view_row(puzzle));
        break;
    case FORMAT_JSON:
        fputs(out->found ? ",\n" : JSON_OPENING, stdout);
        row_print_json(puzzle);
        break;
    case FORMAT_JSONL:
        row_print_json_line(puzzle);
        break;
    case FORMAT_CSV:
        row_print_csv(puzzle, out->found == 0);
        break;
    }
    uint32_t length = json_integer_value(json_object_get(puzzle, "length"));
    g_array_set_size(out->by_length, MAX(out->by_length->len, length));
    g_array_index(out->by_length, uint32_t, length - 1)++;
    out->found++;
}

static void take_puzzle(void *context, const throng_puzzle_report *report)
{
    printer *out = context;
    json_auto_t *puzzle = report_json_puzzle(out->kind, report);
    print_puzzle(out, puzzle);
    /* On one terminal, the bar would garble the puzzles. */
    if (out->shows_progress)
        progress_show(&out->bar, (double)out->found / out->wanted);
}

static json_t *summary_json(const printer *out, throng_puzzle_outcome outcome, int64_t seed)
{
    static const char *const names[] = {[THRONG_PUZZLE_COMPLETE] = "complete",
                                        [THRONG_PUZZLE_EXHAUSTED] = "exhausted",
                                        [THRONG_PUZZLE_TIMED_OUT] = "timed_out"};
    json_t *by_length = json_array();
    for (uint32_t index = 0; index < out->by_length->len; index++)
        json_array_append_new(by_length,
                              json_integer(g_array_index(out->by_length, uint32_t, index)));
    return json_pack("{ss sI si si ss so}", "kind", out->kind->name, "seed", (json_int_t)seed,
                     "requested", out->wanted, "found", out->found, "outcome", names[outcome],
                     "by_length", by_length);
}

static void print_result(const printer *out, throng_puzzle_outcome outcome, int64_t seed)
{
    json_t *summary = summary_json(out, outcome, seed);
    if (out->format == FORMAT_TABLE) {
        json_object_set(summary, "puzzles", out->rows);
        output_result(json_incref(summary), false);
    } else if (out->format == FORMAT_JSON) {
        printf("%s], ", out->found ? "\n" : JSON_OPENING);
        json_dumpf(summary, stdout, JSON_EMBED);
        puts("}");
    }
    json_decref(summary);
    if (outcome == THRONG_PUZZLE_EXHAUSTED)
        fprintf(stderr, "throng: only %u such puzzles exist, fewer than the %u asked for\n",
                out->found, out->wanted);
    if (outcome == THRONG_PUZZLE_TIMED_OUT)
        fprintf(stderr, "throng: found only %u of %u puzzles in time; raise --time-limit\n",
                out->found, out->wanted);
}

static int generate(const puzzle_call *call, throng_puzzle_generate_options options, format chosen,
                    bool rising)
{
    g_autoptr(GArray) by_length = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    printer out = {.kind = call->kind,
                   .format = chosen,
                   .wanted = options.count,
                   .rows = json_array(),
                   .by_length = by_length,
                   .shows_progress = chosen == FORMAT_TABLE || !isatty(STDOUT_FILENO),
                   .bar.label = "generating"};
    options.threads = call->threads;
    options.time_limit_ms = ceil(call->time_limit_s * 1000);
    options.table = call->table;
    options.weights = call->weights;
    options.found = take_puzzle;
    options.context = &out;
    /* Jansson writes token by token, and each write would otherwise take the stream's lock. */
    __fsetlocking(stdout, FSETLOCKING_BYCALLER);
    throng_error error;
    json_auto_t *pack = json_array();
    throng_puzzle_outcome outcome = rising ? rising_generate(call->kind, options, pack, &error)
                                           : throng_puzzle_generate(call->kind, &options, &error);
    for (size_t index = 0; outcome != THRONG_PUZZLE_REFUSED && index < json_array_size(pack);
         index++)
        print_puzzle(&out, json_array_get(pack, index));
    progress_clear(&out.bar);
    if (outcome != THRONG_PUZZLE_REFUSED)
        print_result(&out, outcome, (int64_t)options.seed);
    json_decref(out.rows);
    return outcome == THRONG_PUZZLE_REFUSED ? command_fail(&error) : EXIT_SUCCESS;
}

int puzzle_generate_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle generate",
        .arguments = "KIND",
        .summary = "Makes graded puzzles, no two alike under rotation or mirroring.",
        .example = "throng puzzle generate lunar --count 60 --length 3..14 --rising --format csv",
        .min_arguments = 1,
        .max_arguments = 1};
    g_auto(puzzle_call) call = {PUZZLE_CALL_DEFAULTS, .time_limit_s = 60};
    int count = 10;
    gint64 seed = 1;
    gboolean walk = false;
    gboolean rising = false;
    g_autofree char *lengths = NULL;
    g_autofree char *format_name = NULL;
    g_auto(GStrv) conditions = NULL;
    const GOptionEntry flags[] = {
        {"count", 0, 0, G_OPTION_ARG_INT, &count, "How many puzzles (10)", "N"},
        {"length", 0, 0, G_OPTION_ARG_STRING, &lengths, "Moves in the solution (any)", "A..B"},
        {"rising", 0, 0, G_OPTION_ARG_NONE, &rising,
         "Make as many of each length, and order them by difficulty"},
        {"where", 0, 0, G_OPTION_ARG_STRING_ARRAY, &conditions,
         "Filter on metrics, as in 'unique=yes,reachable>=100'", "LIST"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Decides which puzzles you get (1)", "S"},
        PUZZLE_SETUP_FLAGS(call),
        {"marked", 0, 0, G_OPTION_ARG_INT, &call.marked, "How many of the pins are Xs (1)", "N"},
        {"metrics", 0, 0, G_OPTION_ARG_STRING, &call.metrics, "quick, space or all (quick)", "SET"},
        PUZZLE_WEIGHTS_FLAG(call),
        PUZZLE_TABLE_FLAG(call),
        {"walk", 0, 0, G_OPTION_ARG_NONE, &walk, "Use random walks even if a table fits", NULL},
        {"time-limit", 0, 0, G_OPTION_ARG_DOUBLE, &call.time_limit_s,
         "Stop after this long with what was found (60)", "SECONDS"},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, "table, json, jsonl or csv", "NAME"},
        PUZZLE_KIND_FLAGS(call),
        {0},
    };
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--count", count, 1, 1e7))
        return EXIT_USAGE;
    int chosen = call.json ? FORMAT_JSON : FORMAT_TABLE;
    if (format_name)
        chosen = command_choose("--format", format_name, format_names);
    if (chosen < 0)
        return EXIT_USAGE;

    if (count > MAX_TABLE_ROWS && chosen == FORMAT_TABLE)
        return command_reject("--count is %d; above %d, give --json or a --format", count,
                              MAX_TABLE_ROWS);

    g_autofree char *filter = conditions ? g_strjoinv(",", conditions) : NULL;
    throng_puzzle_generate_options options = {
        .size = sizeof options, .seed = seed, .count = count, .walk = walk, .filter = filter};
    throng_error error;
    if (!puzzle_call_open(&call, argv[1], &error) ||
        !puzzle_call_setup(&call, &options.setup, &error) ||
        !puzzle_read_lengths("--length", lengths, &options.setup, &error) ||
        !puzzle_call_extras(&call, &options.extras, &error))
        return command_fail(&error);
    const throng_puzzle_setup *setup = &options.setup;
    if (rising && (!setup->min_length || setup->min_length > setup->max_length ||
                   setup->max_length > MAX_RISING_LENGTH || count > MAX_TABLE_ROWS))
        return command_reject(
            "--rising needs a --length such as 3..14, up to %d, and a --count of at most %d",
            MAX_RISING_LENGTH, MAX_TABLE_ROWS);
    return generate(&call, options, chosen, rising);
}

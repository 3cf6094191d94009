#include "base/error.h"
#include "base/progress.h"
#include "cli/output.h"
#include "cli/puzzle/catalog_flags.h"
#include "cli/puzzle/puzzle.h"
#include "cli/serving.h"
#include "content/catalog/stock/campaign.h"
#include "content/catalog/stock/survey.h"
#include "content/puzzle/kind.h"
#include "content/puzzle/metrics.h"
#include "platform/launch/batch.h"

enum { MOST_ROUNDS = 20, TASK_PUZZLES = 20000, TASKS_A_LEVEL = 1000, REMOTE_WORKERS = 64 };

typedef struct stock_flags {
    char *system, *levels, *where;
    char **extras;
    int count, workers, size, pieces;
    double task_s, overdue_s, horizon_s;
    gboolean walk, dry_run;
} stock_flags;

static void stock_flags_clear(stock_flags *flags)
{
    g_free(flags->system);
    g_free(flags->levels);
    g_free(flags->where);
    g_strfreev(flags->extras);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stock_flags, stock_flags_clear)

typedef struct stocking {
    catalog *library;
    const stock_flags *flags;
    bool is_local;
    stock_survey *survey;
    campaign *tasks;
    progress bar;
} stocking;

/* A configuration that the flags give is the only one. */
static bool choose_book(const stock_flags *flags, stock_survey *survey, throng_error *error)
{
    const throng_puzzle_kind *kind = survey->kind->rules;
    recipe own = {.lowest = 1,
                  .highest = CATALOG_MAX_LEVEL,
                  .side = flags->size,
                  .pieces = flags->pieces,
                  .walk = flags->walk,
                  .filter = flags->where};
    if (!own.side && !own.pieces && !own.walk && !own.filter)
        return true;
    survey->input.book.count = 1;
    survey->input.book.recipes[0] = own;
    throng_puzzle_setup setup = {.side = own.side, .pieces = own.pieces};
    if (!kind_prepare(kind, &setup, error))
        return false;
    if (kind->same_length && own.pieces)
        return error_set(error, THRONG_INVALID,
                         "the pieces of %s follow from its level; give --levels", kind->name);
    return formula_read_filter(kind, own.filter, &(formula){0}, error) ||
           error_prefix(error, "--where");
}

static bool begin_survey(stocking *self, catalog_kind *kind, throng_error *error)
{
    const stock_flags *flags = self->flags;
    stock_survey *survey = survey_new(kind, flags->horizon_s);
    self->survey = survey;
    planner_input *input = &survey->input;
    input->tops_up = true;
    input->task_s = flags->task_s;
    input->task_puzzles = TASK_PUZZLES;
    input->most_tasks_a_level = TASKS_A_LEVEL;
    input->most_workers = self->is_local ? g_get_num_processors() : REMOTE_WORKERS;
    survey->count = flags->count;
    throng_puzzle_setup range = {0};
    if (!puzzle_read_lengths("--levels", flags->levels, &range, error))
        return false;
    if (flags->levels && !(range.min_length <= range.max_length && range.max_length >= 1 &&
                           range.max_length <= CATALOG_MAX_LEVEL))
        return error_set(error, THRONG_INVALID, "--levels is '%.20s'; write 8..14, within 1..%d",
                         flags->levels, CATALOG_MAX_LEVEL);
    survey->lowest_level = range.min_length;
    survey->highest_level = range.max_length;
    return choose_book(flags, survey, error);
}

static bool make_plan(stocking *self, stock_plan *plan, throng_error *error)
{
    bool is_made = survey_plan(self->library, self->survey, plan, error);
    if (self->flags->workers)
        plan->workers = self->flags->workers;
    return is_made;
}

static json_t *rehearse(stocking *self, throng_error *error)
{
    stock_plan plan;
    json_auto_t *tasks = json_array();
    bool is_sound = make_plan(self, &plan, error);
    for (uint32_t index = 0; is_sound && index < plan.orders.count; index++) {
        const stock_order *order = &plan.orders.items[index];
        g_autofree char *file =
            campaign_rehearse(self->tasks, self->survey->kind, order, index, error);
        is_sound = file != NULL;
        json_array_append_new(tasks,
                              json_pack("{si ss si so ss*}", "level", order->level, "configuration",
                                        recipe_name(&order->method).text, "count", order->count,
                                        "cpu_seconds", catalog_rounded(order->cpu_s), "submit_file",
                                        self->is_local ? NULL : file));
    }
    free(plan.orders.items);
    return is_sound ? json_pack("{so si sO}", "expected_requests",
                                catalog_rounded(self->survey->input.expected), "workers",
                                plan.workers, "tasks", tasks)
                    : NULL;
}

static bool run_tasks(stocking *self, throng_error *error)
{
    for (campaign_tally tally; (tally = campaign_count(self->tasks)).pending;) {
        progress_show(&self->bar, (double)tally.stored / (tally.stored + tally.pending));
        if (!campaign_step(self->tasks, error))
            return false;
        if (serving_is_interrupted(self->is_local ? 10 : 1000))
            return error_set(error, THRONG_FAILED, "interrupted; the same command resumes");
    }
    progress_clear(&self->bar);
    return true;
}

/* Each round plans with the yields that those before it measured. */
static bool run_rounds(stocking *self, throng_error *error)
{
    if (campaign_count(self->tasks).resumed)
        g_printerr("throng: resuming %u tasks\n", campaign_count(self->tasks).resumed);
    if (!run_tasks(self, error))
        return false;
    for (int round = 1; round <= MOST_ROUNDS && !campaign_count(self->tasks).failed; round++) {
        stock_plan plan;
        bool is_ordered = make_plan(self, &plan, error) &&
                          campaign_order(self->tasks, self->survey->kind, &plan, error);
        free(plan.orders.items);
        if (!is_ordered)
            return false;
        if (plan.orders.count == 0)
            break;
        g_printerr("throng: round %d: %u tasks, %u at a time\n", round, plan.orders.count,
                   plan.workers);
        if (!run_tasks(self, error))
            return false;
    }
    return campaign_finish(self->tasks, error);
}

static json_t *run(stocking *self, throng_error *error)
{
    stock_plan plan = {0};
    if (!run_rounds(self, error) || !make_plan(self, &plan, error))
        return NULL;
    free(plan.orders.items);
    json_t *short_levels = json_array();
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++) {
        double missing = planner_shortfall(&self->survey->input, level);
        if (missing > 0)
            json_array_append_new(short_levels,
                                  json_pack("{si sI sI}", "level", level, "fresh",
                                            (json_int_t)self->survey->input.levels[level].fresh,
                                            "missing", (json_int_t)missing));
    }
    campaign_tally tally = campaign_count(self->tasks);
    if (json_array_size(short_levels) && !tally.failed)
        g_printerr("throng: some levels stay short, since no configuration finds more there; "
                   "give another with --size, --pins or --walk\n");
    return json_pack("{ss sI si si si si si so}", "kind", self->survey->kind->rules->name, "added",
                     (json_int_t)tally.added, "tasks", tally.stored, "resumed", tally.resumed,
                     "retries", tally.retries, "overdue", tally.overdue, "failed", tally.failed,
                     "short", short_levels);
}

static int stock(catalog_flags *common, const stock_flags *flags, const char *system)
{
    throng_error error;
    if (!catalog_flags_open(common, true, &error))
        return command_fail(&error);
    stocking self = {.library = common->library,
                     .flags = flags,
                     .is_local = strcmp(system, "local") == 0,
                     .bar.label = "stocking"};
    catalog_kind *kind =
        common->kind ? catalog_find_kind(self.library, common->kind, NULL) : self.library->kinds;
    campaign_options options = {.system = system,
                                .role = "stock",
                                .extras = (const char *const *)flags->extras,
                                .time_limit_s = 2 * flags->task_s,
                                .overdue_s = flags->overdue_s > 0 ? flags->overdue_s
                                                                  : 4 * flags->task_s + 60};
    json_t *result = NULL;
    if (begin_survey(&self, kind, &error) &&
        (self.tasks = campaign_open(self.library, &options, &error)))
        result = flags->dry_run ? rehearse(&self, &error) : run(&self, &error);
    progress_clear(&self.bar);
    campaign_close(self.tasks);
    survey_free(self.survey);
    if (!result)
        return command_fail(&error);
    bool has_failed = json_integer_value(json_object_get(result, "failed"));
    output_result(result, common->json);
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int puzzle_stock_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle stock",
        .summary =
            "Fills the catalog for the coming hours, by a campaign of tasks that can be resumed.",
        .example = "throng puzzle stock --on slurm --levels 8..20 --count 5000 --data puzzles"};
    g_auto(catalog_flags) common = {.seed = 1};
    g_auto(stock_flags) flags = {.task_s = 10, .horizon_s = 86400};
    const GOptionEntry entries[] = {
        {"on", 0, 0, G_OPTION_ARG_STRING, &flags.system, "local, slurm or htcondor (local)",
         "NAME"},
        CATALOG_FLAGS(common),
        CATALOG_KIND_FLAG(common, "What to stock (lunar)"),
        {"levels", 0, 0, G_OPTION_ARG_STRING, &flags.levels, "Only these (all in demand)", "A..B"},
        {"count", 0, 0, G_OPTION_ARG_INT, &flags.count,
         "Fresh puzzles for each level (the reserve and the forecast)", "N"},
        {"horizon", 0, 0, G_OPTION_ARG_DOUBLE, &flags.horizon_s, "Forecast this far (24h)", "TIME"},
        {"workers", 0, 0, G_OPTION_ARG_INT, &flags.workers, "Tasks at once (as planned)", "N"},
        {"size", 0, 0, G_OPTION_ARG_INT, &flags.size, "Only boards of this side", "N"},
        {"pins", 0, 0, G_OPTION_ARG_INT, &flags.pieces, "Only so many pins", "P"},
        {"balls", 0, 0, G_OPTION_ARG_INT, &flags.pieces, "Only so many balls", "K"},
        {"pieces", 0, 0, G_OPTION_ARG_INT, &flags.pieces, "The same, for any kind", "N"},
        {"where", 0, 0, G_OPTION_ARG_STRING, &flags.where, "A filter, as for generate", "LIST"},
        {"walk", 0, 0, G_OPTION_ARG_NONE, &flags.walk, "Only random walks", NULL},
        {"task-seconds", 0, 0, G_OPTION_ARG_DOUBLE, &flags.task_s,
         "Size tasks for this; each stops itself at twice that (10)", "SECONDS"},
        {"overdue", 0, 0, G_OPTION_ARG_DOUBLE, &flags.overdue_s,
         "End a task that runs this long (60 + 4 x task-seconds)", "SECONDS"},
        {"submit", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags.extras,
         "A further flag of sbatch, or line of a submit file", "TEXT"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &flags.dry_run,
         "Show the first round and write its submit files; run nothing", NULL},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &common.seed, "Of the tasks' own seeds (1)", "S"},
        JSON_FLAG(common.json),
        {0},
    };
    if (!command_parse(&usage, entries, &argc, &argv) ||
        !command_check_range("--count", flags.count, 0, 1e7) ||
        !command_check_range("--horizon", flags.horizon_s, 60, 7 * 86400) ||
        !command_check_range("--workers", flags.workers, 0, 10000) ||
        !command_check_range("--size", flags.size, 0, THRONG_PUZZLE_MAX_SIDE) ||
        !command_check_range("--pins", flags.pieces, 0, 255) ||
        !command_check_range("--task-seconds", flags.task_s, 0.1, 86400) ||
        !command_check_range("--overdue", flags.overdue_s, 0, 1e6))
        return EXIT_USAGE;
    int system = command_choose("--on", flags.system ? flags.system : "local", batch_systems);
    if (system < 0)
        return EXIT_USAGE;
    serving_prepare();
    return stock(&common, &flags, batch_systems[system]);
}

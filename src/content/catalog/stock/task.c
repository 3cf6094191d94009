#include "content/catalog/stock/task.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/random.h"

#include <math.h>

enum { TASK_VERSION = 1, SOLVED_AGAIN = 8 };

json_t *task_describe(const catalog *self, const catalog_kind *kind, const stock_order *order,
                      double time_limit_s)
{
    const char *plugin = self->options.plugin;
    g_autofree char *plugin_path = plugin ? g_canonicalize_filename(plugin, NULL) : NULL;
    const recipe *method = &order->method;
    return json_pack("{si ss ss* si si sb ss* si si sI si}", "version", TASK_VERSION, "kind",
                     kind->rules->name, "plugin", plugin_path, "size", method->side, "pieces",
                     method->pieces, "walk", method->walk, "where", method->filter, "level",
                     order->level, "count", order->count, "seed", (json_int_t)self->options.seed,
                     "time_limit_ms", (int)ceil(time_limit_s * 1000));
}

typedef struct collector {
    const throng_puzzle_kind *kind;
    json_t *finds;
} collector;

static void list_find(void *context, const throng_puzzle_report *report)
{
    const collector *collected = context;
    throng_puzzle_text board;
    collected->kind->print(&report->board, &board);
    g_autofree char *solution = move_line_print(report->solution, report->length);
    json_array_append_new(collected->finds,
                          json_pack("[ssffb]", board.text, solution,
                                    throng_puzzle_report_metric(report, "difficulty"),
                                    throng_puzzle_report_metric(report, "alternatives"),
                                    throng_puzzle_report_metric(report, "unique") == 1));
}

static bool read_work(json_t *work, const throng_puzzle_kind **kind,
                      throng_puzzle_generate_options *options, throng_error *error)
{
    int version = 0, walk = 0, level = 0, count = 0, time_limit_ms = 0;
    json_int_t seed = 0, task = 0;
    const char *name = "";
    const char *plugin = NULL;
    recipe method = {0};
    if (!json_unpack(work, "{si}", "version", &version) && version > TASK_VERSION)
        return error_set(error, THRONG_INVALID,
                         "this task is of version %d, and this release reads %d; upgrade Throng",
                         version, TASK_VERSION);
    if (json_unpack(work, "{si ss s?s si si sb s?s si si sI si sI}", "version", &version, "kind",
                    &name, "plugin", &plugin, "size", &method.side, "pieces", &method.pieces,
                    "walk", &walk, "where", &method.filter, "level", &level, "count", &count,
                    "seed", &seed, "time_limit_ms", &time_limit_ms, "task", &task) ||
        version != TASK_VERSION)
        return error_set(error, THRONG_INVALID, "this is not a task");
    *kind = throng_puzzle_find_kind(name, error);
    if (!*kind && plugin)
        *kind = throng_puzzle_load_kind(plugin, error);
    if (!*kind)
        return false;
    method.walk = walk;
    *options = recipe_options(*kind, &method, level);
    options->count = count;
    options->time_limit_ms = time_limit_ms;
    options->seed = random_stream(seed, task).state;
    return true;
}

static json_t *do_work(json_t *work, throng_error *error)
{
    json_int_t started_ms = (json_int_t)(clock_unix_us() / 1000);
    collector collected = {0};
    throng_puzzle_generate_options options;
    if (!read_work(work, &collected.kind, &options, error))
        return NULL;
    uint64_t explored = 0;
    json_auto_t *finds = json_array();
    collected.finds = finds;
    options.found = list_find;
    options.context = &collected;
    options.explored = &explored;
    if (throng_puzzle_generate(collected.kind, &options, error) == THRONG_PUZZLE_REFUSED)
        return NULL;
    return json_pack("{sO sI sI sf sI sO}", "work", work, "started_ms", started_ms, "ended_ms",
                     (json_int_t)(clock_unix_us() / 1000), "cpu_s", clock_process_cpu_seconds(),
                     "explored", (json_int_t)explored, "puzzles", finds);
}

bool task_run(const char *path, throng_error *error)
{
    json_error_t problem;
    json_auto_t *work = json_load_file(path, 0, &problem);
    if (!work)
        return error_set(error, THRONG_INVALID, "%s: %s", path, problem.text);
    json_auto_t *result = do_work(work, error);
    if (!result)
        return error_prefix(error, "%s", path);
    g_autofree char *result_path = g_strconcat(path, ".result", NULL);
    g_autofree char *text = json_dumps(result, JSON_COMPACT);
    g_autoptr(GError) failure = NULL;
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT;
    return g_file_set_contents_full(result_path, text, -1, flags, 0600, &failure) ||
           error_set(error, THRONG_FAILED, "%s", failure->message);
}

static bool verify_find(const catalog_kind *kind, json_t *find, bool solves_again, card *made,
                        throng_error *error)
{
    const char *board;
    const char *solution;
    card_traits traits = {0};
    int is_unique;
    if (json_unpack(find, "[ssFFb]", &board, &solution, &traits.difficulty, &traits.alternatives,
                    &is_unique))
        return error_set(error, THRONG_INVALID, "it is not a board with its solution");
    traits.is_unique = is_unique;
    position start;
    if (!position_read(kind->rules, board, NULL, &start, error))
        return false;
    position end = start;
    move_line moves;
    if (!position_replay(kind->rules, &end, solution, &moves, error))
        return false;
    int32_t length = solves_again
                         ? throng_puzzle_hint(kind->solver, &start.board, &(throng_puzzle_move){0})
                         : THRONG_PUZZLE_UNKNOWN;
    if (length >= 0 && (uint32_t)length < moves.count)
        return error_set(error, THRONG_INVALID, "its solution is not the shortest");
    return card_make(kind->rules, &start, moves.moves, moves.count, traits, made, error);
}

bool task_verify(const catalog_kind *kind, const char *path, const json_t *work,
                 task_result *result, throng_error *error)
{
    g_autofree char *result_path = g_strconcat(path, ".result", NULL);
    if (!g_file_test(result_path, G_FILE_TEST_EXISTS))
        return error_set(error, THRONG_FAILED, "it ended without a result");
    json_auto_t *file = json_load_file(result_path, 0, NULL);
    json_t *echo;
    json_t *finds;
    json_int_t started_ms, ended_ms, explored;
    double cpu_s;
    if (json_unpack(file, "{so sI sI sF sI so}", "work", &echo, "started_ms", &started_ms,
                    "ended_ms", &ended_ms, "cpu_s", &cpu_s, "explored", &explored, "puzzles",
                    &finds) ||
        !json_equal(echo, work))
        return error_set(error, THRONG_FAILED, "its result is damaged, or is another task's");
    g_autoptr(GArray) cards = card_array_new();
    size_t count = json_array_size(finds);
    for (size_t index = 0; index < count; index++) {
        card made;
        bool solves_again = index % (count / SOLVED_AGAIN + 1) == 0;
        if (!verify_find(kind, json_array_get(finds, index), solves_again, &made, error))
            return error_prefix(error, "puzzle %zu of its result", index + 1);
        g_array_append_val(cards, made);
    }
    *result = (task_result){.cards = g_steal_pointer(&cards),
                            .started_ms = started_ms,
                            .ended_ms = ended_ms,
                            .explored = explored,
                            .cpu_s = cpu_s};
    return true;
}

#include "cli/puzzle/puzzle.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/suggest.h"
#include "content/puzzle/metrics.h"
#include "content/puzzle/notation.h"

#include <math.h>

enum { MAX_TIME_LIMIT_S = 30 * 24 * 3600 };

void puzzle_call_clear(puzzle_call *call)
{
    throng_puzzle_solver_destroy(call->solver);
    throng_puzzle_table_destroy(call->table);
    g_free(call->plugin);
    g_free(call->table_path);
    g_free(call->weights);
    g_free(call->metrics);
    g_free(call->pieces);
    g_free(call->target);
}

static bool check_count(const char *flag, int *value, int high, throng_error *error)
{
    if (*value != FLAG_UNSET && (*value < 1 || *value > high))
        return error_set(error, THRONG_INVALID, "%s is %d; use 1 to %d", flag, *value, high);
    *value = MAX(*value, 0);
    return true;
}

static bool load_kind(puzzle_call *call, const char *name, throng_error *error)
{
    const throng_puzzle_kind *loaded =
        call->plugin ? throng_puzzle_load_kind(call->plugin, error) : NULL;
    if (call->plugin && !loaded)
        return false;
    bool is_loaded = loaded && g_ascii_strcasecmp(name, loaded->name) == 0;
    call->kind = is_loaded ? loaded : throng_puzzle_find_kind(name, error);
    if (call->kind)
        return true;
    if (loaded)
        return error_set(error, THRONG_INVALID, "%s gives the kind '%s', not '%.40s'", call->plugin,
                         loaded->name, name);
    g_strlcat(error->message, " (--plugin FILE adds a kind)", sizeof error->message);
    return false;
}

bool puzzle_call_open(puzzle_call *call, const char *kind_name, throng_error *error)
{
    if (!(call->time_limit_s > 0 && call->time_limit_s <= MAX_TIME_LIMIT_S))
        return error_set(error, THRONG_INVALID, "--time-limit is %g; use 0.001 to %d seconds",
                         call->time_limit_s, MAX_TIME_LIMIT_S);
    if (!check_count("--size", &call->size, INT_MAX, error) ||
        !check_count("--marked", &call->marked, INT_MAX, error) ||
        !check_count("--threads", &call->threads, PARALLEL_MAX_THREADS, error) ||
        !check_count("--memory-limit", &call->memory_limit_mb, INT_MAX, error) ||
        !load_kind(call, kind_name, error))
        return false;
    if (call->table_path)
        call->table = throng_puzzle_table_open(call->kind, call->table_path, error);
    return !call->table_path || call->table;
}

bool puzzle_call_create_solver(puzzle_call *call, throng_error *error)
{
    throng_puzzle_solver_options options = {.size = sizeof options,
                                            .time_limit_ms = ceil(call->time_limit_s * 1000),
                                            .memory_limit_mb = call->memory_limit_mb,
                                            .table = call->table,
                                            .weights = call->weights};
    call->solver = throng_puzzle_solver_create(call->kind, &options, error);
    return call->solver != NULL;
}

bool puzzle_call_setup(const puzzle_call *call, throng_puzzle_setup *setup, throng_error *error)
{
    *setup = (throng_puzzle_setup){.side = call->size, .marked = call->marked};
    guint64 pieces = 0;
    if (call->pieces && !g_ascii_string_to_unsigned(call->pieces, 10, 1, INT_MAX, &pieces, NULL))
        return error_set(error, THRONG_INVALID,
                         "the number of pieces is '%.20s'; use a whole number, such as 6",
                         call->pieces);
    setup->pieces = pieces;
    if (!call->target)
        return true;
    uint8_t cell = 0;
    const char *rest = cell_read(call->target, &cell);
    setup->target = cell + 1;
    return (rest && !*rest) ||
           error_set(error, THRONG_INVALID, "--target is '%.20s'; use a cell, such as b2",
                     call->target);
}

bool puzzle_call_extras(const puzzle_call *call, uint32_t *extras, throng_error *error)
{
    static const char *const names[] = {"quick", "space", "all", NULL};
    static const uint32_t values[] = {0, THRONG_PUZZLE_SPACE, ALL_EXTRAS};
    if (!call->metrics)
        return true;
    for (uint32_t index = 0; names[index]; index++) {
        *extras = values[index];
        if (g_ascii_strcasecmp(call->metrics, names[index]) == 0)
            return true;
    }
    return error_set(error, THRONG_INVALID, "--metrics is '%.20s'; %s", call->metrics,
                     suggest(call->metrics, names).text);
}

bool puzzle_call_board(const puzzle_call *call, char **argv, throng_puzzle_board *board,
                       throng_error *error)
{
    g_autofree char *as_rows = g_strjoinv("/", argv + 2);
    g_autofree char *as_cells = g_strjoinv(" ", argv + 2);
    return throng_puzzle_parse(call->kind, as_rows, board, NULL) ||
           throng_puzzle_parse(call->kind, as_cells, board, error);
}

static bool read_length(const char *text, uint32_t *length)
{
    guint64 number = 0;
    bool read = !*text || g_ascii_string_to_unsigned(text, 10, 1, INT_MAX, &number, NULL);
    *length = number;
    return read;
}

bool puzzle_read_lengths(const char *flag, const char *text, throng_puzzle_setup *setup,
                         throng_error *error)
{
    if (!text)
        return true;
    g_auto(GStrv) ends = g_strsplit(text, strstr(text, "..") || text[0] == '-' ? ".." : "-", 2);
    return (ends[0] && read_length(g_strstrip(ends[0]), &setup->min_length) &&
            read_length(g_strstrip(ends[1] ? ends[1] : ends[0]), &setup->max_length)) ||
           error_set(error, THRONG_INVALID, "%s is '%.20s'; write 8..14, or one length above 0",
                     flag, text);
}

/* The subcommands of `throng puzzle`, and the flags and steps that they share. */
#pragma once

#include "cli/command.h"

#include <throng/puzzle.h>

int puzzle_solve_command(int argc, char **argv);
int puzzle_hint_command(int argc, char **argv);
int puzzle_census_command(int argc, char **argv);
int puzzle_generate_command(int argc, char **argv);

enum { FLAG_UNSET = INT_MIN };

/* One call of a subcommand. Each offers some of the flags. Start from PUZZLE_CALL_DEFAULTS. */
typedef struct puzzle_call {
    char *plugin, *table_path, *weights, *metrics, *pieces, *target;
    int size, marked, threads, memory_limit_mb;
    double time_limit_s;
    gboolean json;

    const throng_puzzle_kind *kind;
    throng_puzzle_table *table;
    throng_puzzle_solver *solver;
} puzzle_call;

#define PUZZLE_CALL_DEFAULTS                                                                       \
    .size = FLAG_UNSET, .marked = FLAG_UNSET, .threads = FLAG_UNSET, .memory_limit_mb = FLAG_UNSET

void puzzle_call_clear(puzzle_call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(puzzle_call, puzzle_call_clear)

/* clang-format off */
#define PUZZLE_KIND_FLAGS(call)                                                                    \
    {"plugin", 0, 0, G_OPTION_ARG_FILENAME, &(call).plugin, "Load a kind of puzzle", "FILE"},      \
    JSON_FLAG((call).json)

#define PUZZLE_TABLE_FLAG(call)                                                                    \
    {"table", 0, 0, G_OPTION_ARG_FILENAME, &(call).table_path,                                     \
     "Use a table that `census --save` made", "FILE"}

#define PUZZLE_SEARCH_FLAGS(call)                                                                  \
    PUZZLE_TABLE_FLAG(call),                                                                       \
    {"time-limit", 0, 0, G_OPTION_ARG_DOUBLE, &(call).time_limit_s,                                \
     "Give up on a board after this long (10)", "SECONDS"},                                        \
    {"memory-limit", 0, 0, G_OPTION_ARG_INT, &(call).memory_limit_mb,                              \
     "Give up on a board that needs more (1024)", "MB"}

#define PUZZLE_WEIGHTS_FLAG(call)                                                                  \
    {"weights", 0, 0, G_OPTION_ARG_STRING, &(call).weights,                                        \
     "Weights of the difficulty, as in length=1,skill_moves=2", "LIST"}

#define PUZZLE_SETUP_FLAGS(call)                                                                   \
    {"size", 0, 0, G_OPTION_ARG_INT, &(call).size, "Cells along a side (lunar: 5)", "N"},          \
    {"pins", 0, 0, G_OPTION_ARG_STRING, &(call).pieces, "Pins for lunar, X included", "P"},        \
    {"balls", 0, 0, G_OPTION_ARG_STRING, &(call).pieces, "Balls for fling", "K"},                  \
    {"pieces", 0, 0, G_OPTION_ARG_STRING, &(call).pieces, "Pieces for any kind", "N"},             \
    {"target", 0, 0, G_OPTION_ARG_STRING, &(call).target, "Such as b2 (the centre)", "CELL"},      \
    {"threads", 0, 0, G_OPTION_ARG_INT, &(call).threads, "Threads (one for each core)", "N"}
/* clang-format on */

/* All of these fail with the error set. */

/* Checks the flags' ranges and turns those left unset to 0, then loads the kind and the table. */
bool puzzle_call_open(puzzle_call *call, const char *kind_name, throng_error *error);
bool puzzle_call_create_solver(puzzle_call *call, throng_error *error);
bool puzzle_call_setup(const puzzle_call *call, throng_puzzle_setup *setup, throng_error *error);
/* From --metrics; leaves `extras` alone if that was not given. */
bool puzzle_call_extras(const puzzle_call *call, uint32_t *extras, throng_error *error);
/* From argv[2] onwards: a board typed with spaces and no quotes comes as several words. */
bool puzzle_call_board(const puzzle_call *call, char **argv, throng_puzzle_board *board,
                       throng_error *error);
/* "8..14", "8-14", "8..", "..14" or "8". `text` may be NULL. */
bool puzzle_read_lengths(const char *flag, const char *text, throng_puzzle_setup *setup,
                         throng_error *error);

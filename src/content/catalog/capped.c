#include "content/catalog/capped.h"

#include <assert.h>

/* The positions take some five times the memory of the engine's own graph, which this limits. */
enum { TIME_LIMIT_MS = 3000, GRAPH_MEMORY_MB = 40, MOST_KEPT_POSITIONS = 2000000 };

struct capped_search {
    const throng_puzzle_kind *rules;
    throng_puzzle_kind kind;
    throng_puzzle_solver *solver;
    GPtrArray *positions; /* Each as a GBytes, in the order in which they were met. */
    GHashTable *numbers;  /* One more than each one's place there. */
    throng_puzzle_report report;
};

/* A kind's functions get no context, so each board carries its own. */
typedef struct capped_board {
    uint64_t number;
    capped_search *search;
} capped_board;

static capped_board unpack(const throng_puzzle_board *board)
{
    capped_board capped;
    memcpy(&capped, board->words, sizeof capped);
    return capped;
}

/* Only the bytes in use, which are a small part of a position. */
static GBytes *compact(const throng_puzzle_kind *rules, const position *place)
{
    size_t board_size = rules->word_count * sizeof(uint64_t);
    size_t caps_size = place->cap_count * sizeof *place->caps;
    uint8_t bytes[sizeof *place];
    memcpy(bytes, place->board.words, board_size);
    memcpy(bytes + board_size, place->caps, caps_size);
    return g_bytes_new(bytes, board_size + caps_size);
}

static position position_of(const throng_puzzle_board *board)
{
    capped_board capped = unpack(board);
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(capped.search->positions->pdata[capped.number], &size);
    size_t board_size = capped.search->rules->word_count * sizeof(uint64_t);
    position place = {0};
    place.cap_count = (size - board_size) / sizeof *place.caps;
    memcpy(place.board.words, bytes, board_size);
    memcpy(place.caps, bytes + board_size, size - board_size);
    return place;
}

static throng_puzzle_board board_of(capped_search *search, const position *place)
{
    g_autoptr(GBytes) bytes = compact(search->rules, place);
    size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(search->numbers, bytes));
    if (!known) {
        g_ptr_array_add(search->positions, g_bytes_ref(bytes));
        known = search->positions->len;
        g_hash_table_insert(search->numbers, bytes, GSIZE_TO_POINTER(known));
    }
    capped_board capped = {.number = known - 1, .search = search};
    throng_puzzle_board board = {0};
    memcpy(board.words, &capped, sizeof capped);
    return board;
}

static uint32_t list_moves(const throng_puzzle_board *board, throng_puzzle_step *steps)
{
    capped_search *search = unpack(board).search;
    position place = position_of(board);
    uint32_t uncapped = search->rules->moves(&place.board, steps);
    uint32_t count = 0;
    for (uint32_t index = 0; index < uncapped; index++) {
        position after;
        if (!position_step(search->rules, &place, &steps[index], &after))
            continue;
        steps[count].move = steps[index].move;
        steps[count].board = board_of(search, &after);
        count++;
    }
    return count;
}

static bool is_goal(const throng_puzzle_board *board)
{
    position place = position_of(board);
    return unpack(board).search->rules->is_goal(&place.board);
}

static int32_t toggle(uint8_t cell, throng_puzzle_board *board)
{
    capped_search *search = unpack(board).search;
    /* Each edit's search adds positions, so the last edits are left out sooner than memory ends. */
    if (search->positions->len > MOST_KEPT_POSITIONS)
        return 0;
    position place = position_of(board);
    int32_t change = search->rules->toggle(cell, &place.board);
    position_drop_cap(&place, cell);
    *board = board_of(search, &place);
    return change;
}

static int32_t follow(const throng_puzzle_board *board, throng_puzzle_move move, uint8_t cell)
{
    position place = position_of(board);
    return position_follow(unpack(board).search->rules, &place.board, move, cell);
}

static void measure(const throng_puzzle_board *board, double *values)
{
    position place = position_of(board);
    unpack(board).search->rules->measure(&place.board, values);
}

static throng_puzzle_kind wrap(const throng_puzzle_kind *rules)
{
    /* Every kind must have parse, print and random, but a solver calls none of them. */
    return (throng_puzzle_kind){.size = sizeof(throng_puzzle_kind),
                                .word_count = sizeof(capped_board) / sizeof(uint64_t),
                                .name = rules->name,
                                .parse = rules->parse,
                                .print = rules->print,
                                .random = rules->random,
                                .moves = list_moves,
                                .is_goal = is_goal,
                                .same_length = rules->same_length,
                                .counts_runs = rules->counts_runs,
                                .toggle = rules->toggle ? toggle : NULL,
                                .follow = follow,
                                .metrics = rules->metrics,
                                .measure = rules->measure ? measure : NULL,
                                .weights = rules->weights};
}

capped_search *capped_solve(const throng_puzzle_kind *kind, const position *start, uint32_t extras)
{
    capped_search *search = g_new(capped_search, 1);
    *search =
        (capped_search){.rules = kind,
                        .kind = wrap(kind),
                        .positions = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                        .numbers = g_hash_table_new(g_bytes_hash, g_bytes_equal)};
    throng_puzzle_solver_options options = {
        .size = sizeof options, .time_limit_ms = TIME_LIMIT_MS, .memory_limit_mb = GRAPH_MEMORY_MB};
    search->solver = throng_puzzle_solver_create(&search->kind, &options, NULL);
    assert(search->solver);
    throng_puzzle_board board = board_of(search, start);
    search->report = *throng_puzzle_solve(search->solver, &board, extras);
    search->report.board = start->board;
    return search;
}

void capped_free(capped_search *search)
{
    if (!search)
        return;
    throng_puzzle_solver_destroy(search->solver);
    g_hash_table_unref(search->numbers);
    g_ptr_array_unref(search->positions);
    g_free(search);
}

const throng_puzzle_report *capped_report(const capped_search *search)
{
    return &search->report;
}

static bool keeps_to_caps(const throng_puzzle_kind *kind, position place,
                          const throng_puzzle_report *report)
{
    for (int32_t index = 0; index < report->length; index++) {
        if (!position_move(kind, &place, report->solution[index]))
            return false;
    }
    return true;
}

int32_t capped_find_solution(const throng_puzzle_kind *kind, throng_puzzle_solver *solver,
                             const position *place, move_line *solution)
{
    const throng_puzzle_report *report = throng_puzzle_solve(solver, &place->board, 0);
    g_autoptr(capped_search) search = NULL;
    if (!keeps_to_caps(kind, *place, report)) {
        search = capped_solve(kind, place, 0);
        report = capped_report(search);
    }
    solution->count = 0;
    if (report->length > LINE_MAX_MOVES)
        return THRONG_PUZZLE_UNKNOWN;
    for (; (int32_t)solution->count < report->length; solution->count++)
        solution->moves[solution->count] = report->solution[solution->count];
    return report->length;
}

#include "content/puzzle/plain.h"

#include <glib.h>

enum { WAYS = 4, OUTSIDE = -1 };

static int neighbour(const plain_board *board, int cell, int way)
{
    static const int row_steps[WAYS] = {-1, 1, 0, 0};
    static const int column_steps[WAYS] = {0, 0, -1, 1};
    int row = cell / board->columns + row_steps[way];
    int column = cell % board->columns + column_steps[way];
    bool inside = row >= 0 && row < board->rows && column >= 0 && column < board->columns;
    return inside ? row * board->columns + column : OUTSIDE;
}

static int read_cell(const plain_board *board, const char *name)
{
    return (name[1] - '1') * board->columns + (name[0] - 'a');
}

plain_board plain_read(const char *text, bool is_fling)
{
    plain_board board = {.is_fling = is_fling, .columns = (int)strcspn(text, "/")};
    int count = 0;
    for (; *text && *text != '@'; text++) {
        if (*text != '/')
            board.cells[count++] = *text == '.' || *text == 'X' ? *text : 'o';
    }
    board.rows = count / board.columns;
    board.target = *text ? read_cell(&board, text + 1) : (board.rows - 1) / 2 * (board.rows + 1);
    return board;
}

bool plain_is_goal(const plain_board *board)
{
    if (board->is_fling)
        return strchr(board->cells, 'o') == strrchr(board->cells, 'o');
    return !strchr(board->cells, 'X');
}

/* Where a piece that rolls from `cell` is stopped by another, or OUTSIDE. */
static int find_stop(const plain_board *board, int cell, int way)
{
    for (int next = neighbour(board, cell, way); next != OUTSIDE;
         next = neighbour(board, cell, way)) {
        if (board->cells[next] != '.')
            return cell;
        cell = next;
    }
    return OUTSIDE;
}

/* Returns where the piece stops, or OUTSIDE, with the board unchanged, if it cannot move. */
static int push(plain_board *board, int from, int way)
{
    char piece = board->cells[from];
    int stop = piece == '.' ? OUTSIDE : find_stop(board, from, way);
    if (stop == OUTSIDE || stop == from)
        return OUTSIDE;
    board->cells[from] = '.';
    board->cells[stop] = piece == 'X' && stop == board->target ? '.' : piece;
    for (int rest = stop; board->is_fling && rest != OUTSIDE;) {
        int struck = neighbour(board, rest, way);
        board->cells[struck] = '.';
        rest = find_stop(board, struck, way);
        if (rest != OUTSIDE)
            board->cells[rest] = 'o';
    }
    return stop;
}

bool plain_play(plain_board *board, const char *move)
{
    for (int way = 0; way < WAYS && !plain_is_goal(board); way++) {
        plain_board after = *board;
        if (push(&after, read_cell(board, move), way) == read_cell(board, move + 3)) {
            *board = after;
            return true;
        }
    }
    return false;
}

typedef struct visit {
    plain_board board;
    int depth;
    double ways;
    bool can_win;
    GSList *parents;
} visit;

typedef struct search {
    GPtrArray *visits; /* In the order met. */
    GHashTable *by_cells;
} search;

static void free_visit(void *each)
{
    g_slist_free(((visit *)each)->parents);
    g_free(each);
}

static visit *meet(search *state, const plain_board *board, int depth)
{
    visit *met = g_hash_table_lookup(state->by_cells, board->cells);
    if (met)
        return met;
    met = g_new(visit, 1);
    *met = (visit){.board = *board, .depth = depth, .ways = depth == 0};
    g_ptr_array_add(state->visits, met);
    g_hash_table_insert(state->by_cells, met->board.cells, met);
    return met;
}

static void expand(search *state, visit *parent)
{
    for (int cell = 0; parent->board.cells[cell]; cell++) {
        for (int way = 0; way < WAYS && parent->board.cells[cell] != '.'; way++) {
            plain_board after = parent->board;
            if (push(&after, cell, way) == OUTSIDE)
                continue;
            visit *child = meet(state, &after, parent->depth + 1);
            child->parents = g_slist_prepend(child->parents, parent);
            if (child->depth == parent->depth + 1)
                child->ways += parent->ways;
        }
    }
}

static int count_dead_ends(const search *state)
{
    GQueue winning = G_QUEUE_INIT;
    for (uint32_t index = 0; index < state->visits->len; index++) {
        visit *each = state->visits->pdata[index];
        if (plain_is_goal(&each->board))
            g_queue_push_tail(&winning, each);
    }
    int dead_ends = (int)state->visits->len;
    for (visit *each; (each = g_queue_pop_head(&winning));) {
        if (each->can_win)
            continue;
        each->can_win = true;
        dead_ends--;
        for (GSList *parent = each->parents; parent; parent = parent->next)
            g_queue_push_tail(&winning, parent->data);
    }
    return dead_ends;
}

/* With `max_length` negative, visits everything. */
static plain_result explore(const plain_board *board, int max_length)
{
    search state = {g_ptr_array_new_with_free_func(free_visit),
                    g_hash_table_new(g_str_hash, g_str_equal)};
    plain_result result = {.length = -1};
    meet(&state, board, 0);
    for (uint32_t index = 0; index < state.visits->len; index++) {
        visit *each = state.visits->pdata[index];
        if (max_length >= 0 && (each->depth > max_length || result.length >= 0))
            break;
        if (!plain_is_goal(&each->board)) {
            expand(&state, each);
        } else if (result.length < 0 || result.length == each->depth) {
            result.length = each->depth;
            result.alternatives += each->ways;
        }
    }
    result.reachable = (int)state.visits->len;
    if (max_length < 0)
        result.dead_ends = count_dead_ends(&state);
    g_hash_table_unref(state.by_cells);
    g_ptr_array_unref(state.visits);
    return result;
}

plain_result plain_solve(const plain_board *board)
{
    return explore(board, -1);
}

int plain_length(const plain_board *board, int max_length)
{
    return explore(board, max_length).length;
}

/* Numbers the ways to place the 'o's. */
typedef struct ranking {
    uint64_t choose[PLAIN_MAX_CELLS + 1][PLAIN_MAX_CELLS + 1];
} ranking;

static void fill_ranking(ranking *ranks)
{
    *ranks = (ranking){0};
    for (int n = 0; n <= PLAIN_MAX_CELLS; n++) {
        ranks->choose[n][0] = 1;
        for (int k = 1; k <= n; k++)
            ranks->choose[n][k] = ranks->choose[n - 1][k - 1] + ranks->choose[n - 1][k];
    }
}

static uint64_t rank_of(const ranking *ranks, const plain_board *board)
{
    uint64_t rank = 0;
    int placed = 0;
    for (const char *at = strchr(board->cells, 'o'); at; at = strchr(at + 1, 'o'))
        rank += ranks->choose[at - board->cells][++placed];
    return rank;
}

static void place(const ranking *ranks, plain_board *board, int count, uint64_t rank)
{
    for (int cell = board->rows * board->columns - 1; cell >= 0; cell--) {
        bool taken = count > 0 && ranks->choose[cell][count] <= rank;
        board->cells[cell] = taken ? 'o' : '.';
        if (taken)
            rank -= ranks->choose[cell][count--];
    }
}

typedef struct retrograde {
    ranking ranks;
    uint64_t placements; /* A position is the X's cell times this, plus the helpers' rank. */
    uint8_t *seen;
    GArray *next;
} retrograde;

static void add_predecessors(retrograde *state, plain_board *board, int x)
{
    for (int pin = 0; board->cells[pin]; pin++) {
        char piece = board->cells[pin];
        /* Only the X's slide can end the game. */
        if (piece == '.' || (x == board->target && pin != x))
            continue;
        for (int way = 0; way < WAYS; way++) {
            int stopper = neighbour(board, pin, way);
            if (stopper == OUTSIDE || board->cells[stopper] == '.')
                continue;
            int back = way ^ 1;
            board->cells[pin] = '.';
            for (int from = neighbour(board, pin, back);
                 from != OUTSIDE && board->cells[from] == '.';
                 from = neighbour(board, from, back)) {
                int x_before = pin == x ? from : x;
                board->cells[from] = piece;
                uint64_t position = x_before * state->placements + rank_of(&state->ranks, board);
                board->cells[from] = '.';
                if (x_before != board->target && !state->seen[position]) {
                    state->seen[position] = true;
                    g_array_append_val(state->next, position);
                }
            }
            board->cells[pin] = piece;
        }
    }
}

static void visit_position(retrograde *state, plain_board *board, int pins, uint64_t position)
{
    int x = (int)(position / state->placements);
    place(&state->ranks, board, pins - 1, position % state->placements);
    if (board->cells[x] != '.')
        return;
    board->cells[x] = 'X';
    add_predecessors(state, board, x);
}

uint64_t plain_lunar_census(int side, int pins, int target, uint64_t *by_length)
{
    retrograde state = {.next = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    fill_ranking(&state.ranks);
    state.placements = state.ranks.choose[side * side][pins - 1];
    state.seen = g_malloc0(state.placements * side * side);
    plain_board board = {.rows = side, .columns = side, .target = target};
    for (uint64_t rank = 0; rank < state.placements; rank++)
        visit_position(&state, &board, pins, target * state.placements + rank);

    uint64_t solvable = 0;
    while (state.next->len > 0) {
        g_autoptr(GArray) frontier = state.next;
        state.next = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        *by_length++ += frontier->len;
        solvable += frontier->len;
        for (uint32_t index = 0; index < frontier->len; index++)
            visit_position(&state, &board, pins, g_array_index(frontier, uint64_t, index));
    }
    g_array_unref(state.next);
    g_free(state.seen);
    return solvable;
}

static bool has_winning_fling(const ranking *ranks, plain_board *board, const uint8_t *wins_after)
{
    for (const char *ball = strchr(board->cells, 'o'); ball; ball = strchr(ball + 1, 'o')) {
        for (int way = 0; way < WAYS; way++) {
            plain_board after = *board;
            if (push(&after, (int)(ball - board->cells), way) != OUTSIDE &&
                (!wins_after || wins_after[rank_of(ranks, &after)]))
                return true;
        }
    }
    return false;
}

uint64_t plain_fling_census(int balls)
{
    ranking ranks;
    fill_ranking(&ranks);
    plain_board board = {.is_fling = true, .rows = 8, .columns = 7};
    uint8_t *wins_after = NULL;
    uint64_t solvable = 0;
    for (int count = 2; count <= balls; count++) {
        uint64_t boards = ranks.choose[board.rows * board.columns][count];
        uint8_t *wins = g_malloc(boards);
        solvable = 0;
        for (uint64_t rank = 0; rank < boards; rank++) {
            place(&ranks, &board, count, rank);
            wins[rank] = has_winning_fling(&ranks, &board, wins_after);
            solvable += wins[rank];
        }
        g_free(wins_after);
        wins_after = wins;
    }
    g_free(wins_after);
    return solvable;
}

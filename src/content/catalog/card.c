#include "content/catalog/card.h"

#include "base/error.h"
#include "base/random.h"
#include "content/catalog/capped.h"
#include "content/puzzle/kind.h"
#include "content/puzzle/notation.h"

#include <math.h>

enum { CELL_COUNT = THRONG_PUZZLE_MAX_SIDE * THRONG_PUZZLE_MAX_SIDE };

/* A kind turns boards and not moves, so the turned move is the one between the turned boards. */
static uint64_t hash_turned_moves(const throng_puzzle_kind *kind, const throng_puzzle_board *path,
                                  uint32_t length, uint32_t symmetry)
{
    throng_puzzle_step steps[THRONG_PUZZLE_MAX_MOVES];
    throng_puzzle_board before = kind_image(kind, path[0], symmetry);
    uint64_t sum = 0;
    for (uint32_t index = 1; index <= length; index++) {
        throng_puzzle_board after = kind_image(kind, path[index], symmetry);
        uint32_t count = kind->moves(&before, steps);
        uint32_t least = UINT32_MAX;
        for (const throng_puzzle_step *step = steps; step < steps + count; step++) {
            if (kind_compare(kind, &step->board, &after) == 0)
                least = MIN(least, (uint32_t)step->move.from << 8 | step->move.to);
        }
        sum += random_mix(least);
        before = after;
    }
    return random_mix(sum);
}

static int64_t twin_of(const throng_puzzle_kind *kind, const throng_puzzle_board *path,
                       uint32_t length)
{
    uint64_t least = UINT64_MAX;
    for (uint32_t symmetry = 0; symmetry < MAX(kind->symmetry_count, 1); symmetry++) {
        uint64_t hash = hash_turned_moves(kind, path, length, symmetry);
        least = MIN(least, hash);
    }
    return card_first_twin(length) | (int64_t)(least >> 8);
}

/* How often the piece that makes move `first` moves from then on. Marks those moves as counted. */
static uint8_t count_moves_of_piece(const throng_puzzle_kind *kind, const throng_puzzle_board *path,
                                    const throng_puzzle_move *moves, uint32_t first, uint32_t count,
                                    bool *is_counted)
{
    uint8_t made = 0;
    int32_t cell = moves[first].from;
    for (uint32_t index = first; index < count && cell >= 0; index++) {
        if (moves[index].from == cell) {
            is_counted[index] = true;
            made++;
        }
        cell = position_follow(kind, &path[index], moves[index], cell);
    }
    return made;
}

static void measure(const throng_puzzle_kind *kind, const throng_puzzle_board *path,
                    const throng_puzzle_move *moves, uint32_t count, card_traits *traits)
{
    uint8_t cells[CELL_COUNT];
    uint32_t pieces = position_pieces(kind, path, cells);
    *traits = (card_traits){.difficulty = traits->difficulty,
                            .alternatives = traits->alternatives,
                            .is_unique = traits->is_unique,
                            .level = count,
                            .pieces = MIN(pieces, UINT8_MAX)};
    bool is_counted[CATALOG_MAX_LEVEL] = {0};
    uint32_t run = 0;
    for (uint32_t index = 0; index < count; index++) {
        traits->directions |= 1U << move_direction(moves[index]);
        run = index > 0 && moves[index].from == moves[index - 1].to ? run + 1 : 1;
        traits->skill_moves += run == 2;
        if (is_counted[index])
            continue;
        uint8_t made = count_moves_of_piece(kind, path, moves, index, count, is_counted);
        traits->busiest = MAX(traits->busiest, made);
        traits->pieces_used++;
    }
    traits->pieces = MAX(traits->pieces, traits->pieces_used);
}

bool card_make(const throng_puzzle_kind *kind, const position *start,
               const throng_puzzle_move *moves, uint32_t count, card_traits traits, card *made,
               throng_error *error)
{
    if (count == 0)
        return error_set(error, THRONG_INVALID, "the board is solved already");
    if (count > CATALOG_MAX_LEVEL)
        return error_set(error, THRONG_INVALID, "it takes %u moves, and the top level is %d", count,
                         CATALOG_MAX_LEVEL);
    if (!isfinite(traits.difficulty) || !(traits.alternatives >= 1))
        return error_set(error, THRONG_INVALID, "it is too large to grade in time");
    throng_puzzle_board path[CATALOG_MAX_LEVEL + 1];
    path[0] = start->board;
    position place = *start;
    uint32_t played = 0;
    while (played < count && position_move(kind, &place, moves[played]))
        path[++played] = place.board;
    if (played < count || !kind->is_goal(&place.board))
        return error_set(error, THRONG_INVALID, "its solution does not solve it");
    measure(kind, path, moves, count, &traits);
    throng_puzzle_text id;
    throng_puzzle_text board;
    throng_puzzle_id(kind, &start->board, &id);
    kind->print(&start->board, &board);
    *made = (card){.id = g_strdup(id.text),
                   .board = g_strdup(board.text),
                   .solution = move_line_print(moves, count),
                   .caps = start->cap_count ? g_strdup(position_print_caps(start).text) : NULL,
                   .twin = twin_of(kind, path, count),
                   .traits = traits};
    return true;
}

static card_traits traits_of(const throng_puzzle_report *report)
{
    return (card_traits){.difficulty = throng_puzzle_report_metric(report, "difficulty"),
                         .alternatives = throng_puzzle_report_metric(report, "alternatives"),
                         .is_unique = throng_puzzle_report_metric(report, "unique") == 1};
}

bool card_from_report(const throng_puzzle_kind *kind, const throng_puzzle_report *report,
                      card *made, throng_error *error)
{
    return card_make(kind, &(position){.board = report->board}, report->solution, report->length,
                     traits_of(report), made, error);
}

bool card_check_name(const char *name, throng_error *error)
{
    return !name || (strlen(name) <= CARD_MAX_NAME && g_utf8_validate(name, -1, NULL)) ||
           error_set(error, THRONG_INVALID, "a name must be UTF-8, of at most %d bytes",
                     CARD_MAX_NAME);
}

bool card_grade(const throng_puzzle_kind *kind, throng_puzzle_solver *solver, const char *board,
                const char *caps, const char *name, card *made, throng_error *error)
{
    position start;
    if (!card_check_name(name, error) || !position_read(kind, board, caps, &start, error))
        return false;
    g_autoptr(capped_search) capped = start.cap_count ? capped_solve(kind, &start, 0) : NULL;
    const throng_puzzle_report *report =
        capped ? capped_report(capped) : throng_puzzle_solve(solver, &start.board, 0);
    if (report->length == THRONG_PUZZLE_UNKNOWN)
        return error_set(error, THRONG_INVALID, "it is too large to solve in time");
    if (report->length < 0)
        return error_set(error, THRONG_INVALID, "it has no solution%s",
                         capped ? " within its caps" : "");
    if (!card_make(kind, &start, report->solution, report->length, traits_of(report), made, error))
        return false;
    made->name = name && *name ? g_strdup(name) : NULL;
    return true;
}

void card_clear(card *puzzle)
{
    g_free(puzzle->id);
    g_free(puzzle->board);
    g_free(puzzle->solution);
    g_free(puzzle->caps);
    g_free(puzzle->name);
    *puzzle = (card){0};
}

GArray *card_array_new(void)
{
    GArray *cards = g_array_new(FALSE, TRUE, sizeof(card));
    g_array_set_clear_func(cards, (GDestroyNotify)card_clear);
    return cards;
}

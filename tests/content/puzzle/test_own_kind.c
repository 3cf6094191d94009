/* A kind written on the public header: the Towers of Hanoi, whose answers are known. A board is the
   peg of each disc, smallest first, as a number in base 3. */
#include "content/puzzle/support.h"

#include <math.h>

enum { DISCS = 5, PEGS = 3, BOARDS = 243 };

static bool parse(const char *text, throng_puzzle_board *board, G_GNUC_UNUSED throng_error *error)
{
    board->words[0] = strtoul(text, NULL, 10);
    return board->words[0] < BOARDS;
}

static void print(const throng_puzzle_board *board, throng_puzzle_text *text)
{
    g_snprintf(text->text, sizeof text->text, "%u", (uint32_t)board->words[0]);
}

static uint32_t list_moves(const throng_puzzle_board *board, throng_puzzle_step *steps)
{
    bool covered[PEGS] = {0};
    uint32_t count = 0;
    for (uint64_t weight = 1; weight < BOARDS; weight *= PEGS) {
        uint8_t from = board->words[0] / weight % PEGS;
        for (uint32_t to = 0; to < PEGS && !covered[from]; to++) {
            if (to != from && !covered[to])
                steps[count++] = (throng_puzzle_step){
                    {{board->words[0] - from * weight + to * weight}}, {from, (uint8_t)to}};
        }
        covered[from] = true;
    }
    return count;
}

static bool is_goal(const throng_puzzle_board *board)
{
    return board->words[0] == BOARDS - 1;
}

static void set_up(G_GNUC_UNUSED const throng_puzzle_setup *setup, uint64_t seed,
                   throng_puzzle_board *board)
{
    board->words[0] = throng_puzzle_random(&seed, BOARDS);
}

static uint64_t rank_count(G_GNUC_UNUSED const throng_puzzle_setup *setup)
{
    return BOARDS;
}

static uint64_t rank(G_GNUC_UNUSED const throng_puzzle_setup *setup,
                     const throng_puzzle_board *board)
{
    return board->words[0];
}

static void unrank(G_GNUC_UNUSED const throng_puzzle_setup *setup, uint64_t number,
                   throng_puzzle_board *board)
{
    board->words[0] = number;
}

static const throng_puzzle_kind basic = {
    .size = sizeof basic,
    .word_count = 1,
    .name = "hanoi",
    .parse = parse,
    .print = print,
    .moves = list_moves,
    .is_goal = is_goal,
    .random = set_up,
};

static void count_puzzle(void *count, const throng_puzzle_report *puzzle)
{
    assert_int_equal(puzzle->length, 31);
    (*(uint32_t *)count)++;
}

/* The longest are the 32 boards that have no disc on the last peg. */
static throng_puzzle_outcome generate_longest(const throng_puzzle_kind *kind, uint32_t wanted)
{
    uint32_t count = 0;
    throng_puzzle_generate_options options = {.size = sizeof options,
                                              .setup = {.min_length = 31, .max_length = 31},
                                              .count = wanted,
                                              .found = count_puzzle,
                                              .context = &count};
    throng_puzzle_outcome outcome = throng_puzzle_generate(kind, &options, NULL);
    assert_int_equal(count, 32);
    return outcome;
}

TEST(the_basics_are_enough_to_solve_grade_and_generate)
{
    g_autoptr(throng_puzzle_solver) solver = solver_for(&basic, NULL);
    throng_puzzle_board board = board_from(&basic, "hanoi-_30");
    const throng_puzzle_report *report =
        throng_puzzle_solve(solver, &board, THRONG_PUZZLE_SPACE | THRONG_PUZZLE_EDITS);
    assert_int_equal(report->length, 31);
    assert_metric(report, "alternatives", 1);
    assert_metric(report, "reachable", BOARDS);
    assert_metric(report, "difficulty", 31);
    assert_true(isnan(throng_puzzle_report_metric(report, "all_needed")));
    assert_int_equal(generate_longest(&basic, 32), THRONG_PUZZLE_COMPLETE);

    throng_error error;
    assert_null(throng_puzzle_table_build(&basic, NULL, &error));
    assert_contains(error.message, "does not rank");
}

TEST(ranking_gives_tables_with_or_without_reverse_moves)
{
    throng_puzzle_kind ranked = basic;
    ranked.rank_count = rank_count;
    ranked.rank = rank;
    ranked.unrank = unrank;
    for (int pass = 0; pass < 2; pass++) {
        ranked.reverse_moves = pass ? list_moves : NULL;
        g_autoptr(throng_puzzle_table) table = table_for(&ranked, (throng_puzzle_table_options){0});
        const throng_puzzle_census *census = throng_puzzle_table_census(table, 0);
        assert_int_equal(census->solvable, BOARDS - 1);
        for (uint32_t length = 1; length < 1 << DISCS; length++)
            assert_int_equal(census->by_length[length - 1], 1 << __builtin_popcount(length));
        assert_int_equal(generate_longest(&ranked, 100), THRONG_PUZZLE_EXHAUSTED);
    }
}

TEST(a_faulty_kind_is_refused)
{
    throng_puzzle_kind faulty = basic;
    throng_error error;
    faulty.is_goal = NULL;
    assert_null(throng_puzzle_solver_create(&faulty, NULL, &error));
    assert_contains(error.message, "is_goal");
    faulty = basic;
    faulty.word_count = 9;
    assert_null(throng_puzzle_solver_create(&faulty, NULL, &error));
    assert_contains(error.message, "word_count");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_basics_are_enough_to_solve_grade_and_generate),
        cmocka_unit_test(ranking_gives_tables_with_or_without_reverse_moves),
        cmocka_unit_test(a_faulty_kind_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "content/puzzle/support.h"

#include <math.h>

enum { EVERYTHING = THRONG_PUZZLE_SPACE | THRONG_PUZZLE_EDITS };

static const throng_puzzle_report *solve_text(throng_puzzle_solver *solver,
                                              const throng_puzzle_kind *kind, const char *text)
{
    throng_puzzle_board board = board_from(kind, text);
    return throng_puzzle_solve(solver, &board, EVERYTHING);
}

static void check_first_moves(const throng_puzzle_kind *kind, const throng_puzzle_report *report)
{
    assert_metric(report, "choices", report->first_move_count);
    for (uint32_t index = 0; index < report->first_move_count; index++) {
        plain_board after = plain_from(kind, &report->board);
        throng_puzzle_text move;
        throng_puzzle_print_move(report->first_moves[index].move, &move);
        assert_true(plain_play(&after, move.text));
        assert_int_equal(report->first_moves[index].length, plain_length(&after, INT_MAX));
    }
}

static void check_edits(const throng_puzzle_kind *kind, const throng_puzzle_report *report)
{
    assert_true(report->edit_count > 0);
    for (const throng_puzzle_edit *edit = report->edits; edit < report->edits + report->edit_count;
         edit++) {
        plain_board edited = plain_from(kind, &report->board);
        char *cell = &edited.cells[edit->cell / 16 * edited.columns + edit->cell % 16];
        assert_int_equal(*cell, edit->adds ? '.' : 'o');
        *cell = edit->adds ? 'o' : '.';
        assert_int_equal(edit->length, plain_length(&edited, INT_MAX));
    }
}

/* Returns whether the board is solvable. */
static bool check_against_plain(const throng_puzzle_kind *kind, throng_puzzle_solver *solver,
                                throng_puzzle_board board, uint32_t extras)
{
    plain_board plain = plain_from(kind, &board);
    plain_result expected = plain_solve(&plain);
    const throng_puzzle_report *report = throng_puzzle_solve(solver, &board, extras);
    assert_int_equal(report->length, expected.length);
    assert_metric(report, "alternatives", expected.alternatives);
    assert_metric(report, "reachable", expected.reachable);
    assert_metric(report, "dead_end_share", (double)expected.dead_ends / expected.reachable);
    if (report->length >= 0)
        assert_solves(kind, &board, report->solution, report->length);
    if (report->length >= 0 && kind->counts_runs)
        assert_solves(kind, &board, report->run_solution, report->run_solution_length);
    if (extras & THRONG_PUZZLE_EDITS) {
        check_first_moves(kind, report);
        check_edits(kind, report);
    }
    return report->length >= 0;
}

TEST(lunar_reports_agree_with_plain_search)
{
    g_autoptr(throng_puzzle_solver) solver = solver_for(LUNAR, NULL);
    uint32_t solvable = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        throng_puzzle_setup setup = {.side = 3 + seed % 6, .pieces = 5, .marked = seed % 7 ? 1 : 2};
        setup.target = seed % 5 ? 0 : THRONG_PUZZLE_CELL(1, seed % 3) + 1;
        solvable += check_against_plain(LUNAR, solver, random_board(LUNAR, setup, seed),
                                        seed % 11 ? THRONG_PUZZLE_SPACE : EVERYTHING);
    }
    assert_in_range(solvable, 50, 550);
}

TEST(fling_reports_agree_with_plain_search)
{
    g_autoptr(throng_puzzle_solver) solver = solver_for(FLING, NULL);
    uint32_t solvable = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        throng_puzzle_setup setup = {.pieces = 2 + seed % 7};
        solvable += check_against_plain(FLING, solver, random_board(FLING, setup, seed),
                                        seed % 20 ? THRONG_PUZZLE_SPACE : EVERYTHING);
    }
    assert_in_range(solvable, 20, 180);
}

/* The tables cover some of these boards, and only the ends of others' solutions. */
TEST(a_table_changes_no_report)
{
    g_autoptr(throng_puzzle_table) lunar_table =
        table_for(LUNAR, (throng_puzzle_table_options){.setup = {.side = 5, .pieces = 5}});
    g_autoptr(throng_puzzle_table) fling_table =
        table_for(FLING, (throng_puzzle_table_options){.setup.pieces = 4});
    g_autoptr(throng_puzzle_solver) lunar = solver_for(LUNAR, lunar_table);
    g_autoptr(throng_puzzle_solver) fling = solver_for(FLING, fling_table);
    for (uint64_t seed = 0; seed < 120; seed++) {
        uint32_t extras = seed % 7 ? THRONG_PUZZLE_SPACE : EVERYTHING;
        throng_puzzle_setup pins = {.pieces = 5 + seed % 2, .marked = 1 + seed % 2};
        check_against_plain(LUNAR, lunar, random_board(LUNAR, pins, seed), extras);
        throng_puzzle_setup balls = {.pieces = 4 + seed % 4};
        check_against_plain(FLING, fling, random_board(FLING, balls, seed), extras);
    }
}

TEST(poggis_metrics_describe_the_solution)
{
    g_autoptr(throng_puzzle_solver) solver = solver_for(LUNAR, NULL);
    const throng_puzzle_report *report = solve_text(solver, LUNAR, "....A/..B../.C.../...D./....X");
    assert_metric(report, "length", 4);
    assert_metric(report, "moves", 1);
    assert_metric(report, "pieces_used", 1);
    assert_metric(report, "directions_used", 3);
    assert_metric(report, "skill_moves", 1);
    assert_metric(report, "longest_run", 4);
    assert_metric(report, "pin_on_target", false);
    assert_metric(report, "unique", true);
    assert_metric(report, "all_needed", true);

    report = solve_text(solver, LUNAR, "..A../...../..B.C/..D../X....");
    assert_metric(report, "pin_on_target", true);
    report = solve_text(solver, LUNAR, "A..../...../X..B./...../.....");
    assert_metric(report, "spare_pieces", 1);
    assert_metric(report, "all_needed", false);
    report = solve_text(solver, LUNAR, "A.B.C/...../D..../...../E...X");
    assert_metric(report, "unique", false);
}

TEST(a_struck_ball_keeps_its_identity)
{
    throng_puzzle_board board =
        board_from(FLING, "o.o.o../......./......./......./......./......./......./o......");
    throng_puzzle_move move = {THRONG_PUZZLE_CELL(0, 0), THRONG_PUZZLE_CELL(0, 1)};
    assert_int_equal(FLING->follow(&board, move, THRONG_PUZZLE_CELL(0, 0)),
                     THRONG_PUZZLE_CELL(0, 1));
    assert_int_equal(FLING->follow(&board, move, THRONG_PUZZLE_CELL(0, 2)),
                     THRONG_PUZZLE_CELL(0, 3));
    assert_int_equal(FLING->follow(&board, move, THRONG_PUZZLE_CELL(0, 4)), -1);
    assert_int_equal(FLING->follow(&board, move, THRONG_PUZZLE_CELL(7, 0)),
                     THRONG_PUZZLE_CELL(7, 0));
}

TEST(images_of_a_board_get_the_same_grades)
{
    g_autoptr(throng_puzzle_solver) solver = solver_for(LUNAR, NULL);
    g_autoptr(throng_puzzle_solver) other = solver_for(LUNAR, NULL);
    for (uint64_t seed = 0; seed < 300; seed++) {
        throng_puzzle_board board = random_board(LUNAR, (throng_puzzle_setup){.pieces = 7}, seed);
        const throng_puzzle_report *report = throng_puzzle_solve(solver, &board, 0);
        LUNAR->transform(1 + seed % 7, &board);
        const throng_puzzle_report *image = throng_puzzle_solve(other, &board, 0);
        for (uint32_t index = 0; index < report->metric_count; index++)
            assert_memory_equal(&report->metrics[index].value, &image->metrics[index].value,
                                sizeof(double));
    }
}

TEST(weights_set_the_difficulty)
{
    throng_puzzle_solver_options options = {.size = sizeof options,
                                            .weights = "Length = 2; skill-moves=10, reachable=1"};
    g_autoptr(throng_puzzle_solver) solver = throng_puzzle_solver_create(LUNAR, &options, NULL);
    throng_puzzle_board board = board_from(LUNAR, "....A/..B../.C.../...D./....X");
    const throng_puzzle_report *report = throng_puzzle_solve(solver, &board, 0);
    double expected = 2 * 4 + 10 * 1 + log2(throng_puzzle_report_metric(report, "reachable"));
    assert_true(fabs(throng_puzzle_report_metric(report, "difficulty") - expected) <= 0.005);

    throng_error error;
    options.weights = "lenght=1";
    assert_null(throng_puzzle_solver_create(LUNAR, &options, &error));
    assert_contains(error.message, "did you mean 'length'");
}

TEST(following_hints_wins_in_the_fewest_moves)
{
    g_autoptr(throng_puzzle_solver) solver = solver_for(LUNAR, NULL);
    throng_puzzle_board board = board_from(LUNAR, "A..B./...../C..../...../XX..X");
    throng_puzzle_move move;
    for (int32_t left = 17; left > 0; left--) {
        assert_int_equal(throng_puzzle_hint(solver, &board, &move), left);
        throng_puzzle_text text;
        throng_puzzle_print_move(move, &text);
        assert_true(throng_puzzle_play(LUNAR, &board, text.text, NULL));
    }
    assert_int_equal(throng_puzzle_hint(solver, &board, &move), 0);
}

TEST(a_search_past_its_limit_is_unknown)
{
    /* No pin can stop in a corner, and showing that takes billions of boards. */
    const char *endless =
        "A.B.C.D./.E.F.G.H/I.J.K.L./.M.N.O.P/Q.R.S.T./.U.V.W.Y/A.B.C.D./.E.F.X..@a1";
    throng_puzzle_solver_options limits[] = {{.size = sizeof limits[0], .memory_limit_mb = 1},
                                             {.size = sizeof limits[0], .time_limit_ms = 1}};
    for (uint32_t index = 0; index < G_N_ELEMENTS(limits); index++) {
        g_autoptr(throng_puzzle_solver) solver =
            throng_puzzle_solver_create(LUNAR, &limits[index], NULL);
        const throng_puzzle_report *report = solve_text(solver, LUNAR, endless);
        assert_int_equal(report->length, THRONG_PUZZLE_UNKNOWN);
        assert_true(isnan(throng_puzzle_report_metric(report, "reachable")));
    }
}

TEST(a_limit_keeps_what_was_found_before_it)
{
    throng_puzzle_solver_options options = {
        .size = sizeof options, .memory_limit_mb = 1, .time_limit_ms = UINT32_MAX};
    g_autoptr(throng_puzzle_solver) solver = throng_puzzle_solver_create(LUNAR, &options, NULL);
    throng_puzzle_board board =
        board_from(LUNAR, "A.B.C.D/.E.F.G./H.I.J.K/X...L../M.N.O.P/.Q.R.S./T.U.V.W");
    const throng_puzzle_report *report = throng_puzzle_solve(solver, &board, THRONG_PUZZLE_SPACE);
    assert_int_equal(report->length, 1);
    assert_true(isnan(throng_puzzle_report_metric(report, "reachable")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lunar_reports_agree_with_plain_search),
        cmocka_unit_test(fling_reports_agree_with_plain_search),
        cmocka_unit_test(a_table_changes_no_report),
        cmocka_unit_test(poggis_metrics_describe_the_solution),
        cmocka_unit_test(a_struck_ball_keeps_its_identity),
        cmocka_unit_test(images_of_a_board_get_the_same_grades),
        cmocka_unit_test(weights_set_the_difficulty),
        cmocka_unit_test(following_hints_wins_in_the_fewest_moves),
        cmocka_unit_test(a_search_past_its_limit_is_unknown),
        cmocka_unit_test(a_limit_keeps_what_was_found_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

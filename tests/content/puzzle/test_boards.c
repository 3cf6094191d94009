/* Boards, ids and moves as text. */
#include "content/puzzle/support.h"

#define CARD "....A/..B../.C.../...D./....X"

static throng_puzzle_text id_of(const throng_puzzle_kind *kind, const char *text)
{
    throng_puzzle_board board = board_from(kind, text);
    throng_puzzle_text id;
    throng_puzzle_id(kind, &board, &id);
    return id;
}

static void assert_reads_as(const char *text, const char *expected)
{
    throng_puzzle_board board = board_from(LUNAR, text);
    throng_puzzle_text printed;
    LUNAR->print(&board, &printed);
    assert_string_equal(printed.text, expected);
}

static void assert_refused(const throng_puzzle_kind *kind, const char *text, const char *cause)
{
    throng_puzzle_board board;
    throng_error error;
    assert_false(throng_puzzle_parse(kind, text, &board, &error));
    assert_int_equal(error.code, THRONG_INVALID);
    assert_contains(error.message, cause);
}

TEST(a_board_reads_the_same_however_it_is_typed)
{
    assert_reads_as("....a/..b../.c.../...d./....x", CARD);
    assert_reads_as("\n. . . . o\r\n. . o . .\r\n\r\n. o . . .\r\n. . . o .\r\n. . . . X\r\n",
                    CARD);
    assert_reads_as("….A / ..B.. / .C… / …D. / ….X/", CARD);
    assert_reads_as("....A/..B../.C*../...D./....X", CARD);
    assert_reads_as(CARD " @C3", CARD);
    assert_reads_as("....A/.*B../.C.../...D./....X", CARD "@b2");
}

TEST(a_bad_board_is_refused_with_its_cause)
{
    assert_refused(LUNAR, "", "empty");
    assert_refused(LUNAR, "..A/.X/...", "row 2 has 2 cells");
    assert_refused(LUNAR, "..A/X../.../...", "3 wide and 4 high");
    assert_refused(LUNAR, "..A/.../...", "no X");
    assert_refused(LUNAR, "..A/X.7/...", "cell c2 holds '7'");
    assert_refused(LUNAR, "..A/X.é/...", "U+00E9");
    assert_refused(LUNAR, "..A/X.\xff/...", "UTF-8");
    assert_refused(LUNAR, "..A/X../...@d1", "use @a1 to @c3");
    assert_refused(LUNAR, "*.A/X../..*", "several targets");
    assert_refused(LUNAR, "X.A/.X./...", "on the target");
    assert_refused(LUNAR, ".................X", "over 16");
    assert_refused(FLING, CARD, "7 wide and 8 high");
}

/* Users store these. They must never change. */
TEST(ids_are_fixed)
{
    assert_string_equal(id_of(LUNAR, CARD).text, "lunar-5-2A2-3B1-1C3-X3D");
    assert_string_equal(id_of(LUNAR, "X.../..../.A../....@a4").text, "lunar-4-4-2A1-X3_40d_34");
    assert_string_equal(
        id_of(FLING, "......./......./..o..../......./......./......./......./.o....o").text,
        "fling-7-7-4o2-7-7-7-7-o4o1");
}

TEST(an_id_names_a_board_and_its_images)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        const throng_puzzle_kind *kind = seed % 2 ? LUNAR : FLING;
        throng_puzzle_setup lunar = {
            .side = 3 + seed % 6, .pieces = 5, .marked = 1 + seed % 3, .target = seed % 5 ? 0 : 2};
        throng_puzzle_board board =
            random_board(kind, kind == LUNAR ? lunar : (throng_puzzle_setup){.pieces = 9}, seed);
        throng_puzzle_text id;
        throng_puzzle_id(kind, &board, &id);
        throng_puzzle_board named = board_from(kind, id.text);
        bool names_an_image = false;
        for (uint32_t symmetry = 0; symmetry < kind->symmetry_count; symmetry++) {
            throng_puzzle_board image = board;
            kind->transform(symmetry, &image);
            throng_puzzle_text image_id;
            throng_puzzle_id(kind, &image, &image_id);
            assert_string_equal(image_id.text, id.text);
            names_an_image |= memcmp(&image, &named, sizeof image) == 0;
        }
        assert_true(names_an_image);
    }
}

TEST(moves_are_read_by_cell_or_by_direction)
{
    throng_puzzle_board board = board_from(LUNAR, CARD);
    const char *moves[] = {"e5-e2", "E2 left", "d2d", " d3-L "};
    for (uint32_t index = 0; index < G_N_ELEMENTS(moves); index++)
        assert_true(throng_puzzle_play(LUNAR, &board, moves[index], NULL));
    assert_true(LUNAR->is_goal(&board));
}

TEST(an_illegal_move_changes_nothing)
{
    throng_puzzle_board before = board_from(LUNAR, CARD);
    throng_puzzle_board board = before;
    throng_error error;
    assert_false(throng_puzzle_play(LUNAR, &board, "e5-e3", &error));
    assert_contains(error.message, "can go to e2");
    assert_false(throng_puzzle_play(LUNAR, &board, "a1-down", &error));
    assert_contains(error.message, "no piece can move from a1");
    assert_false(throng_puzzle_play(LUNAR, &board, "z99", &error));
    assert_contains(error.message, "not a move");
    assert_memory_equal(&board, &before, sizeof board);
}

TEST(reverse_moves_undo_exactly_the_legal_moves)
{
    throng_puzzle_step earlier[THRONG_PUZZLE_MAX_MOVES];
    throng_puzzle_step later[THRONG_PUZZLE_MAX_MOVES];
    for (uint64_t seed = 0; seed < 200; seed++) {
        const throng_puzzle_kind *kind = seed % 2 ? LUNAR : FLING;
        size_t bytes = kind->word_count * sizeof(uint64_t);
        throng_puzzle_board board = random_board(kind, (throng_puzzle_setup){.pieces = 9}, seed);
        for (uint32_t count = kind->reverse_moves(&board, earlier); count-- > 0;) {
            throng_puzzle_text move;
            throng_puzzle_print_move(earlier[count].move, &move);
            assert_true(throng_puzzle_play(kind, &earlier[count].board, move.text, NULL));
            assert_memory_equal(&earlier[count].board, &board, bytes);
        }
        for (uint32_t count = kind->moves(&board, later); count-- > 0;) {
            bool is_listed = kind->is_goal(&later[count].board);
            for (uint32_t back = kind->reverse_moves(&later[count].board, earlier); back-- > 0;)
                is_listed |= memcmp(&earlier[back].board, &board, bytes) == 0;
            assert_true(is_listed);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_board_reads_the_same_however_it_is_typed),
        cmocka_unit_test(a_bad_board_is_refused_with_its_cause),
        cmocka_unit_test(ids_are_fixed),
        cmocka_unit_test(an_id_names_a_board_and_its_images),
        cmocka_unit_test(moves_are_read_by_cell_or_by_direction),
        cmocka_unit_test(an_illegal_move_changes_nothing),
        cmocka_unit_test(reverse_moves_undo_exactly_the_legal_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

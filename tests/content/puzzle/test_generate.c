#include "content/puzzle/support.h"

typedef struct harvest {
    const throng_puzzle_kind *kind;
    throng_puzzle_generate_options options;
    throng_puzzle_outcome outcome;
    GHashTable *ids;
    GString *boards; /* In order. */
    uint32_t images; /* Of all the boards together. */
    uint32_t unique;
    double most_pins;
} harvest;

static void harvest_clear(harvest *crop)
{
    g_hash_table_unref(crop->ids);
    g_string_free(crop->boards, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(harvest, harvest_clear)

static uint32_t count_images(const throng_puzzle_kind *kind, const throng_puzzle_board *board)
{
    uint32_t unchanged = 1;
    for (uint32_t symmetry = 1; symmetry < kind->symmetry_count; symmetry++) {
        throng_puzzle_board image = *board;
        kind->transform(symmetry, &image);
        unchanged += memcmp(&image, board, sizeof image) == 0;
    }
    return kind->symmetry_count / unchanged;
}

static void check_puzzle(void *context, const throng_puzzle_report *puzzle)
{
    harvest *crop = context;
    throng_puzzle_text text;
    throng_puzzle_id(crop->kind, &puzzle->board, &text);
    assert_true(g_hash_table_add(crop->ids, g_strdup(text.text)));
    crop->kind->print(&puzzle->board, &text);
    g_string_append(crop->boards, text.text);
    crop->images += count_images(crop->kind, &puzzle->board);
    crop->most_pins = MAX(crop->most_pins, throng_puzzle_report_metric(puzzle, "pins"));

    plain_board plain = plain_from(crop->kind, &puzzle->board);
    assert_in_range(puzzle->length, crop->options.setup.min_length, crop->options.setup.max_length);
    assert_int_equal(puzzle->length, plain_length(&plain, puzzle->length));
    assert_solves(crop->kind, &puzzle->board, puzzle->solution, puzzle->length);
    crop->unique += throng_puzzle_report_metric(puzzle, "unique") == 1;
    if (crop->options.filter && crop->kind == LUNAR) {
        plain_result expected = plain_solve(&plain);
        assert_true(expected.reachable >= 100 && expected.alternatives < 3);
    }
}

static harvest generate(const throng_puzzle_kind *kind, throng_puzzle_generate_options options)
{
    harvest crop = {.kind = kind,
                    .options = options,
                    .ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .boards = g_string_new(NULL)};
    options.size = sizeof options;
    options.time_limit_ms = options.time_limit_ms ? options.time_limit_ms : UINT32_MAX;
    options.found = check_puzzle;
    options.context = &crop;
    crop.outcome = throng_puzzle_generate(kind, &options, NULL);
    return crop;
}

static void check_seed_decides(const throng_puzzle_kind *kind,
                               throng_puzzle_generate_options options)
{
    options.threads = 1;
    g_auto(harvest) alone = generate(kind, options);
    assert_int_equal(alone.outcome, THRONG_PUZZLE_COMPLETE);
    assert_int_equal(g_hash_table_size(alone.ids), options.count);
    options.threads = 3;
    g_auto(harvest) together = generate(kind, options);
    assert_string_equal(alone.boards->str, together.boards->str);
    options.seed++;
    g_auto(harvest) other = generate(kind, options);
    assert_string_not_equal(alone.boards->str, other.boards->str);
}

TEST(tables_give_the_same_puzzles_on_any_threads)
{
    check_seed_decides(LUNAR,
                       (throng_puzzle_generate_options){
                           .setup = {.pieces = 5, .min_length = 4, .max_length = 6}, .count = 40});
    check_seed_decides(FLING, (throng_puzzle_generate_options){
                                  .setup = {.min_length = 3, .max_length = 3}, .count = 40});
}

TEST(walks_give_the_same_puzzles_on_any_threads)
{
    check_seed_decides(
        LUNAR,
        (throng_puzzle_generate_options){
            .setup = {.pieces = 5, .marked = 2, .min_length = 5, .max_length = 8}, .count = 12});
    check_seed_decides(FLING, (throng_puzzle_generate_options){
                                  .setup = {.pieces = 8, .max_length = 7}, .count = 6});
}

/* The census has 160, 40 and 24 boards of these lengths. */
TEST(an_exhausted_table_has_given_every_puzzle)
{
    throng_puzzle_setup setup = {.pieces = 5, .min_length = 10, .max_length = 20};
    g_auto(harvest) crop =
        generate(LUNAR, (throng_puzzle_generate_options){.setup = setup, .count = 1000});
    assert_int_equal(crop.outcome, THRONG_PUZZLE_EXHAUSTED);
    assert_int_equal(crop.images, 160 + 40 + 24);

    setup = (throng_puzzle_setup){.pieces = 2, .max_length = 1};
    g_auto(harvest) pairs =
        generate(FLING, (throng_puzzle_generate_options){.setup = setup, .count = 1000});
    assert_int_equal(pairs.images, 267);
}

TEST(pins_are_added_when_the_default_runs_out)
{
    throng_puzzle_setup setup = {.side = 3, .min_length = 1, .max_length = 2};
    g_auto(harvest) few =
        generate(LUNAR, (throng_puzzle_generate_options){.setup = setup, .count = 3});
    assert_true(few.most_pins == 4);
    g_auto(harvest) all =
        generate(LUNAR, (throng_puzzle_generate_options){.setup = setup, .count = 1000});
    assert_int_equal(all.outcome, THRONG_PUZZLE_EXHAUSTED);
    assert_true(all.most_pins == 8);
}

TEST(a_filter_holds_for_every_puzzle)
{
    g_auto(harvest) crop = generate(
        LUNAR, (throng_puzzle_generate_options){.setup = {.pieces = 5, .max_length = 20},
                                                .count = 20,
                                                .filter = "reachable >= 100, alternatives<3"});
    assert_int_equal(g_hash_table_size(crop.ids), 20);
}

TEST(unique_fling_boards_are_grown_backwards)
{
    throng_puzzle_generate_options options = {
        .setup = {.pieces = 9, .min_length = 8, .max_length = 8},
        .count = 4,
        .filter = "unique=yes"};
    g_auto(harvest) crop = generate(FLING, options);
    assert_int_equal(crop.unique, 4);
}

TEST(a_hopeless_walk_ends_at_its_time_limit)
{
    throng_puzzle_setup setup = {.pieces = 3, .min_length = 9, .max_length = 9};
    g_auto(harvest) crop = generate(
        LUNAR, (throng_puzzle_generate_options){.setup = setup, .walk = true, .time_limit_ms = 20});
    assert_int_equal(crop.outcome, THRONG_PUZZLE_TIMED_OUT);
    assert_int_equal(g_hash_table_size(crop.ids), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_give_the_same_puzzles_on_any_threads),
        cmocka_unit_test(walks_give_the_same_puzzles_on_any_threads),
        cmocka_unit_test(an_exhausted_table_has_given_every_puzzle),
        cmocka_unit_test(pins_are_added_when_the_default_runs_out),
        cmocka_unit_test(a_filter_holds_for_every_puzzle),
        cmocka_unit_test(unique_fling_boards_are_grown_backwards),
        cmocka_unit_test(a_hopeless_walk_ends_at_its_time_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

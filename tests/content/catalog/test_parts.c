/* The parts of the catalog that need no store. */
#include "base/random.h"
#include "content/catalog/glicko.h"
#include "content/catalog/shelves.h"
#include "content/catalog/stock/planner.h"
#include "test.h"

#include <math.h>

#define CARD_ONE "....A/..B../.C.../...D./....X"
#define BLOCKED "A..../B..CD/...../.EX.F/....."

TEST(glickmans_example_gives_his_figures)
{
    const glicko_game games[] = {{{1400, 30}, 1}, {{1550, 100}, 0}, {{1700, 300}, 0}};
    glicko rated = glicko_update((glicko){1500, 200, 0.06}, games, 3, 0.5);
    assert_float_equal(rated.rating, 1464.05, 0.005);
    assert_float_equal(rated.deviation, 151.52, 0.005);
    assert_float_equal(rated.volatility, 0.059996, 1e-6);
}

TEST(a_run_of_wild_upsets_keeps_a_rating_finite)
{
    glicko player = GLICKO_NEWCOMER;
    for (int game = 0; game < 300; game++) {
        glicko_game upset = {{game % 2 ? 9000 : -6000, 50}, game % 2};
        player = glicko_update(player, &upset, 1, GLICKO_TAU);
    }
    assert_true(fabs(player.rating) < 1e5 && player.deviation < 1e4);
}

static card graded(const char *board, const char *caps, throng_error *error)
{
    const throng_puzzle_kind *lunar = throng_puzzle_find_kind("lunar", NULL);
    throng_puzzle_solver *solver = throng_puzzle_solver_create(lunar, NULL, NULL);
    card made = {0};
    card_grade(lunar, solver, board, caps, NULL, &made, error);
    throng_puzzle_solver_destroy(solver);
    return made;
}

TEST(turned_boards_and_spare_pins_make_twins)
{
    g_auto(card) first = graded(CARD_ONE, NULL, NULL);
    g_auto(card) turned = graded("...../..C../...B./.D.../X...A", NULL, NULL);
    g_auto(card) crowded = graded("E...A/..B../.C.../...D./....X", NULL, NULL);
    g_auto(card) shorter = graded("....A/..B../.C.../...DX/.....", NULL, NULL);
    assert_string_equal(first.id, turned.id);
    assert_string_not_equal(first.id, crowded.id);
    assert_int_equal(first.twin, turned.twin);
    assert_int_equal(first.twin, crowded.twin);
    assert_int_equal(first.traits.level, shorter.traits.level);
    assert_int_not_equal(first.twin, shorter.twin);
    /* Catalogs have this stored. */
    assert_int_equal(first.twin, 0x4074754827512bc);
}

TEST(caps_steer_to_another_solution_or_leave_none)
{
    throng_error error;
    g_auto(card) plain = graded(BLOCKED, NULL, NULL);
    g_auto(card) capped = graded(BLOCKED, "a2=0", NULL);
    assert_true(capped.traits.level > plain.traits.level);
    assert_true(capped.traits.pieces_used > plain.traits.pieces_used);
    g_auto(card) none = graded(CARD_ONE, "e5=3", &error);
    assert_null(none.id);
    assert_contains(error.message, "no solution within its caps");
    g_auto(card) astray = graded(CARD_ONE, "a1=3", &error);
    assert_null(astray.id);
    assert_contains(error.message, "a1 needs a piece");
}

TEST(results_teach_the_scale_what_makes_a_puzzle_hard)
{
    rating_scale scale = scale_prior();
    rng random = random_stream(1, 0);
    card_traits traits = {.difficulty = 10, .alternatives = 1, .level = 6, .pieces = 6};
    for (int result = 0; result < 20000; result++) {
        traits.skill_moves = random_below(&random, 4);
        double player = 1500 + 200 * random_normal(&random);
        double truth = 1400 + 80.0 * traits.skill_moves;
        bool solved = random_chance(&random, glicko_chance(player - truth, 0));
        scale_learn(&scale, &traits, player - scale_rate(&scale, &traits), 0, solved);
    }
    for (traits.skill_moves = 0; traits.skill_moves < 4; traits.skill_moves++)
        assert_float_equal(scale_rate(&scale, &traits), 1400 + 80.0 * traits.skill_moves, 20);
}

/* A player who draws from shelves. */
typedef struct visitor {
    player_variety variety;
    id_map met, retired;
} visitor;

static bool has_met(void *player, int64_t twin)
{
    return id_map_get(&((visitor *)player)->met, twin);
}

static void list_met(void *player, uint32_t level, id_map *twins)
{
    const id_map *met = &((visitor *)player)->met;
    for (uint32_t index = 0; index < met->capacity; index++) {
        if (met->entries[index].key >> 56 == level)
            id_map_put(twins, met->entries[index].key, player);
    }
}

static void shelve(shelves *stock, card_traits traits, uint32_t number, uint32_t twin)
{
    traits.alternatives = 1;
    traits.pieces = 6;
    shelved_puzzle puzzle = {card_first_twin(traits.level) | twin, number, 0, traits.directions,
                             traits.busiest};
    shelves_add(stock, &traits, puzzle, true);
    rating_scale scale = scale_prior();
    shelves_rate(stock, &scale);
}

/* Gives the puzzle's number, or 0. */
static uint32_t draw(shelves *stock, visitor *player, shelf_wish wish, bool *is_exhausted)
{
    wish.player = &player->variety;
    wish.retired = &player->retired;
    wish.context = player;
    wish.has_met = has_met;
    wish.list_met = list_met;
    shelf_choice choice = shelves_choose(stock, &wish);
    if (is_exhausted)
        *is_exhausted = choice.is_exhausted;
    if (!choice.puzzle)
        return 0;
    shelved_puzzle puzzle = *choice.puzzle;
    assert_false(has_met(player, puzzle.twin));
    id_map_put(&player->met, puzzle.twin, player);
    player->variety.met[puzzle.twin >> 56]++;
    shelves_deal(&choice);
    return puzzle.number;
}

TEST(a_level_is_exhausted_only_when_its_rarest_solution_is_met)
{
    shelves *stock = shelves_new(1);
    for (uint32_t number = 1; number <= 500; number++)
        shelve(stock, (card_traits){10, .level = 4}, number, number == 77 ? 9 : number % 3);
    shelve(stock, (card_traits){14, .level = 5}, 501, 0);
    shelve(stock, (card_traits){10, .level = 9}, 502, 0);
    visitor player = {0};
    bool is_exhausted = false;
    for (int turn = 0; turn < 4; turn++) {
        assert_in_range(draw(stock, &player, (shelf_wish){1500, 4}, &is_exhausted), 1, 500);
        assert_false(is_exhausted);
    }
    assert_int_equal(draw(stock, &player, (shelf_wish){1500, 4}, &is_exhausted), 501);
    assert_true(is_exhausted);
    assert_int_equal(draw(stock, &player, (shelf_wish){1500, 4}, NULL), 502);
    assert_int_equal(draw(stock, &player, (shelf_wish){1500, 4}, NULL), 0);
    free(player.met.entries);
    shelves_free(stock);
}

/* Which of two puzzles of one rating a player is given first. */
static uint32_t preferred(card_traits first, card_traits second, player_variety variety,
                          uint32_t cap)
{
    shelves *stock = shelves_new(1);
    first.level = second.level = 6;
    first.difficulty = second.difficulty = 10;
    shelve(stock, first, 1, 1);
    shelve(stock, second, 2, 2);
    visitor player = {variety};
    uint32_t number = draw(stock, &player, (shelf_wish){1500, .cap = cap}, NULL);
    free(player.met.entries);
    shelves_free(stock);
    return number;
}

TEST(among_equals_the_fresher_experience_comes_first)
{
    const card_traits few = {.pieces_used = 2, .busiest = 2};
    const card_traits many = {.pieces_used = 4, .busiest = 3};
    assert_int_equal(preferred(few, many, (player_variety){0}, 0), 2);
    assert_int_equal(preferred(many, few, (player_variety){0}, 0), 1);
    assert_int_equal(preferred(many, few, (player_variety){0}, 2), 2);

    const card_traits upright = {.level = 1, .directions = 3, .skill_moves = 1};
    const card_traits sideways = {.level = 1, .directions = 12, .skill_moves = 1};
    const card_traits unskilled = {.level = 1, .directions = 3};
    player_variety had_upright = {0};
    player_variety had_sideways = {0};
    for (int turn = 0; turn < 5; turn++) {
        variety_note(&had_upright, &upright);
        variety_note(&had_sideways, &sideways);
    }
    assert_int_equal(preferred(upright, sideways, had_upright, 0), 2);
    assert_int_equal(preferred(upright, sideways, had_sideways, 0), 1);
    assert_int_equal(preferred(upright, unskilled, had_upright, 0), 2);
    assert_int_equal(preferred(unskilled, upright, (player_variety){0}, 0), 2);
}

static planner_input *two_recipes(void)
{
    planner_input *input = g_new0(planner_input, 1);
    input->book = (recipe_book){2, {{1, 20, .pieces = 6}, {1, 20, .pieces = 9}}};
    input->horizon_s = 600;
    input->task_s = 10;
    input->task_puzzles = input->most_tasks_a_level = input->most_workers = 1000;
    for (uint32_t level = 8; level <= 9; level++)
        input->levels[level] = (level_stock){.fresh = 100, .reserve = 100};
    input->yields[0][8] = (recipe_yield){10, 20, {[8] = 20}};
    input->yields[1][8] = (recipe_yield){10, 200, {[8] = 100, [9] = 100}};
    return input;
}

/* Frees the plan's orders. */
static uint32_t count_ordered(stock_plan plan, uint32_t level, uint32_t pieces)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < plan.orders.count; index++) {
        assert_int_equal(plan.orders.items[index].level, level);
        assert_int_equal(plan.orders.items[index].method.pieces, pieces);
        count += plan.orders.items[index].count;
    }
    free(plan.orders.items);
    return count;
}

TEST(the_planner_orders_ahead_from_the_best_recipe_and_counts_its_other_finds)
{
    g_autofree planner_input *input = two_recipes();
    assert_int_equal(count_ordered(planner_plan(input), 0, 0), 0);

    input->expected = 2000;
    input->levels[8].share = input->levels[9].share = 0.5;
    stock_plan plan = planner_plan(input);
    uint32_t hurried = plan.workers;
    assert_in_range(count_ordered(plan, 8, 9), 2000, 2400);

    input->levels[8].fresh = input->levels[9].fresh = 700;
    plan = planner_plan(input);
    assert_true(plan.workers == 1 && hurried > 4);
    assert_in_range(count_ordered(plan, 8, 9), 800, 1000);
}

TEST(the_planner_tries_each_recipe_once_and_then_leaves_a_barren_level)
{
    g_autofree planner_input *input = two_recipes();
    input->levels[9].fresh = 0;
    assert_int_equal(count_ordered(planner_plan(input), 9, 6), 100);
    input->yields[0][9] = (recipe_yield){1, 100};
    assert_int_equal(count_ordered(planner_plan(input), 9, 9), 100);
    input->yields[1][9] = (recipe_yield){1};
    assert_int_equal(count_ordered(planner_plan(input), 0, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glickmans_example_gives_his_figures),
        cmocka_unit_test(a_run_of_wild_upsets_keeps_a_rating_finite),
        cmocka_unit_test(turned_boards_and_spare_pins_make_twins),
        cmocka_unit_test(caps_steer_to_another_solution_or_leave_none),
        cmocka_unit_test(results_teach_the_scale_what_makes_a_puzzle_hard),
        cmocka_unit_test(a_level_is_exhausted_only_when_its_rarest_solution_is_met),
        cmocka_unit_test(among_equals_the_fresher_experience_comes_first),
        cmocka_unit_test(the_planner_orders_ahead_from_the_best_recipe_and_counts_its_other_finds),
        cmocka_unit_test(the_planner_tries_each_recipe_once_and_then_leaves_a_barren_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "content/catalog/stock/first_stock.h"

#include "base/random.h"
#include "content/catalog/puzzles.h"
#include "content/catalog/stock/recipe.h"

enum { TIME_LIMIT_MS = 2000, MOST_A_LEVEL = 500 };

typedef struct collector {
    const throng_puzzle_kind *kind;
    GArray *cards;
} collector;

static void keep_card(void *context, const throng_puzzle_report *report)
{
    const collector *collected = context;
    card made;
    if (card_from_report(collected->kind, report, &made, NULL))
        g_array_append_val(collected->cards, made);
}

static void make_lowest_levels(const catalog *self, const catalog_kind *kind, GArray *cards)
{
    const recipe_book *book = recipe_book_of(kind->rules);
    collector collected = {.kind = kind->rules, .cards = cards};
    for (uint32_t level = 1; level <= book->first_levels; level++) {
        throng_puzzle_generate_options options = recipe_options(kind->rules, book->recipes, level);
        options.setup.max_length = level;
        options.count = MIN(kind->settings.reserve, MOST_A_LEVEL);
        options.time_limit_ms = TIME_LIMIT_MS;
        options.seed = self->options.seed;
        options.found = keep_card;
        options.context = &collected;
        throng_puzzle_generate(kind->rules, &options, NULL);
    }
}

/* Lunar Lockout on 5x5 with the target in the middle has 2 solutions of one move and 14 of two, and
   no player gets a solution twice. So beginners get few pins, other sizes and other targets. */
enum {
    EASY_LEVELS = 3,
    EASY_SMALLEST_SIDE = 4,
    EASY_LARGEST_SIDE = 8,
    EASY_FEWEST_PINS = 3,
    EASY_MOST_PINS = 5,
    EASY_BOARDS_TRIED = 100000,
    ENOUGH_ONE_MOVE_SOLUTIONS = 100,
};

static bool lacks_easy_puzzles(catalog *self, const catalog_kind *kind)
{
    if (strcmp(kind->rules->name, "lunar") != 0)
        return false;
    store_rows *row = STORE_QUERY(
        self->kept,
        "SELECT count(DISTINCT twin) FROM catalog_puzzles WHERE kind = $1 AND level = 1",
        sql_text(kind->rules->name));
    return catalog_read_number(row) < ENOUGH_ONE_MOVE_SOLUTIONS;
}

static uint32_t random_from(rng *random, uint32_t least, uint32_t most)
{
    return least + (uint32_t)random_below(random, most - least + 1);
}

static throng_puzzle_board draw_easy_board(const throng_puzzle_kind *rules, rng *random)
{
    throng_puzzle_setup setup = {.marked = 1};
    setup.side = random_from(random, EASY_SMALLEST_SIDE, EASY_LARGEST_SIDE);
    setup.pieces = random_from(random, EASY_FEWEST_PINS, EASY_MOST_PINS);
    uint32_t row = random_below(random, setup.side);
    uint32_t column = random_below(random, setup.side);
    setup.target = THRONG_PUZZLE_CELL(row, column) + 1;
    throng_puzzle_board board = {0};
    rules->random(&setup, random_next(random), &board);
    return board;
}

/* One board for each solution that turns up. */
static void make_easy_puzzles(const catalog *self, const catalog_kind *kind, GArray *cards)
{
    rng random = random_stream(self->options.seed, 0);
    id_map twins = {0};
    for (uint32_t tried = 0; tried < EASY_BOARDS_TRIED; tried++) {
        throng_puzzle_board board = draw_easy_board(kind->rules, &random);
        const throng_puzzle_report *report = throng_puzzle_solve(kind->solver, &board, 0);
        card made;
        if (report->length < 1 || report->length > EASY_LEVELS ||
            !card_from_report(kind->rules, report, &made, NULL))
            continue;
        if (id_map_get(&twins, made.twin)) {
            card_clear(&made);
            continue;
        }
        id_map_put(&twins, made.twin, cards);
        g_array_append_val(cards, made);
    }
    free(twins.entries);
}

bool first_stock_make(catalog *self, catalog_kind *kind, throng_error *error)
{
    catalog_begin(self, STORE_READ);
    bool is_empty = !catalog_has_stock(self, catalog_read_kind(self, kind));
    bool needs_easy = lacks_easy_puzzles(self, kind);
    if (!catalog_commit(self, error))
        return false;
    g_autoptr(GArray) cards = card_array_new();
    if (is_empty)
        make_lowest_levels(self, kind, cards);
    if (needs_easy)
        make_easy_puzzles(self, kind, cards);
    uint64_t added = 0;
    return catalog_add_all(self, kind, cards, 0, &added, error);
}

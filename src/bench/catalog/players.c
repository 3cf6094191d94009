#include "bench/catalog/players.h"
#include "base/progress.h"
#include "content/catalog/glicko.h"
#include "content/catalog/play/play.h"
#include "content/catalog/stock/first_stock.h"
#include "content/catalog/stock/recipe.h"

#include <math.h>

enum { COMMITTED_AT_ONCE = 50000 };

/* Shares of the stock. Each takes the levels from its lowest up as they come, so most are near it.
 */
static const struct {
    uint32_t pins, level;
    double share;
} mix[] = {{6, 1, 0.02},   {7, 2, 0.06},  {7, 5, 0.03},  {8, 3, 0.14}, {8, 6, 0.12},
           {9, 4, 0.15},   {9, 7, 0.14},  {9, 10, 0.03}, {10, 6, 0.1}, {10, 9, 0.08},
           {11, 11, 0.05}, {12, 8, 0.05}, {12, 13, 0.03}};

double bench_skill_of(uint32_t player)
{
    rng own = random_stream(1, player);
    return player < VETERANS ? 1100 + 100.0 * player : 1500 + 300 * random_normal(&own);
}

typedef struct filling {
    catalog *library;
    throng_puzzle_table *table;
    uint32_t count, wanted;
    progress bar;
    throng_error error;
} filling;

static void add_puzzle(void *context, const throng_puzzle_report *report)
{
    filling *fill = context;
    catalog_kind *lunar = fill->library->kinds;
    g_auto(card) made = {0};
    if (fill->count == fill->wanted || !card_from_report(lunar->rules, report, &made, NULL) ||
        !catalog_add(fill->library, lunar, &made, 0))
        return;
    progress_show(&fill->bar, (double)++fill->count / fill->wanted);
    if (fill->count % COMMITTED_AT_ONCE == 0) {
        catalog_commit(fill->library, &fill->error);
        catalog_begin(fill->library, STORE_WRITE);
    }
}

static void generate(filling *fill, uint32_t pins, uint32_t level, double count, uint64_t seed)
{
    const throng_puzzle_kind *lunar = fill->library->kinds->rules;
    throng_puzzle_generate_options options =
        recipe_options(lunar, &(recipe){.side = 5, .pieces = pins}, level);
    options.count = (uint32_t)ceil(count);
    if (!fill->table) {
        throng_puzzle_table_options every = {.size = sizeof every, .every_piece_count = true};
        fill->table = throng_puzzle_table_build(lunar, &every, NULL);
    }
    options.table = fill->table;
    options.threads = 0;
    options.time_limit_ms = UINT32_MAX;
    options.seed = random_stream(seed, fill->count).state;
    options.found = add_puzzle;
    options.context = fill;
    throng_puzzle_generate(lunar, &options, &fill->error);
}

catalog *bench_open_stocked(const char *folder, uint32_t puzzles, uint64_t seed,
                            throng_error *error)
{
    g_autoptr(catalog) library =
        catalog_open(&(catalog_options){.folder = folder, .seed = seed}, error);
    if (!library)
        return NULL;
    catalog_begin(library, STORE_WRITE);
    store_rows *row = STORE_QUERY(library->kept, "SELECT max(number) FROM catalog_puzzles");
    filling fill = {.library = library,
                    .count = catalog_read_number(row),
                    .wanted = puzzles,
                    .bar.label = "stocking"};
    bool is_empty = fill.count == 0;
    for (size_t part = 0; is_empty && part < COUNT_OF(mix); part++)
        generate(&fill, mix[part].pins, mix[part].level, mix[part].share * puzzles, seed);
    while (fill.count < puzzles && !fill.error.code && !store_has_failed(library->kept))
        generate(&fill, 11, 5, puzzles - fill.count, seed++);
    progress_clear(&fill.bar);
    throng_puzzle_table_destroy(fill.table);
    if (!catalog_commit(library, error))
        return NULL;
    *error = fill.error;
    if (error->code || !first_stock_make(library, library->kinds, error) ||
        !catalog_shelve(library, error))
        return NULL;
    return g_steal_pointer(&library);
}

/* The truth is not the scale's first guess, and has a part that no metric shows. */
known_puzzle bench_look_up(const catalog_bench *bench, catalog *library, const json_t *offer)
{
    known_puzzle puzzle = {""};
    store_rows *row = STORE_QUERY(library->kept,
                                  "SELECT number, solution, " CATALOG_TRAITS
                                  " FROM catalog_puzzles z WHERE id = $1",
                                  sql_text(json_string_value(json_object_get(offer, "id"))));
    if (!store_next(row))
        return puzzle;
    rng own = random_stream(0, store_integer(row, 0));
    card_traits traits = catalog_read_traits(row, 2);
    g_strlcpy(puzzle.solution, store_text(row, 1), sizeof puzzle.solution);
    puzzle.true_rating = 1410 + bench->level_points * (traits.level - 8) +
                         25.0 * traits.pieces_used + 5.0 * traits.pieces -
                         30 * log2(traits.alternatives) + 60 * random_normal(&own);
    return puzzle;
}

json_t *bench_answer(const known_puzzle *puzzle, double skill, rng *random)
{
    bool solves = random_chance(random, glicko_chance(skill - puzzle->true_rating, 0));
    return json_pack("{so}", "moves", move_line_json(solves ? puzzle->solution : ""));
}

played_pair bench_play(const catalog_bench *bench, catalog *library, const char *player,
                       double skill, rng *random)
{
    json_auto_t *wish = json_pack("{ss}", "player", player);
    json_auto_t *offer = play_next(library, &(catalog_call){.body = wish}).body;
    const char *attempt = json_string_value(json_object_get(offer, "attempt"));
    if (!attempt)
        return (played_pair){0};
    known_puzzle puzzle = bench_look_up(bench, library, offer);
    json_auto_t *answer = bench_answer(&puzzle, skill, random);
    catalog_reply reply =
        play_answer(library, &(catalog_call){.body = answer, .argument = attempt});
    json_auto_t *result = reply.body;
    return (played_pair){.is_done = reply.status == 200,
                         .solved = json_is_true(json_object_get(result, "solved")),
                         .was_exhausted = json_is_true(json_object_get(offer, "exhausted")),
                         .rating_error =
                             json_number_value(json_object_get(offer, "puzzle_rating")) -
                             puzzle.true_rating};
}

/* The first half of generating: finding boards of the wanted lengths, in tables or by walks. */
#include "base/clock.h"
#include "base/error.h"
#include "base/options.h"
#include "content/puzzle/grader.h"
#include "content/puzzle/kind.h"
#include "content/puzzle/shuffle.h"
#include "content/puzzle/table.h"
#include "content/puzzle/walk.h"

enum {
    DEFAULT_TIME_LIMIT_MS = 60000,
    MAX_COUNT = 10000000,
    /* Tables up to this size take about a second, which a few hundred walks would too. */
    MAX_OWN_TABLE_BYTES = 64000000,
    SCAN_PARTS = 64,
    WALKS_PER_THREAD = 16, /* In a round. */
};

static bool is_wanted(const throng_puzzle_setup *setup, int32_t length)
{
    return length >= (int32_t)MAX(setup->min_length, 1) &&
           (!setup->max_length || length <= (int32_t)setup->max_length);
}

static uint64_t count_wanted(const throng_puzzle_census *census, const throng_puzzle_setup *setup)
{
    uint64_t count = 0;
    for (int32_t length = 1; length <= TABLE_MAX_LENGTH; length++)
        count += is_wanted(setup, length) ? census->by_length[length - 1] : 0;
    return count;
}

/* A scan of a layer for the entries of the wanted lengths, in parts. */
typedef struct scan {
    const throng_puzzle_table *table;
    const throng_puzzle_setup *setup;
    uint64_t entry_count;
    GArray *parts[SCAN_PARTS];
} scan;

static void scan_part(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t part)
{
    scan *work = context;
    const throng_puzzle_table *table = work->table;
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    uint64_t end = work->entry_count * (part + 1) / SCAN_PARTS;
    for (uint64_t entry = work->entry_count * part / SCAN_PARTS; entry < end; entry++) {
        if (is_wanted(work->setup, table->method->entry_length(table, work->setup->pieces, entry)))
            g_array_append_val(entries, entry);
    }
    work->parts[part] = entries;
}

static GArray *list_wanted(const throng_puzzle_table *table, const throng_puzzle_setup *setup,
                           uint64_t entry_count, uint32_t threads)
{
    scan work = {.table = table, .setup = setup, .entry_count = entry_count};
    parallel_run(threads, SCAN_PARTS, scan_part, &work);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint32_t part = 0; part < SCAN_PARTS; part++) {
        g_array_append_vals(entries, work.parts[part]->data, work.parts[part]->len);
        g_array_unref(work.parts[part]);
    }
    return entries;
}

static void draw_from_table(grader *grading, const throng_puzzle_table *table,
                            const throng_puzzle_setup *setup)
{
    const table_layer *layer = &table->layers[setup->pieces];
    uint64_t wanted = count_wanted(&layer->census, setup);
    if (wanted == 0)
        return;
    /* Each random draw is a cache miss. Where most would be in vain, one scan in order is quicker.
     */
    uint64_t entry_count = layer->bytes * table->method->entries_per_byte;
    bool are_rare = wanted < layer->census.positions / 20;
    g_autoptr(GArray) listed =
        are_rare ? list_wanted(table, setup, entry_count, grading->options.threads) : NULL;

    grader_use_table(grading, table);
    rng random = random_stream(grading->options.seed, setup->pieces);
    shuffle order = shuffle_start(listed ? listed->len : entry_count, random);
    for (uint64_t drawn; grader_wants_more(grading) && shuffle_next(&order, &drawn);) {
        uint64_t entry = listed ? g_array_index(listed, uint64_t, drawn) : drawn;
        if (!is_wanted(setup, table->method->entry_length(table, setup->pieces, entry)))
            continue;
        throng_puzzle_board board = {0};
        table->method->entry_board(table, setup->pieces, entry, &random, &board);
        grader_offer(grading, &board);
    }
    grader_flush(grading);
    grader_use_table(grading, grading->options.table);
}

/* NULL if the kind has no table for this set-up, or none small enough. */
static throng_puzzle_table *build_own_table(const grader *grading, const throng_puzzle_setup *setup)
{
    throng_puzzle_table *empty = table_create(grading->kind, setup, NULL);
    bool fits = empty && empty->method->plan(empty, setup->pieces).bytes <= MAX_OWN_TABLE_BYTES;
    /* Nearly full boards are few, but a stacked table reaches them through all the layers below. */
    for (uint32_t pieces = 2; fits && empty->method->stacked && pieces < setup->pieces; pieces++)
        fits = empty->method->plan(empty, pieces).bytes <= MAX_OWN_TABLE_BYTES;
    throng_puzzle_table_destroy(empty);
    throng_puzzle_table_options options = {
        .size = sizeof options, .threads = grading->options.threads, .setup = *setup};
    return fits ? throng_puzzle_table_build(grading->kind, &options, NULL) : NULL;
}

/* Returns false if no table can be had. */
static bool try_table(grader *grading, const throng_puzzle_setup *setup)
{
    const throng_puzzle_table *given = grading->options.table;
    if (given && table_covers(given, setup)) {
        draw_from_table(grading, given, setup);
        return true;
    }
    throng_puzzle_table *own = build_own_table(grading, setup);
    if (!own)
        return false;
    if (grading->options.explored)
        *grading->options.explored += own->layers[setup->pieces].census.positions;
    draw_from_table(grading, own, setup);
    throng_puzzle_table_destroy(own);
    return true;
}

typedef struct walk_round {
    grader *grading;
    const throng_puzzle_setup *setup;
    uint64_t first_walk;
    walk_finds *finds;
} walk_round;

static void take_walk(void *context, uint32_t worker, uint64_t task)
{
    walk_round *round = context;
    rng random = random_stream(round->grading->options.seed, round->first_walk + task);
    bool wants_unique = !formula_allows(&round->grading->filter, METRIC_UNIQUE, false);
    walk_run(round->grading->solvers[worker], round->setup, wants_unique, random,
             &round->finds[task]);
}

static void search_by_walks(grader *grading, const throng_puzzle_setup *setup)
{
    uint32_t most_walks = grading->options.threads * WALKS_PER_THREAD;
    g_autofree walk_finds *finds = g_new(walk_finds, most_walks);
    walk_round round = {.grading = grading, .setup = setup, .finds = finds};
    for (uint32_t walks = grading->options.threads; grader_wants_more(grading);
         walks = MIN(walks * 2, most_walks)) {
        parallel_run(grading->options.threads, walks, take_walk, &round);
        round.first_walk += walks;
        for (const walk_finds *walk = finds; walk < finds + walks; walk++) {
            for (uint32_t find = 0; find < walk->count && grader_wants_more(grading); find++)
                grader_offer(grading, &walk->boards[find]);
        }
        grader_flush(grading);
    }
}

static throng_puzzle_outcome find_puzzles(grader *grading, throng_puzzle_setup setup,
                                          bool may_add_pieces)
{
    while (grader_wants_more(grading)) {
        if (grading->options.walk || !try_table(grading, &setup)) {
            search_by_walks(grading, &setup);
            break;
        }
        setup.pieces++;
        if (grader_wants_more(grading) &&
            !(may_add_pieces && kind_prepare(grading->kind, &setup, NULL)))
            return THRONG_PUZZLE_EXHAUSTED;
        grading->timed_out |= clock_monotonic_us() > grading->deadline_us;
    }
    return grading->accepted == grading->options.count ? THRONG_PUZZLE_COMPLETE
                                                       : THRONG_PUZZLE_TIMED_OUT;
}

static bool fill_defaults(throng_puzzle_generate_options *options, throng_error *error)
{
    options->threads = parallel_threads(options->threads);
    options->count = MAX(options->count, 1);
    if (!options->time_limit_ms)
        options->time_limit_ms = DEFAULT_TIME_LIMIT_MS;
    if (options->count > MAX_COUNT)
        return error_set(error, THRONG_INVALID, "count is %u; ask for up to %d at a time",
                         options->count, MAX_COUNT);
    if (MAX(options->setup.min_length, options->setup.max_length) > INT32_MAX)
        return error_set(error, THRONG_INVALID, "a length is over %d", INT32_MAX);
    return options->found ||
           error_set(error, THRONG_INVALID, "found is NULL; it takes the puzzles");
}

throng_puzzle_outcome throng_puzzle_generate(const throng_puzzle_kind *kind,
                                             const throng_puzzle_generate_options *options,
                                             throng_error *error)
{
    throng_puzzle_generate_options own;
    if (!kind_check(kind, error) || !options_copy(&own, sizeof own, options, error) ||
        !fill_defaults(&own, error))
        return THRONG_PUZZLE_REFUSED;
    throng_puzzle_setup setup = own.setup;
    if (!kind_prepare(kind, &setup, error))
        return THRONG_PUZZLE_REFUSED;

    /* Pieces are added only where the caller named no number and the kind has a default for it. */
    bool may_add_pieces = own.setup.pieces == 0 && setup.pieces > 0;
    grader grading;
    throng_puzzle_outcome outcome = THRONG_PUZZLE_REFUSED;
    if (grader_open(&grading, kind, &own, error))
        outcome = find_puzzles(&grading, setup, may_add_pieces);
    grader_close(&grading);
    return outcome;
}

/* How near simulated learners come to the success rate that the designer aims at. */
#include "base/error.h"
#include "base/order.h"
#include "base/progress.h"
#include "bench/catalog/catalog.h"
#include "bench/catalog/players.h"

#include <math.h>

enum { ROUNDS = 60, FIRST_COUNTED = 31, FIFTHS = 5, GROWTH = 2, STOCK = 100000 };

typedef struct moments {
    double count, sum, squares;
} moments;

static void add_moment(moments *values, double value)
{
    *values = (moments){.count = values->count + 1,
                        .sum = values->sum + value,
                        .squares = values->squares + value * value};
}

/* About the mean, since ratings have no fixed zero. */
static json_t *spread_json(const moments *values)
{
    double mean = values->sum / values->count;
    return catalog_rounded(round(sqrt(values->squares / values->count - mean * mean)));
}

typedef struct trial {
    moments success[FIFTHS], exhausted;
    moments rating_error;
} trial;

/* Everybody plays once in each round, in an order that has nothing to do with their skill. */
static bool play_round(const catalog_bench *bench, catalog *library, const double *skills,
                       int round, rng *random, trial *tally)
{
    uint32_t count = bench->learners;
    for (uint32_t turn = 0; turn < count; turn++) {
        uint32_t rank = (uint32_t)((uint64_t)turn * 2654435761U % count);
        char name[16];
        g_snprintf(name, sizeof name, "%u", rank);
        played_pair pair =
            bench_play(bench, library, name, skills[rank] + GROWTH * (round - 1), random);
        if (!pair.is_done)
            return false;
        if (round < FIRST_COUNTED)
            continue;
        add_moment(&tally->success[(uint64_t)rank * FIFTHS / count], pair.solved);
        add_moment(&tally->exhausted, pair.was_exhausted);
        add_moment(&tally->rating_error, pair.rating_error);
    }
    return true;
}

static json_t *trial_json(const catalog_settings *settings, const trial *tally)
{
    bool has_aim = settings->rule == RULE_RATING;
    json_t *row = json_pack("{ss so}", "rule", has_aim ? "rating" : "POGGI's level", "aim",
                            catalog_rounded(has_aim ? 100 * settings->aim : NAN));
    double worst = 0;
    for (int fifth = 0; fifth < FIFTHS; fifth++) {
        double percent = round(1000 * tally->success[fifth].sum / tally->success[fifth].count) / 10;
        g_autofree char *key = g_strdup_printf("fifth_%d", fifth + 1);
        json_object_set_new(row, key, catalog_rounded(percent));
        worst = MAX(worst, fabs(percent - 100 * settings->aim));
    }
    json_object_update_new(
        row, json_pack("{so so so}", "worst_miss", catalog_rounded(has_aim ? worst : NAN),
                       "exhausted_percent",
                       catalog_rounded(100 * tally->exhausted.sum / tally->exhausted.count),
                       "puzzle_rating_error", spread_json(&tally->rating_error)));
    return row;
}

/* One transaction, which is then undone, so that each trial starts from the same catalog. */
static json_t *run_trial(const catalog_bench *bench, const double *skills, catalog_rule rule,
                         double aim, throng_error *error)
{
    g_autofree char *folder = g_build_filename(bench->folder, "aiming", NULL);
    g_autoptr(catalog) library =
        bench_open_stocked(folder, MIN(bench->puzzles, STOCK), bench->seed, error);
    if (!library)
        return NULL;
    catalog_begin(library, STORE_WRITE);
    catalog_kind *lunar = catalog_read_kind(library, library->kinds);
    lunar->settings.rule = rule;
    lunar->settings.aim = aim;
    rng random = random_stream(bench->seed, 1);
    trial tally = {0};
    progress bar = {"playing"};
    bool is_sound = true;
    for (int round = 1; is_sound && round <= ROUNDS; round++) {
        is_sound = play_round(bench, library, skills, round, &random, &tally);
        shelves_rate(lunar->stock, &lunar->scale);
        progress_show(&bar, (double)round / ROUNDS);
    }
    progress_clear(&bar);
    catalog_abandon(library);
    if (is_sound)
        return trial_json(&lunar->settings, &tally);
    error_set(error, THRONG_FAILED, "a learner got no puzzle; raise --puzzles");
    return NULL;
}

json_t *bench_aiming(const catalog_bench *bench, throng_error *error)
{
    static const catalog_settings trials[] = {
        {.aim = 0.5}, {.aim = 0.75}, {.aim = 0.5, .rule = RULE_LEVEL}};
    g_autofree double *skills = g_new(double, bench->learners);
    rng random = random_stream(bench->seed, 0);
    for (int index = 0; index < bench->learners; index++)
        skills[index] = 1500 + 300 * random_normal(&random);
    qsort(skills, bench->learners, sizeof *skills, order_doubles);
    json_auto_t *rows = json_array();
    for (size_t index = 0; index < COUNT_OF(trials); index++) {
        if (json_array_append_new(
                rows, run_trial(bench, skills, trials[index].rule, trials[index].aim, error)))
            return NULL;
    }
    return json_pack("{si sO}", "players", bench->learners, "success_percent", rows);
}

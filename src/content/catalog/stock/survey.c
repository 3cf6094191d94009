#include "content/catalog/stock/survey.h"

#include "base/clock.h"

#include <math.h>

enum {
    HISTORY_MINUTES = 15 * 24 * 60,
    RECENT_ATTEMPTS = 2000,
    LEAST_FORESIGHT_S = 600,
    LEVELS_AHEAD = 2, /* Of the hardest that anybody was given lately. */
    YIELD_MEMORY_MS = 7 * 24 * 3600 * 1000,
    FIRST_VARIETY_WAIT_MS = 60000,
    RECENT_TASKS = 5000,
    CLOCK_STEP_MS = 60000,
};

/* The weight that a yield keeps when another task has been measured. */
#define YIELD_MEMORY 0.3
/* The share of a level's players who are expected to want the next one soon. */
#define MOVING_UP 0.2

stock_survey *survey_new(catalog_kind *kind, double horizon_s)
{
    stock_survey *survey = g_new0(stock_survey, 1);
    survey->kind = kind;
    survey->input.horizon_s = horizon_s;
    survey->input.book = *recipe_book_of(kind->rules);
    survey->use = planner_forecaster(horizon_s);
    return survey;
}

void survey_free(stock_survey *survey)
{
    if (survey)
        throng_forecaster_destroy(survey->use);
    g_free(survey);
}

static void observe_quiet_until(stock_survey *survey, int64_t minute)
{
    for (; survey->next_minute && survey->next_minute < minute; survey->next_minute++)
        throng_forecaster_observe(survey->use, (double)survey->next_minute * 60, 0);
}

static int64_t monotonic_ms(void)
{
    return (int64_t)(clock_monotonic_us() / 1000);
}

/* A forecaster cannot go back, so one that has seen a wrong time would ignore the present until
   then. It learns from the store afresh. */
static void restart_after_clock_step(const catalog *self, stock_survey *survey)
{
    int64_t offset_ms = self->now_ms - monotonic_ms();
    if (llabs(offset_ms - survey->clock_offset_ms) < CLOCK_STEP_MS)
        return;
    survey->clock_offset_ms = offset_ms;
    throng_forecaster_destroy(survey->use);
    survey->use = planner_forecaster(survey->input.horizon_s);
    survey->first_minute = 0;
    survey->next_minute = 0;
}

/* Minutes that are still to come were counted by a wrong clock, and are left out. */
static void read_use(catalog *self, stock_survey *survey)
{
    restart_after_clock_step(self, survey);
    int64_t now = self->now_ms / 60000;
    double this_minute = 0;
    store_rows *rows = STORE_QUERY(
        self->kept,
        "SELECT minute, served FROM catalog_use WHERE kind = $1 AND minute BETWEEN $2 AND $3"
        " ORDER BY minute",
        sql_text(survey->kind->rules->name),
        sql_integer(MAX(survey->next_minute, now - HISTORY_MINUTES)), sql_integer(now));
    while (store_next(rows)) {
        int64_t minute = store_integer(rows, 0);
        double served = (double)store_integer(rows, 1);
        if (minute == now) {
            this_minute = served;
            continue;
        }
        observe_quiet_until(survey, minute);
        throng_forecaster_observe(survey->use, (double)minute * 60, served);
        survey->next_minute = minute + 1;
        survey->first_minute = survey->first_minute ? survey->first_minute : minute;
    }
    observe_quiet_until(survey, now);
    /* A few minutes of use say nothing about a day. */
    double known_s = survey->first_minute ? 60.0 * (double)(now - survey->first_minute) : 0;
    double ahead_s = MIN(survey->input.horizon_s, MAX(known_s, LEAST_FORESIGHT_S));
    survey->input.expected = planner_expect(survey->use, ahead_s, this_minute);
}

/* Some levels have few solutions however many boards are made, so each try waits twice as long. */
static void ask_for_variety(stock_survey *survey, uint32_t level)
{
    if (monotonic_ms() < survey->variety_at_ms[level])
        return;
    survey->input.levels[level].lacks_variety = true;
    survey->variety_wait_ms[level] = MAX(2 * survey->variety_wait_ms[level], FIRST_VARIETY_WAIT_MS);
    survey->variety_at_ms[level] = monotonic_ms() + survey->variety_wait_ms[level];
}

/* Shares follow the levels that players were lately given. Returns the highest that they need. */
static uint32_t read_players(catalog *self, stock_survey *survey)
{
    level_stock *levels = survey->input.levels;
    store_rows *rows = STORE_QUERY(
        self->kept,
        "SELECT a.number, z.level, a.wanted_level, a.exhausted FROM catalog_attempts a"
        " CROSS JOIN catalog_puzzles z WHERE z.number = a.puzzle AND z.kind = $1"
        " AND a.number > (SELECT max(number) FROM catalog_attempts) - $2 ORDER BY a.number",
        sql_text(survey->kind->rules->name), sql_integer(RECENT_ATTEMPTS));
    uint32_t highest = 0;
    double count = 0;
    for (; store_next(rows); count++) {
        uint32_t level = store_integer(rows, 1);
        uint32_t wanted = store_integer(rows, 2);
        bool is_exhausted = store_integer(rows, 3);
        levels[is_exhausted ? level : wanted].share += 1 - MOVING_UP;
        levels[MIN(level + 1, CATALOG_MAX_LEVEL)].share += MOVING_UP;
        highest = MAX(highest, level + LEVELS_AHEAD);
        if (is_exhausted && store_integer(rows, 0) > survey->last_attempt)
            ask_for_variety(survey, wanted);
        survey->last_attempt = MAX(survey->last_attempt, store_integer(rows, 0));
    }
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++)
        levels[level].share /= MAX(count, 1);
    return highest;
}

static void read_stock(catalog *self, stock_survey *survey, uint32_t highest)
{
    level_stock *levels = survey->input.levels;
    store_rows *rows =
        STORE_QUERY(self->kept, "SELECT level, stocked - dealt FROM catalog_levels WHERE kind = $1",
                    sql_text(survey->kind->rules->name));
    while (store_next(rows))
        levels[store_integer(rows, 0)].fresh = (double)store_integer(rows, 1);
    uint32_t reserve =
        survey->count ? survey->count : catalog_read_kind(self, survey->kind)->settings.reserve;
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++) {
        if (survey->highest_level &&
            (level < survey->lowest_level || level > survey->highest_level))
            levels[level] = (level_stock){0};
        else if (survey->highest_level || level <= highest || levels[level].lacks_variety)
            levels[level].reserve = reserve;
    }
}

static recipe_yield *find_yield(planner_input *input, const char *name, uint32_t level)
{
    for (uint32_t index = 0; index < input->book.count; index++) {
        if (strcmp(recipe_name(&input->book.recipes[index]).text, name) == 0)
            return &input->yields[index][level];
    }
    return NULL;
}

/* By when tasks were submitted, since the clocks of the machines that ran them may be wrong. */
static void read_yields(catalog *self, stock_survey *survey)
{
    memset(survey->input.yields, 0, sizeof survey->input.yields);
    store_rows *rows = STORE_QUERY(
        self->kept,
        "SELECT t.number, t.recipe, t.level, t.cpu_s, t.found, f.level, f.added"
        " FROM catalog_tasks t LEFT JOIN catalog_finds f ON f.task = t.number"
        " WHERE t.number > (SELECT max(number) FROM catalog_tasks) - $3 AND t.kind = $1"
        " AND t.cpu_s IS NOT NULL AND t.submitted_ms BETWEEN $2 AND $4"
        " ORDER BY t.number",
        sql_text(survey->kind->rules->name), sql_integer(self->now_ms - YIELD_MEMORY_MS),
        sql_integer(RECENT_TASKS), sql_integer(self->now_ms + CLOCK_STEP_MS));
    recipe_yield *yield = NULL;
    for (int64_t task = 0; store_next(rows); task = store_integer(rows, 0)) {
        bool is_another = store_integer(rows, 0) != task;
        if (is_another)
            yield = find_yield(&survey->input, store_text(rows, 1), store_integer(rows, 2));
        if (yield && is_another) {
            yield->cpu_s = yield->cpu_s * YIELD_MEMORY + MAX(store_real(rows, 3), 1e-3);
            yield->found = yield->found * YIELD_MEMORY + (double)store_integer(rows, 4);
            for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++)
                yield->added[level] *= YIELD_MEMORY;
        }
        if (yield)
            yield->added[store_integer(rows, 5)] += (double)store_integer(rows, 6);
    }
}

bool survey_plan(catalog *self, stock_survey *survey, stock_plan *plan, throng_error *error)
{
    memset(survey->input.levels, 0, sizeof survey->input.levels);
    catalog_begin(self, STORE_READ);
    if (!survey->count)
        read_use(self, survey);
    uint32_t highest = read_players(self, survey);
    read_stock(self, survey, MAX(highest, survey->input.book.kept_levels));
    bool is_short = false;
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++)
        is_short |= planner_shortfall(&survey->input, level) > 0;
    if (is_short)
        read_yields(self, survey);
    bool was_read = catalog_commit(self, error);
    *plan = was_read && is_short ? planner_plan(&survey->input) : (stock_plan){0};
    return was_read;
}

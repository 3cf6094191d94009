#include "content/catalog/outlook.h"

#include <math.h>

enum {
    HISTORY_MINUTES = 15 * 24 * 60,
    RECENT_ATTEMPTS = 2000,
    LEAST_FORESIGHT_S = 600,
    LEVELS_AHEAD = 2, /* Of the hardest that anybody was given lately. */
    YIELD_MEMORY_MS = 7 * 24 * 3600 * 1000,
    FIRST_VARIETY_WAIT_MS = 60000,
    RECENT_TASKS = 5000,
};

/* The weight that a yield keeps when another task has been measured. */
#define YIELD_MEMORY 0.3
/* The share of a level's players who are expected to want the next one soon. */
#define MOVING_UP 0.2

kind_watch *watch_new(catalog_kind *kind, double horizon_s)
{
    kind_watch *watch = g_new0(kind_watch, 1);
    watch->kind = kind;
    watch->outlook.horizon_s = horizon_s;
    watch->outlook.book = *recipe_book_of(kind->rules);
    watch->use = planner_forecaster(horizon_s);
    return watch;
}

void watch_free(kind_watch *watch)
{
    if (watch)
        throng_forecaster_destroy(watch->use);
    g_free(watch);
}

bool watch_has_stock(catalog *self, const catalog_kind *kind)
{
    return store_next(STORE_QUERY(self->kept, "SELECT 1 FROM catalog_levels WHERE kind = $1",
                                  sql_text(kind->rules->name)));
}

static void observe_quiet_until(kind_watch *watch, int64_t minute)
{
    for (; watch->next_minute && watch->next_minute < minute; watch->next_minute++)
        throng_forecaster_observe(watch->use, (double)watch->next_minute * 60, 0);
}

static void read_use(catalog *self, kind_watch *watch)
{
    int64_t now = self->now_ms / 60000;
    double this_minute = 0;
    store_rows *rows = STORE_QUERY(
        self->kept,
        "SELECT minute, served FROM catalog_use WHERE kind = $1 AND minute >= $2 ORDER BY minute",
        sql_text(watch->kind->rules->name),
        sql_integer(MAX(watch->next_minute, now - HISTORY_MINUTES)));
    while (store_next(rows)) {
        int64_t minute = store_integer(rows, 0);
        double served = (double)store_integer(rows, 1);
        if (minute >= now) {
            this_minute = served;
            continue;
        }
        observe_quiet_until(watch, minute);
        throng_forecaster_observe(watch->use, (double)minute * 60, served);
        watch->next_minute = minute + 1;
        watch->first_minute = watch->first_minute ? watch->first_minute : minute;
    }
    observe_quiet_until(watch, now);
    /* A few minutes of use say nothing about a day. */
    double known_s = watch->first_minute ? 60.0 * (double)(now - watch->first_minute) : 0;
    double ahead_s = MIN(watch->outlook.horizon_s, MAX(known_s, LEAST_FORESIGHT_S));
    watch->outlook.expected = planner_expect(watch->use, ahead_s, this_minute);
}

/* Some levels have few solutions however many boards are made, so each try waits twice as long. */
static void ask_for_variety(catalog *self, kind_watch *watch, uint32_t level)
{
    if (self->now_ms < watch->variety_at_ms[level])
        return;
    watch->outlook.levels[level].lacks_variety = true;
    watch->variety_wait_ms[level] = MAX(2 * watch->variety_wait_ms[level], FIRST_VARIETY_WAIT_MS);
    watch->variety_at_ms[level] = self->now_ms + watch->variety_wait_ms[level];
}

/* Shares follow the levels that players were lately given. Returns the highest that they need. */
static uint32_t read_players(catalog *self, kind_watch *watch)
{
    level_outlook *levels = watch->outlook.levels;
    store_rows *rows = STORE_QUERY(
        self->kept,
        "SELECT a.number, z.level, a.wanted_level, a.exhausted FROM catalog_attempts a"
        " CROSS JOIN catalog_puzzles z WHERE z.number = a.puzzle AND z.kind = $1"
        " AND a.number > (SELECT max(number) FROM catalog_attempts) - $2 ORDER BY a.number",
        sql_text(watch->kind->rules->name), sql_integer(RECENT_ATTEMPTS));
    uint32_t highest = 0;
    double count = 0;
    for (; store_next(rows); count++) {
        uint32_t level = store_integer(rows, 1);
        uint32_t wanted = store_integer(rows, 2);
        bool is_exhausted = store_integer(rows, 3);
        levels[is_exhausted ? level : wanted].share += 1 - MOVING_UP;
        levels[MIN(level + 1, CATALOG_MAX_LEVEL)].share += MOVING_UP;
        highest = MAX(highest, level + LEVELS_AHEAD);
        if (is_exhausted && store_integer(rows, 0) > watch->last_attempt)
            ask_for_variety(self, watch, wanted);
        watch->last_attempt = MAX(watch->last_attempt, store_integer(rows, 0));
    }
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++)
        levels[level].share /= MAX(count, 1);
    return highest;
}

static void read_stock(catalog *self, kind_watch *watch, uint32_t highest)
{
    level_outlook *levels = watch->outlook.levels;
    store_rows *rows =
        STORE_QUERY(self->kept, "SELECT level, stocked - dealt FROM catalog_levels WHERE kind = $1",
                    sql_text(watch->kind->rules->name));
    while (store_next(rows))
        levels[store_integer(rows, 0)].fresh = (double)store_integer(rows, 1);
    uint32_t reserve =
        watch->count ? watch->count : catalog_read_kind(self, watch->kind)->settings.reserve;
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++) {
        if (watch->highest_level && (level < watch->lowest_level || level > watch->highest_level))
            levels[level] = (level_outlook){0};
        else if (watch->highest_level || level <= highest || levels[level].lacks_variety)
            levels[level].reserve = reserve;
    }
}

static recipe_yield *find_yield(stock_outlook *outlook, const char *name, uint32_t level)
{
    for (uint32_t index = 0; index < outlook->book.count; index++) {
        if (strcmp(recipe_name(&outlook->book.recipes[index]).text, name) == 0)
            return &outlook->yields[index][level];
    }
    return NULL;
}

static void read_yields(catalog *self, kind_watch *watch)
{
    memset(watch->outlook.yields, 0, sizeof watch->outlook.yields);
    store_rows *rows =
        STORE_QUERY(self->kept,
                    "SELECT t.number, t.recipe, t.level, t.cpu_s, t.found, f.level, f.added"
                    " FROM catalog_tasks t LEFT JOIN catalog_finds f ON f.task = t.number"
                    " WHERE t.number > (SELECT max(number) FROM catalog_tasks) - $3 AND t.kind = $1"
                    " AND t.cpu_s IS NOT NULL AND t.ended_ms > $2 ORDER BY t.number",
                    sql_text(watch->kind->rules->name), sql_integer(self->now_ms - YIELD_MEMORY_MS),
                    sql_integer(RECENT_TASKS));
    recipe_yield *yield = NULL;
    for (int64_t task = 0; store_next(rows); task = store_integer(rows, 0)) {
        bool is_another = store_integer(rows, 0) != task;
        if (is_another)
            yield = find_yield(&watch->outlook, store_text(rows, 1), store_integer(rows, 2));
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

bool watch_plan(catalog *self, kind_watch *watch, stock_plan *plan, throng_error *error)
{
    memset(watch->outlook.levels, 0, sizeof watch->outlook.levels);
    catalog_begin(self, STORE_READ);
    if (!watch->count)
        read_use(self, watch);
    uint32_t highest = read_players(self, watch);
    read_stock(self, watch, MAX(highest, watch->outlook.book.kept_levels));
    bool is_short = false;
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++)
        is_short |= planner_shortfall(&watch->outlook, level) > 0;
    if (is_short)
        read_yields(self, watch);
    bool was_read = catalog_commit(self, error);
    *plan = was_read && is_short ? planner_plan(&watch->outlook) : (stock_plan){0};
    return was_read;
}

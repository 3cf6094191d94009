#include "content/catalog/catalog.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/suggest.h"

#include <math.h>

enum { SOLVER_TIME_LIMIT_MS = 5000, SOLVER_MEMORY_MB = 512, ADDED_AT_ONCE = 250 };
enum { MAX_RESERVE = 1000000 };

static const catalog_settings default_settings = {.aim = 0.75, .reserve = 500};
static const char *const rule_names[] = {"rating", "level", NULL};

static bool add_kind(catalog *self, const throng_puzzle_kind *rules, throng_error *error)
{
    throng_puzzle_solver_options options = {sizeof options, SOLVER_TIME_LIMIT_MS, SOLVER_MEMORY_MB};
    throng_puzzle_solver *solver =
        rules ? throng_puzzle_solver_create(rules, &options, error) : NULL;
    if (solver)
        self->kinds[self->kind_count++] = (catalog_kind){rules, solver};
    return solver;
}

catalog *catalog_open(const catalog_options *options, throng_error *error)
{
    g_autoptr(catalog) self = g_new0(catalog, 1);
    self->options = *options;
    if (!add_kind(self, throng_puzzle_find_kind("lunar", error), error) ||
        !add_kind(self, throng_puzzle_find_kind("fling", error), error) ||
        (options->plugin &&
         !add_kind(self, throng_puzzle_load_kind(options->plugin, error), error)))
        return NULL;
    self->kept = store_open(&(store_options){options->store_url, options->folder, "catalog",
                                             catalog_migrations, .is_hurried = true},
                            error);
    return self->kept ? g_steal_pointer(&self) : NULL;
}

void catalog_close(catalog *self)
{
    if (!self)
        return;
    for (catalog_kind *kind = self->kinds; kind < self->kinds + self->kind_count; kind++) {
        throng_puzzle_solver_destroy(kind->solver);
        throng_puzzle_solver_destroy(kind->analyst);
        throng_puzzle_table_destroy(kind->endgame);
        shelves_free(kind->stock);
    }
    store_close(self->kept);
    g_free(self);
}

catalog_kind *catalog_find_kind(catalog *self, const char *name, throng_error *error)
{
    const char *names[CATALOG_MAX_KINDS + 1] = {0};
    for (uint32_t index = 0; index < self->kind_count; index++) {
        names[index] = self->kinds[index].rules->name;
        if (g_ascii_strcasecmp(name, names[index]) == 0)
            return &self->kinds[index];
    }
    error_set(error, THRONG_INVALID, "'%.40s' is not a kind of puzzle here; %s", name,
              suggest(name, names).text);
    return NULL;
}

void catalog_begin(catalog *self, store_access access)
{
    store_begin(self->kept, access);
    self->now_ms = (int64_t)(clock_unix_us() / 1000);
    for (catalog_kind *kind = self->kinds; kind < self->kinds + self->kind_count; kind++)
        kind->is_read = kind->is_changed = false;
}

bool catalog_commit(catalog *self, throng_error *error)
{
    for (catalog_kind *kind = self->kinds; kind < self->kinds + self->kind_count; kind++) {
        if (kind->is_changed)
            STORE_RUN(self->kept,
                      "INSERT INTO catalog_kinds VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (kind)"
                      " DO UPDATE SET aim = $2, rule = $3, cap = $4, reserve = $5, scale = $6",
                      sql_text(kind->rules->name), sql_real(kind->settings.aim),
                      sql_integer(kind->settings.rule), sql_integer(kind->settings.cap),
                      sql_integer(kind->settings.reserve),
                      sql_blob(&kind->scale, sizeof kind->scale));
    }
    return store_commit(self->kept, error);
}

catalog_kind *catalog_read_kind(catalog *self, catalog_kind *kind)
{
    if (kind->is_read)
        return kind;
    kind->is_read = true;
    kind->settings = default_settings;
    kind->scale = scale_prior();
    store_rows *row = STORE_QUERY(
        self->kept, "SELECT aim, rule, cap, reserve, scale FROM catalog_kinds WHERE kind = $1",
        sql_text(kind->rules->name));
    if (store_next(row)) {
        kind->settings = (catalog_settings){store_real(row, 0), store_integer(row, 1),
                                            store_integer(row, 2), store_integer(row, 3)};
        cursor scale = store_blob(row, 4);
        take_bytes(&scale, &kind->scale, sizeof kind->scale);
    }
    if (kind->stock)
        shelves_rate(kind->stock, &kind->scale);
    return kind;
}

json_t *catalog_settings_json(const catalog_settings *settings)
{
    return json_pack("{sf ss si si}", "aim", settings->aim, "rule", rule_names[settings->rule],
                     "cap", settings->cap, "reserve", settings->reserve);
}

bool catalog_settings_change(catalog_settings *settings, json_t *changes, throng_error *error)
{
    double aim = settings->aim;
    const char *rule = rule_names[settings->rule];
    const char *kind;
    json_int_t cap = settings->cap;
    json_int_t reserve = settings->reserve;
    json_error_t problem;
    if (json_unpack_ex(changes, &problem, 0, "{s?s s?F s?s s?I s?I !}", "kind", &kind, "aim", &aim,
                       "rule", &rule, "cap", &cap, "reserve", &reserve))
        return error_set(error, THRONG_INVALID, "%s; the settings are aim, rule, cap and reserve",
                         problem.text);
    if (!(aim >= 0.05 && aim <= 0.95))
        return error_set(error, THRONG_INVALID, "aim is %g; use 0.05 to 0.95", aim);
    if (!g_strv_contains(rule_names, rule))
        return error_set(error, THRONG_INVALID, "rule is '%.20s'; %s", rule,
                         suggest(rule, rule_names).text);
    if (cap < 0 || cap > POSITION_MAX_CAP)
        return error_set(error, THRONG_INVALID, "cap is %lld; use 1 to %d, or 0 for none", cap,
                         POSITION_MAX_CAP);
    if (reserve < 1 || reserve > MAX_RESERVE)
        return error_set(error, THRONG_INVALID, "reserve is %lld; use 1 to %d", reserve,
                         MAX_RESERVE);
    *settings =
        (catalog_settings){aim, strcmp(rule, "level") ? RULE_RATING : RULE_LEVEL, cap, reserve};
    return true;
}

card_traits catalog_read_traits(store_rows *rows, int first_column)
{
    int at = first_column;
    return (card_traits){
        store_real(rows, at),        store_real(rows, at + 1),    store_integer(rows, at + 2),
        store_integer(rows, at + 3), store_integer(rows, at + 4), store_integer(rows, at + 5),
        store_integer(rows, at + 6), store_integer(rows, at + 7), store_integer(rows, at + 8)};
}

/* Writers take turns, so puzzles are committed in the order of their numbers. */
void catalog_follow(catalog *self)
{
    for (uint32_t index = 0; index < self->kind_count; index++) {
        if (!self->kinds[index].stock)
            self->kinds[index].stock = shelves_new(self->options.seed + index);
    }
    store_rows *rows =
        STORE_QUERY(self->kept,
                    "SELECT number, kind, twin, rating_offset, served, " CATALOG_TRAITS
                    " FROM catalog_puzzles z WHERE number > $1 ORDER BY number",
                    sql_integer(self->last_followed));
    while (store_next(rows)) {
        self->last_followed = store_integer(rows, 0);
        catalog_kind *kind = catalog_find_kind(self, store_text(rows, 1), NULL);
        card_traits traits = catalog_read_traits(rows, 5);
        shelved_puzzle puzzle = {store_integer(rows, 2), self->last_followed,
                                 (int16_t)store_real(rows, 3), traits.directions, traits.busiest};
        if (kind)
            shelves_add(kind->stock, &traits, puzzle, store_integer(rows, 4) == 0);
    }
}

bool catalog_shelve(catalog *self, throng_error *error)
{
    catalog_begin(self, STORE_READ);
    catalog_follow(self);
    return catalog_commit(self, error);
}

bool catalog_add(catalog *self, const catalog_kind *kind, const card *puzzle, int64_t task)
{
    const card_traits *traits = &puzzle->traits;
    sql_value kind_name = sql_text(kind->rules->name);
    if (!STORE_RUN(self->kept,
                   "INSERT INTO catalog_puzzles (kind, id, board, solution, caps, name, twin,"
                   " difficulty, alternatives, level, pieces, pieces_used, skill_moves, busiest,"
                   " directions, deviation, is_unique) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, "
                   "$10, $11,"
                   " $12, $13, $14, $15, $16, $17) ON CONFLICT (id) DO NOTHING",
                   kind_name, sql_text(puzzle->id), sql_text(puzzle->board),
                   sql_text(puzzle->solution), sql_text(puzzle->caps), sql_text(puzzle->name),
                   sql_integer(puzzle->twin), sql_real(traits->difficulty),
                   sql_real(traits->alternatives), sql_integer(traits->level),
                   sql_integer(traits->pieces), sql_integer(traits->pieces_used),
                   sql_integer(traits->skill_moves), sql_integer(traits->busiest),
                   sql_integer(traits->directions), sql_real(SCALE_DEVIATION),
                   sql_integer(traits->is_unique)))
        return false;
    STORE_RUN(self->kept,
              "INSERT INTO catalog_levels (kind, level, stocked) VALUES ($1, $2, 1)"
              " ON CONFLICT (kind, level) DO UPDATE SET stocked = catalog_levels.stocked + 1",
              kind_name, sql_integer(traits->level));
    if (task)
        STORE_RUN(self->kept,
                  "INSERT INTO catalog_finds VALUES ($1, $2, 1)"
                  " ON CONFLICT (task, level) DO UPDATE SET added = catalog_finds.added + 1",
                  sql_integer(task), sql_integer(traits->level));
    return true;
}

bool catalog_add_all(catalog *self, const catalog_kind *kind, const GArray *cards, int64_t task,
                     uint64_t *added, throng_error *error)
{
    for (uint32_t index = 0; index < cards->len;) {
        uint32_t count = 0;
        catalog_begin(self, STORE_WRITE);
        for (uint32_t end = MIN(index + ADDED_AT_ONCE, cards->len); index < end; index++)
            count += catalog_add(self, kind, &g_array_index(cards, card, index), task);
        if (!catalog_commit(self, error))
            return false;
        *added += count;
        /* SQLite keeps no queue of writers, so those who wait need a gap to find. */
        if (index < cards->len)
            g_usleep(3000);
    }
    return true;
}

json_t *catalog_row_json(store_rows *rows, const char *const *keys)
{
    json_t *row = json_object();
    for (int column = 0; keys[column]; column++)
        json_object_set_new(row, keys[column], json_integer(store_integer(rows, column)));
    return row;
}

json_t *catalog_rounded(double value)
{
    return isfinite(value) ? json_real(round(value * 100) / 100) : json_null();
}

json_t *catalog_puzzle_json(const catalog_kind *kind, store_rows *rows)
{
    card_traits traits = catalog_read_traits(rows, 9);
    return json_pack(
        "{ss ss ss ss ss si so so so sb si si si sI sI sI so}", "kind", kind->rules->name, "id",
        store_text(rows, 0), "board", store_text(rows, 1), "name", store_text(rows, 2), "caps",
        store_text(rows, 3), "level", traits.level, "rating",
        catalog_rounded(scale_rate(&kind->scale, &traits) + store_real(rows, 5)), "difficulty",
        catalog_rounded(traits.difficulty), "alternatives",
        traits.alternatives < 0x1p53 ? json_integer((json_int_t)traits.alternatives)
                                     : json_real(traits.alternatives),
        "unique", traits.is_unique, "pieces", traits.pieces, "pieces_used", traits.pieces_used,
        "skill_moves", traits.skill_moves, "served", (json_int_t)store_integer(rows, 6), "ended",
        (json_int_t)store_integer(rows, 7), "solved", (json_int_t)store_integer(rows, 8),
        "solution", move_line_json(store_text(rows, 4)));
}

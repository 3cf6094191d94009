#include "content/catalog/catalog.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/suggest.h"
#include "content/catalog/records.h"

#include <math.h>

enum { SOLVER_TIME_LIMIT_MS = 5000, SOLVER_MEMORY_MB = 512 };
enum { MAX_RESERVE = 1000000 };

static const catalog_settings default_settings = {.aim = 0.75, .reserve = 500};
static const char *const rule_names[] = {"rating", "level", NULL};

static bool add_kind(catalog *self, const throng_puzzle_kind *rules, throng_error *error)
{
    if (!rules)
        return false;
    throng_puzzle_solver_options options = {.size = sizeof options,
                                            .time_limit_ms = SOLVER_TIME_LIMIT_MS,
                                            .memory_limit_mb = SOLVER_MEMORY_MB};
    throng_puzzle_solver *solver = throng_puzzle_solver_create(rules, &options, error);
    if (solver)
        self->kinds[self->kind_count++] = (catalog_kind){.rules = rules, .solver = solver};
    return solver != NULL;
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
    store_options place = {.url = options->store_url,
                           .folder = options->folder,
                           .component = "catalog",
                           .migrations = catalog_migrations,
                           .commits_often = true};
    self->kept = store_open(&place, error);
    if (!self->kept)
        return NULL;
    self->unwritten = journal_new(self->kept, records_write_row);
    return g_steal_pointer(&self);
}

void catalog_close(catalog *self)
{
    if (!self)
        return;
    for (catalog_kind *kind = self->kinds; kind < self->kinds + self->kind_count; kind++) {
        throng_puzzle_solver_destroy(kind->solver);
        throng_puzzle_solver_destroy(kind->design_solver);
        throng_puzzle_table_destroy(kind->endgame);
        shelves_free(kind->stock);
        designed_clear(&kind->designed);
    }
    journal_free(self->unwritten);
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
    journal_begin(self->unwritten);
    self->now_ms = (int64_t)(clock_unix_us() / 1000);
    self->last_attempt = 0;
    for (catalog_kind *kind = self->kinds; kind < self->kinds + self->kind_count; kind++) {
        kind->is_read = false;
        kind->is_changed = false;
        memset(kind->use, 0, sizeof kind->use);
    }
}

static void save_kind(catalog *self, const catalog_kind *kind)
{
    STORE_RUN(self->kept,
              "INSERT INTO catalog_kinds VALUES ($1, $2, $3, $4, $5, $6, $7, sha256($6))"
              " ON CONFLICT (kind) DO UPDATE SET aim = $2, rule = $3, cap = $4, reserve = $5,"
              " scale = $6, edition = $7, checksum = sha256($6)",
              sql_text(kind->rules->name), sql_real(kind->settings.aim),
              sql_integer(kind->settings.rule), sql_integer(kind->settings.cap),
              sql_integer(kind->settings.reserve), sql_blob(&kind->scale, sizeof kind->scale),
              sql_integer(kind->edition));
}

static void save_use(catalog *self, const catalog_kind *kind)
{
    int64_t served = 0;
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++) {
        level_use use = kind->use[level];
        served += use.served;
        if (use.served)
            STORE_RUN(self->kept,
                      "UPDATE catalog_levels SET served = served + $3, dealt = dealt + $4"
                      " WHERE kind = $1 AND level = $2",
                      sql_text(kind->rules->name), sql_integer(level), sql_integer(use.served),
                      sql_integer(use.first_served));
    }
    if (served)
        STORE_RUN(self->kept,
                  "INSERT INTO catalog_use VALUES ($1, $2, $3)"
                  " ON CONFLICT (kind, minute) DO UPDATE SET served = catalog_use.served + $3",
                  sql_text(kind->rules->name), sql_integer(self->now_ms / 60000),
                  sql_integer(served));
}

bool catalog_commit(catalog *self, throng_error *error)
{
    for (catalog_kind *kind = self->kinds; kind < self->kinds + self->kind_count; kind++) {
        if (kind->is_changed)
            save_kind(self, kind);
        save_use(self, kind);
    }
    journal_append(self->unwritten);
    if (store_commit(self->kept, error))
        return true;
    journal_forget(self->unwritten);
    return false;
}

void catalog_abandon(catalog *self)
{
    store_abandon(self->kept);
    journal_forget(self->unwritten);
}

bool catalog_settle(catalog *self, throng_error *error)
{
    catalog_begin(self, STORE_WRITE);
    journal_write_all(self->unwritten);
    return catalog_commit(self, error);
}

catalog_kind *catalog_read_kind(catalog *self, catalog_kind *kind)
{
    if (kind->is_read)
        return kind;
    kind->is_read = true;
    kind->settings = default_settings;
    kind->scale = scale_prior();
    kind->edition = 0;
    store_rows *row =
        STORE_QUERY(self->kept,
                    "SELECT aim, rule, cap, reserve, scale, edition, checksum = sha256(scale)"
                    " FROM catalog_kinds WHERE kind = $1",
                    sql_text(kind->rules->name));
    if (store_next(row)) {
        kind->settings = (catalog_settings){.aim = store_real(row, 0),
                                            .rule = store_integer(row, 1),
                                            .cap = store_integer(row, 2),
                                            .reserve = store_integer(row, 3)};
        cursor scale = store_blob(row, 4);
        if (store_integer(row, 6))
            take_bytes(&scale, &kind->scale, sizeof kind->scale);
        else
            store_fail(self->kept, "a row of catalog_kinds is damaged; put it back from a backup");
        kind->edition = store_integer(row, 5);
    }
    if (kind->stock && shelves_rate(kind->stock, &kind->scale))
        kind->designed.is_rated = false;
    return kind;
}

void catalog_raise_edition(catalog *self, catalog_kind *kind)
{
    catalog_read_kind(self, kind)->edition++;
    kind->is_changed = true;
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
    *settings = (catalog_settings){.aim = aim,
                                   .rule = strcmp(rule, "level") == 0 ? RULE_LEVEL : RULE_RATING,
                                   .cap = cap,
                                   .reserve = reserve};
    return true;
}

int64_t catalog_read_number(store_rows *row)
{
    int64_t number = 0;
    /* To its end, since only that completes an INSERT. */
    while (store_next(row))
        number = store_integer(row, 0);
    return number;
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

/* Unicode does not take these apart into a letter and its mark. */
static gunichar plain_letter(gunichar letter)
{
    static const gunichar marked[] = U"øłđħı’";
    static const char plain[] = "oldhi'";
    for (size_t index = 0; plain[index]; index++) {
        if (letter == marked[index])
            return plain[index];
    }
    return letter;
}

/* The marks of other scripts are vowels and voicings, which tell words apart. */
static bool is_accent(gunichar mark)
{
    return mark >= 0x300 && mark <= 0x36f;
}

char *catalog_fold(const char *text)
{
    g_autofree char *lowered = g_utf8_casefold(text, -1);
    g_autofree char *parted = g_utf8_normalize(lowered, -1, G_NORMALIZE_NFKD);
    GString *folded = g_string_new(NULL);
    for (const char *at = parted; at && *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (!is_accent(letter))
            g_string_append_unichar(folded, plain_letter(letter));
    }
    return g_string_free(folded, FALSE);
}

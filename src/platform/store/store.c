/* Transactions, statements and migrations, on either engine. */
#include "base/error.h"
#include "platform/store/engine.h"

void store_fail(store *kept, const char *cause)
{
    if (store_has_failed(kept))
        return;
    g_autofree char *line = g_strndup(cause, strcspn(cause, "\n"));
    error_set(&kept->failure, THRONG_FAILED, "%s: %s", kept->name, line);
}

bool store_has_failed(const store *kept)
{
    return kept->failure.code != 0;
}

bool store_has_changed(const store *kept)
{
    return kept->has_changed;
}

void store_begin(store *kept, store_access access)
{
    kept->failure.code = 0;
    kept->has_changed = false;
    kept->access = access;
    kept->engine->begin(kept, access);
}

static void finish_statements(store *kept)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, kept->statements);
    for (void *rows; g_hash_table_iter_next(&each, NULL, &rows);)
        kept->engine->finish(rows, false);
}

void store_abandon(store *kept)
{
    finish_statements(kept);
    kept->engine->script(kept, "ROLLBACK");
}

bool store_commit(store *kept, throng_error *error)
{
    finish_statements(kept);
    if (!store_has_failed(kept))
        kept->engine->script(kept, "COMMIT");
    if (!store_has_failed(kept))
        return true;
    store_abandon(kept);
    return error_set(error, kept->failure.code, "%s", kept->failure.message);
}

store_rows *store_query(store *kept, const char *sql, const sql_value *values)
{
    store_rows *rows = g_hash_table_lookup(kept->statements, sql);
    if (!rows) {
        rows = g_new(store_rows, 1);
        *rows = (store_rows){.owner = kept, .sql = g_strdup(sql)};
        g_hash_table_insert(kept->statements, rows->sql, rows);
    }
    kept->engine->finish(rows, false);
    rows->has_ended = false;
    if (!store_has_failed(kept))
        kept->engine->start(rows, values);
    return rows;
}

bool store_next(store_rows *rows)
{
    /* Asked for a row past the last, SQLite would run the statement again. */
    rows->has_ended =
        rows->has_ended || store_has_failed(rows->owner) || !rows->owner->engine->next(rows);
    return !rows->has_ended;
}

int64_t store_run(store *kept, const char *sql, const sql_value *values)
{
    store_rows *rows = store_query(kept, sql, values);
    while (store_next(rows))
        continue;
    int64_t changed = store_has_failed(kept) ? 0 : kept->engine->changed(rows);
    kept->has_changed |= changed > 0;
    return changed;
}

bool store_is_null(store_rows *rows, int column)
{
    return rows->owner->engine->column(rows, column, SQL_NULL).kind == SQL_NULL;
}

int64_t store_integer(store_rows *rows, int column)
{
    return rows->owner->engine->column(rows, column, SQL_INTEGER).integer;
}

double store_real(store_rows *rows, int column)
{
    return rows->owner->engine->column(rows, column, SQL_REAL).real;
}

const char *store_text(store_rows *rows, int column)
{
    const uint8_t *text = rows->owner->engine->column(rows, column, SQL_TEXT).bytes.at;
    return text ? (const char *)text : "";
}

cursor store_blob(store_rows *rows, int column)
{
    return rows->owner->engine->column(rows, column, SQL_BLOB).bytes;
}

void store_script(store *kept, const char *sql)
{
    finish_statements(kept);
    g_autoptr(GString) spelled = g_string_new(sql);
    g_string_replace(spelled, kept->engine->spelling[0], kept->engine->spelling[1], 0);
    if (!store_has_failed(kept))
        kept->engine->script(kept, spelled->str);
}

void store_insist_on_keys(store *kept, bool insists)
{
    static const char insist[] = "SET LOCAL enable_seqscan = off; "
                                 "SET LOCAL enable_indexonlyscan = off; "
                                 "SET LOCAL plan_cache_mode = force_generic_plan";
    static const char lift[] = "SET LOCAL enable_seqscan = DEFAULT; "
                               "SET LOCAL enable_indexonlyscan = DEFAULT; "
                               "SET LOCAL plan_cache_mode = DEFAULT";
    if (store_is_postgres(kept) && !store_has_failed(kept))
        kept->engine->script(kept, insists ? insist : lift);
}

bool store_has_table(store *kept, const char *name)
{
    store_rows *row = STORE_QUERY(kept, kept->engine->count_tables, sql_text(name));
    return store_next(row) && store_integer(row, 0);
}

int64_t store_version(store *kept, const char *const *steps)
{
    if (!store_has_table(kept, "throng_versions"))
        return 0;
    store_rows *row = STORE_QUERY(kept, "SELECT version FROM throng_versions WHERE component = $1",
                                  sql_text(kept->component));
    int64_t version = store_next(row) ? store_integer(row, 0) : 0;
    int64_t latest = g_strv_length((char **)steps);
    if (version > latest)
        error_set(&kept->failure, THRONG_INVALID,
                  "%s: its %s tables are of version %ld, and this release knows only %ld; "
                  "upgrade Throng",
                  kept->name, kept->component, version, latest);
    return version;
}

void store_migrate(store *kept, const char *const *steps, int64_t wanted)
{
    kept->engine->script(kept, "CREATE TABLE IF NOT EXISTS throng_versions "
                               "(component TEXT PRIMARY KEY, version BIGINT NOT NULL)");
    int64_t version = store_version(kept, steps);
    for (; version < wanted && !store_has_failed(kept); version++) {
        store_script(kept, steps[version]);
        STORE_RUN(kept,
                  "INSERT INTO throng_versions VALUES ($1, $2) "
                  "ON CONFLICT (component) DO UPDATE SET version = $2",
                  sql_text(kept->component), sql_integer(version + 1));
    }
}

static void free_statement(void *statement)
{
    store_rows *rows = statement;
    rows->owner->engine->finish(rows, true);
    g_free(rows->sql);
    g_free(rows);
}

store *store_connect(const store_options *options, const char *file)
{
    store *kept = g_new0(store, 1);
    kept->statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_statement);
    kept->component = g_strdup(options->component);
    g_autofree char *usual =
        g_strdup_printf("%s/%s.db", options->folder ? options->folder : ".", options->component);
    if (options->url && !file)
        store_connect_postgres(kept, options->url);
    else
        store_connect_sqlite(kept, options, file ? file : usual);
    return kept;
}

bool store_use(store *kept, const char *name, store_company company)
{
    g_autofree char *whole = g_strconcat(kept->component, " ", name, NULL);
    int32_t lock = (int32_t)(g_str_hash(whole) >> 1);
    if (!kept->engine->use(kept, lock, company))
        return false;
    *ARRAY_PUSH(kept->locks) = lock;
    return true;
}

store *store_open_as_it_is(const store_options *options)
{
    store *kept = store_connect(options, NULL);
    /* So that nothing is restored from under it. */
    if (!store_has_failed(kept))
        store_use(kept, "", STORE_WITH_OTHERS);
    return kept;
}

void store_begin_migrating(store *kept, const char *const *migrations)
{
    if (store_has_failed(kept))
        return;
    store_begin(kept, STORE_WRITE);
    /* Components share the table of versions, so they take turns to migrate. */
    if (store_is_postgres(kept))
        kept->engine->script(kept, "SELECT pg_advisory_xact_lock(hashtext('throng'))");
    store_migrate(kept, migrations, g_strv_length((char **)migrations));
}

store *store_open(const store_options *options, throng_error *error)
{
    store *kept = store_open_as_it_is(options);
    store_begin_migrating(kept, options->migrations);
    if (store_commit(kept, error))
        return kept;
    store_close(kept);
    return NULL;
}

void store_close(store *kept)
{
    if (!kept)
        return;
    g_hash_table_unref(kept->statements);
    kept->engine->close(kept);
    free(kept->locks.items);
    g_free(kept->name);
    g_free(kept->component);
    g_free(kept);
}

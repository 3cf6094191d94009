#include "platform/store/backup.h"

#include "base/error.h"
#include "platform/store/engine.h"
#include "platform/store/sqlite_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Copying tables ------------------------------------------------------------------------------ */

typedef struct table_shape {
    const char *name; /* Quoted, as the columns are. */
    GString *columns, *places;
    int kinds[STORE_MAX_VALUES];
    int count;
    char *serial; /* The column that PostgreSQL numbers, unquoted; or NULL. */
    bool is_lasting;
} table_shape;

static void read_shape(store *file, table_shape *shape)
{
    store_rows *rows = STORE_QUERY(
        file, "SELECT printf('\"%w\"', name), type, name FROM pragma_table_info(trim($1, '\"'))",
        sql_text(shape->name));
    for (; shape->count < STORE_MAX_VALUES && store_next(rows); shape->count++) {
        const char *comma = shape->count ? ", " : "";
        const char *type = store_text(rows, 1);
        g_string_append_printf(shape->columns, "%s%s", comma, store_text(rows, 0));
        g_string_append_printf(shape->places, "%s$%d", comma, shape->count + 1);
        shape->kinds[shape->count] = strcmp(type, "TEXT") == 0               ? SQL_TEXT
                                     : strcmp(type, "BYTEA") == 0            ? SQL_BLOB
                                     : strcmp(type, "DOUBLE PRECISION") == 0 ? SQL_REAL
                                                                             : SQL_INTEGER;
        if (strcmp(type, "INTEGER") == 0 && !shape->serial)
            shape->serial = g_strdup(store_text(rows, 2));
    }
}

static int64_t copy_rows(store *from, const char *select, store *to, const table_shape *shape)
{
    g_autofree char *insert =
        g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)%s", shape->name, shape->columns->str,
                        shape->places->str, shape->is_lasting ? " ON CONFLICT DO NOTHING" : "");
    int64_t count = 0;
    sql_value values[STORE_MAX_VALUES + 1] = {0};
    for (store_rows *rows = STORE_QUERY(from, select); !store_has_failed(to) && store_next(rows);) {
        for (int column = 0; column < shape->count; column++)
            values[column] = from->engine->column(rows, column, shape->kinds[column]);
        count += store_run(to, insert, values);
    }
    return count;
}

/* libpq holds all the rows of an answer at once, so a table comes through a cursor. */
static int64_t copy_by_cursor(store *from, const char *select, store *to, const table_shape *shape)
{
    g_autofree char *declare = g_strdup_printf("DECLARE %s CURSOR FOR %s", shape->name, select);
    g_autofree char *fetch = g_strdup_printf("FETCH 1000 FROM %s", shape->name);
    from->engine->script(from, declare);
    int64_t total = 0;
    for (int64_t count; (count = copy_rows(from, fetch, to, shape));)
        total += count;
    return total;
}

static void continue_numbering(store *to, const table_shape *shape)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT setval(pg_get_serial_sequence($1, $2), max(\"%s\")) FROM %s",
                        shape->serial, shape->name);
    STORE_RUN(to, sql, sql_text(shape->name), sql_text(shape->serial));
}

static int64_t copy_table(store *from, store *to, store *file, const char *name, bool is_lasting)
{
    table_shape shape = {.name = name, .columns = g_string_new(NULL), .places = g_string_new(NULL)};
    shape.is_lasting = is_lasting;
    read_shape(file, &shape);
    g_autofree char *clear = g_strconcat("DELETE FROM ", name, NULL);
    g_autofree char *select = g_strdup_printf("SELECT %s FROM %s", shape.columns->str, name);
    if (!is_lasting)
        STORE_RUN(to, clear);
    int64_t count = store_is_postgres(from) ? copy_by_cursor(from, select, to, &shape)
                                            : copy_rows(from, select, to, &shape);
    if (store_is_postgres(to) && shape.serial)
        continue_numbering(to, &shape);
    g_string_free(shape.columns, TRUE);
    g_string_free(shape.places, TRUE);
    g_free(shape.serial);
    return count;
}

/* Ends the transactions of both. `file` is the one that is the backup, and lists the tables. */
static int64_t copy_component(store *from, store *to, store *file, const char *const *lasting,
                              throng_error *error)
{
    int64_t count = 0;
    store_copy_made_tables(from, to);
    store_rows *tables = STORE_QUERY(file,
                                     "SELECT printf('\"%w\"', name), name FROM sqlite_schema "
                                     "WHERE type = 'table' AND name LIKE $1 || '%'",
                                     sql_text(file->component));
    while (store_next(tables))
        count += copy_table(from, to, file, store_text(tables, 0),
                            lasting && g_strv_contains(lasting, store_text(tables, 1)));
    if (!store_commit(from, error)) {
        store_abandon(to);
        return -1;
    }
    return store_commit(to, error) ? count : -1;
}

/* Writing ------------------------------------------------------------------------------------- */

static bool exists(const store_options *component)
{
    g_autofree char *path = g_strdup_printf("%s/%s.db", component->folder, component->component);
    return component->url || g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Does nothing but fail if the connection did. */
static void begin(store *kept, store_access access)
{
    if (!store_has_failed(kept))
        store_begin(kept, access);
}

static int64_t write_component(const store_options *component, const char *path,
                               throng_error *error)
{
    store *from = store_connect(component, NULL);
    begin(from, STORE_READ);
    int64_t version = store_version(from, component->migrations);
    int64_t count;
    if (version && !store_has_failed(from)) {
        store *file = store_connect(component, path);
        begin(file, STORE_WRITE);
        store_migrate(file, component->migrations, version);
        count = copy_component(from, file, file, NULL, error);
        store_close(file);
    } else {
        count = store_commit(from, error) ? 0 : -1;
    }
    store_close(from);
    return count;
}

/* After the tables, so that it finds all that they name. One that has gone since is not needed. */
static void add_files(whole_store from, store *file)
{
    const char *folder = from.components->folder;
    g_auto(GStrv) paths = from.list_files(folder);
    file->engine->script(file, "CREATE TABLE throng_backup_files (path TEXT, bytes BYTEA)");
    for (char **path = paths; *path; path++) {
        g_autofree char *whole = g_build_filename(folder, *path, NULL);
        g_autoptr(GError) problem = NULL;
        g_autoptr(GMappedFile) mapped = g_mapped_file_new(whole, FALSE, &problem);
        if (mapped)
            STORE_RUN(
                file, "INSERT INTO throng_backup_files VALUES ($1, $2)", sql_text(*path),
                sql_blob(g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped)));
        else if (problem->code != G_FILE_ERROR_NOENT)
            store_fail(file, problem->message);
    }
}

static bool finish_file(whole_store from, const char *path, const char *keys, throng_error *error)
{
    store *file = store_connect(&(store_options){.component = "backup"}, path);
    /* So that it opens where nothing can be written. */
    file->engine->script(file, "PRAGMA journal_mode = DELETE");
    begin(file, STORE_WRITE);
    file->engine->script(file, "CREATE TABLE throng_backup (keys TEXT)");
    STORE_RUN(file, "INSERT INTO throng_backup VALUES ($1)", sql_text(keys));
    if (from.list_files)
        add_files(from, file);
    bool ok = store_commit(file, error);
    store_close(file);
    return ok;
}

static bool may_replace(const char *path)
{
    sqlite3 *file = NULL;
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *uri = g_strdup_printf("file:%s?immutable=1", escaped);
    sqlite3_open_v2(uri, &file, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    bool is_backup =
        sqlite3_exec(file, "SELECT 1 FROM throng_backup", NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_close(file);
    return is_backup || !g_file_test(path, G_FILE_TEST_EXISTS);
}

/* A name beside `path`, for a database that is removed or renamed in the end. */
static char *make_scratch(const char *path, throng_error *error)
{
    char *scratch = g_strconcat(path, ".unfinished-XXXXXX", NULL);
    int made = g_mkstemp_full(scratch, O_CLOEXEC, 0600);
    if (made >= 0) {
        close(made);
        return scratch;
    }
    error_set(error, THRONG_INVALID, "cannot write %s: %m", path);
    g_free(scratch);
    return NULL;
}

int64_t backup_write(whole_store from, const char *keys, const char *file, throng_error *error)
{
    if (!may_replace(file)) {
        error_set(error, THRONG_INVALID, "%s exists, and is no backup; choose another name", file);
        return -1;
    }
    g_autofree char *scratch = make_scratch(file, error);
    if (!scratch)
        return -1;
    int64_t total = 0;
    for (uint32_t index = 0; index < from.count && total >= 0; index++) {
        const store_options *component = &from.components[index];
        int64_t count = exists(component) ? write_component(component, scratch, error) : 0;
        total = count < 0 ? -1 : total + count;
    }
    if (total > 0 && !finish_file(from, scratch, keys, error))
        total = -1;
    if (total > 0 && rename(scratch, file) != 0) {
        error_set(error, THRONG_FAILED, "cannot write %s: %m", file);
        total = -1;
    }
    unlink(scratch);
    return total;
}

/* Restoring ----------------------------------------------------------------------------------- */

struct opened_backup {
    whole_store to;
    char *scratch;
    char *keys;
    GPtrArray *files;   /* A store for each component that the scratch copy has. */
    GPtrArray *targets; /* The same, in the store that is restored. */
};

static bool copy_file(opened_backup *backup, const char *path, throng_error *error)
{
    sqlite3 *file = NULL;
    sqlite3_stmt *check = NULL;
    sqlite3_stmt *keys = NULL;
    bool is_whole = sqlite3_open_v2(path, &file, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
                    sqlite3_prepare_v2(file, "PRAGMA integrity_check(1)", -1, &check, NULL) == 0 &&
                    sqlite3_step(check) == SQLITE_ROW;
    const char *verdict =
        is_whole ? (const char *)sqlite3_column_text(check, 0) : sqlite3_errmsg(file);
    bool ok = strcmp(verdict, "ok") == 0 ||
              error_set(error, THRONG_INVALID, "%s is no backup, or is damaged: %s", path, verdict);
    sqlite3_finalize(check);
    sqlite3_prepare_v2(file, "SELECT keys FROM throng_backup", -1, &keys, NULL);
    if (keys && sqlite3_step(keys) == SQLITE_ROW)
        backup->keys = g_strdup((const char *)sqlite3_column_text(keys, 0));
    sqlite3_finalize(keys);
    ok = ok && (sqlite_files_copy(file, backup->scratch) ||
                error_set(error, THRONG_FAILED, "cannot write %s", backup->scratch));
    sqlite3_close(file);
    return ok;
}

static bool open_component(opened_backup *backup, const store_options *component, const char *path,
                           throng_error *error)
{
    store *file = store_connect(component, backup->scratch);
    g_free(file->name);
    file->name = g_strdup(path); /* For messages. */
    begin(file, STORE_WRITE);
    bool is_there = store_version(file, component->migrations) > 0;
    if (is_there)
        store_migrate(file, component->migrations, g_strv_length((char **)component->migrations));
    bool ok = store_commit(file, error);
    if (!ok || !is_there) {
        store_close(file);
        return ok;
    }
    store *target = store_connect(component, NULL);
    g_ptr_array_add(backup->files, file);
    g_ptr_array_add(backup->targets, target);
    return store_use(target, "", STORE_ONLY_IF_FIRST) ||
           error_set(error, THRONG_INVALID,
                     "%s is in use; first stop every director and puzzle service that has it",
                     target->name);
}

opened_backup *backup_open(const char *file, whole_store to, throng_error *error)
{
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        error_set(error, THRONG_INVALID, "there is no file %s", file);
        return NULL;
    }
    g_autofree char *beside = g_build_filename(to.components->folder, "restore", NULL);
    g_mkdir_with_parents(to.components->folder, 0700);
    opened_backup *backup = g_new(opened_backup, 1);
    *backup = (opened_backup){
        .to = to,
        .scratch = make_scratch(beside, error),
        .files = g_ptr_array_new_with_free_func((GDestroyNotify)store_close),
        .targets = g_ptr_array_new_with_free_func((GDestroyNotify)store_close),
    };
    bool ok = backup->scratch && copy_file(backup, file, error);
    for (uint32_t index = 0; ok && index < to.count; index++)
        ok = open_component(backup, &to.components[index], file, error);
    if (ok && !backup->files->len)
        ok = error_set(error, THRONG_INVALID, "%s holds nothing of Throng's", file);
    if (ok)
        return backup;
    backup_close(backup);
    return NULL;
}

void backup_close(opened_backup *backup)
{
    g_ptr_array_unref(backup->files);
    g_ptr_array_unref(backup->targets);
    if (backup->scratch)
        unlink(backup->scratch);
    g_free(backup->scratch);
    g_free(backup->keys);
    g_free(backup);
}

const char *backup_keys(const opened_backup *backup)
{
    return backup->keys;
}

static const char *const *migrations_of(whole_store whole, const char *name)
{
    const store_options *component = whole.components;
    while (strcmp(component->component, name) != 0)
        component++;
    return component->migrations;
}

static bool restore_files(const opened_backup *backup, throng_error *error)
{
    store *file = backup->files->pdata[0];
    bool ok = true;
    begin(file, STORE_READ);
    if (store_has_table(file, "throng_backup_files")) {
        store_rows *rows = STORE_QUERY(file, "SELECT path, bytes FROM throng_backup_files");
        while (ok && store_next(rows))
            ok = backup->to.restore_file(backup->to.components->folder, store_text(rows, 0),
                                         store_blob(rows, 1), error);
    }
    return store_commit(file, error) && ok;
}

int64_t backup_restore(opened_backup *backup, throng_error *error)
{
    if (backup->to.restore_file && !restore_files(backup, error))
        return -1;
    int64_t total = 0;
    for (guint index = 0; index < backup->files->len; index++) {
        store *file = backup->files->pdata[index];
        store *target = backup->targets->pdata[index];
        const char *const *steps = migrations_of(backup->to, file->component);
        begin(file, STORE_READ);
        store_begin_migrating(target, steps);
        int64_t count = copy_component(file, target, file, backup->to.lasting_tables, error);
        if (count < 0)
            return -1;
        total += count;
    }
    return total;
}

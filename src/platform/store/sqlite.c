#include "platform/store/engine.h"
#include "platform/store/sqlite_files.h"

#include <sodium.h>

enum { BUSY_PATIENCE_MS = 30000 };

static void check(store *kept, int result)
{
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE)
        store_fail(kept, sqlite3_errmsg(kept->connection));
}

static void script(store *kept, const char *sql)
{
    check(kept, sqlite3_exec(kept->connection, sql, NULL, NULL, NULL));
}

static void sha256(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    if (sqlite3_value_type(values[0]) == SQLITE_NULL)
        return;
    uint8_t hash[crypto_hash_sha256_BYTES];
    const uint8_t *bytes = sqlite3_value_blob(values[0]);
    crypto_hash_sha256(hash, bytes, sqlite3_value_bytes(values[0]));
    sqlite3_result_blob(call, hash, sizeof hash, SQLITE_TRANSIENT);
}

static bool use(store *kept, int32_t lock, store_company company)
{
    return kept->in_memory || sqlite_files_lock(kept->files, lock, company == STORE_ONLY_IF_FIRST);
}

static void open_connection(store *kept)
{
    sqlite3 *connection = NULL;
    int result =
        sqlite3_open_v2(kept->name, &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    kept->connection = connection;
    check(kept, result);
    sqlite3_busy_timeout(connection, BUSY_PATIENCE_MS);
    sqlite3_create_function(connection, "sha256", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                            sha256, NULL, NULL);
}

static void open_file(store *kept)
{
    sqlite_files_make_private(kept->name);
    open_connection(kept);
    /* Two that switch a new file to WAL at once are not made to wait: one is refused. */
    for (int waited_ms = 0; waited_ms < BUSY_PATIENCE_MS; waited_ms += sqlite3_sleep(10)) {
        if (sqlite3_exec(kept->connection, "PRAGMA journal_mode = WAL", NULL, NULL, NULL) !=
            SQLITE_BUSY)
            break;
    }
    script(kept, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; "
                 "PRAGMA cache_size = -65536; PRAGMA user_version");
    /* A commit may scan the whole cache, and the one that finds the log full copies all of it. */
    if (kept->commits_often)
        script(kept, "PRAGMA cache_size = -16384; PRAGMA wal_autocheckpoint = 400");
    kept->files = sqlite_files_note(kept->name);
    for (uint32_t index = 0; index < kept->locks.count; index++)
        use(kept, kept->locks.items[index], STORE_WITH_OTHERS);
}

static void disconnect(store *kept)
{
    sqlite3_close(kept->connection);
    g_clear_pointer(&kept->files, sqlite_files_free);
}

/* SQLite would go on writing to a file that has been deleted, and all that would go with it. A
   reader leaves the copying to a writer, since its own copy could miss a commit under way. */
static void begin(store *kept, store_access access)
{
    if (kept->files && sqlite_files_have_gone(kept->files) &&
        (access == STORE_WRITE || g_file_test(kept->name, G_FILE_TEST_EXISTS))) {
        if (!sqlite_files_put_back(kept->files, kept->connection)) {
            store_fail(kept, "it was deleted while in use, and cannot be written there again");
            return;
        }
        g_hash_table_remove_all(kept->statements);
        disconnect(kept);
        open_file(kept);
    }
    script(kept, access == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
}

static int bind(sqlite3_stmt *statement, int number, const sql_value *value)
{
    /* Copied, since a caller may step through rows after its values are gone. */
    sqlite3_destructor_type copy = SQLITE_TRANSIENT;
    switch (value->kind) {
    case SQL_INTEGER:
        return sqlite3_bind_int64(statement, number, value->integer);
    case SQL_REAL:
        return sqlite3_bind_double(statement, number, value->real);
    case SQL_TEXT:
        return sqlite3_bind_text(statement, number, (const char *)value->bytes.at, -1, copy);
    case SQL_BLOB:
        return sqlite3_bind_blob64(statement, number, value->bytes.at, value->bytes.left, copy);
    default:
        return sqlite3_bind_null(statement, number);
    }
}

static void start(store_rows *rows, const sql_value *values)
{
    store *kept = rows->owner;
    sqlite3_stmt *statement = rows->handle;
    if (!statement) {
        /* SQLite takes $2 for a name, and ?2 for a position. */
        g_autofree char *sql = g_strdelimit(g_strdup(rows->sql), "$", '?');
        check(kept, sqlite3_prepare_v3(kept->connection, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                       &statement, NULL));
        rows->handle = statement;
    }
    /* It would work until another writer came between, and then fail without waiting. */
    if (kept->access == STORE_READ && !sqlite3_stmt_readonly(statement))
        store_fail(kept, "cannot write in a read-only transaction");
    for (int index = 0; statement && values[index].kind != SQL_END; index++)
        check(kept, bind(statement, index + 1, &values[index]));
}

static bool next(store_rows *rows)
{
    int result = sqlite3_step(rows->handle);
    check(rows->owner, result);
    return result == SQLITE_ROW;
}

static int64_t changed(store_rows *rows)
{
    return sqlite3_changes64(rows->owner->connection);
}

static sql_value column(store_rows *rows, int number, int wanted)
{
    sqlite3_stmt *statement = rows->handle;
    if (sqlite3_column_type(statement, number) == SQLITE_NULL)
        return (sql_value){SQL_NULL};
    if (wanted == SQL_TEXT)
        return sql_text((const char *)sqlite3_column_text(statement, number));
    if (wanted == SQL_BLOB) {
        const void *bytes = sqlite3_column_blob(statement, number);
        return sql_blob(bytes, sqlite3_column_bytes(statement, number));
    }
    return wanted == SQL_REAL ? sql_real(sqlite3_column_double(statement, number))
                              : sql_integer(sqlite3_column_int64(statement, number));
}

static void finish(store_rows *rows, bool for_good)
{
    if (for_good)
        sqlite3_finalize(rows->handle);
    else
        sqlite3_reset(rows->handle);
}

static void close_file(store *kept)
{
    if (kept->files && sqlite_files_have_gone(kept->files))
        sqlite_files_put_back(kept->files, kept->connection);
    disconnect(kept);
}

void store_connect_sqlite(store *kept, const store_options *options, const char *path)
{
    static const store_engine engine = {
        .begin = begin,
        .script = script,
        .start = start,
        .next = next,
        .changed = changed,
        .column = column,
        .finish = finish,
        .use = use,
        .close = close_file,
        .count_tables = "SELECT count(*) FROM sqlite_schema WHERE name = $1",
        .spelling = {"BIGSERIAL PRIMARY KEY", "INTEGER PRIMARY KEY"},
    };
    kept->engine = &engine;
    kept->name = g_strdup(options->in_memory ? ":memory:" : path);
    kept->commits_often = options->commits_often;
    kept->in_memory = options->in_memory;
    if (kept->in_memory)
        open_connection(kept);
    else
        open_file(kept);
}

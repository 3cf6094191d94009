#include "base/error.h"
#include "platform/store/engine.h"

#include <assert.h>
#include <libpq-fe.h>

typedef struct statement {
    char name[24];
    bool prepared;
    PGresult *result;
    int row;
    GPtrArray *blobs; /* Decoded from the present row. */
} statement;

/* The SQLSTATE of a server that has become a replica, or been made read-only. */
#define READ_ONLY_TRANSACTION "25006"

/* Returns the result if it is a good one. */
static PGresult *checked(store *kept, PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return result;
    store_fail(kept, PQerrorMessage(kept->connection));
    if (kept->access == STORE_WRITE &&
        g_strcmp0(PQresultErrorField(result, PG_DIAG_SQLSTATE), READ_ONLY_TRANSACTION) == 0)
        kept->must_reconnect = true;
    PQclear(result);
    return NULL;
}

static void script(store *kept, const char *sql)
{
    PQclear(checked(kept, PQexec(kept->connection, sql)));
}

static void check_connection(store *kept)
{
    if (PQstatus(kept->connection) != CONNECTION_OK) {
        store_fail(kept, PQerrorMessage(kept->connection));
        return;
    }
    /* In any other, one player's name could make every save fail. */
    const char *encoding = PQparameterStatus(kept->connection, "server_encoding");
    if (g_strcmp0(encoding, "UTF8") != 0 && g_strcmp0(encoding, "SQL_ASCII") != 0)
        store_fail(kept, "this database cannot hold every name; create one with ENCODING 'UTF8'");
    /* By default the server keeps a session, and its locks, for hours after its machine is lost. */
    script(kept, "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; "
                 "SET tcp_keepalives_count = 3");
}

static bool call_lock(store *kept, const char *function, int32_t lock)
{
    g_autofree char *sql = g_strdup_printf("SELECT %s(hashtext('throng'), %d)", function, lock);
    PGresult *result = checked(kept, PQexec(kept->connection, sql));
    bool was_refused = result && *PQgetvalue(result, 0, 0) == 'f';
    PQclear(result);
    return !was_refused;
}

static bool use(store *kept, int32_t lock, store_company company)
{
    if (company == STORE_ONLY_IF_FIRST && !call_lock(kept, "pg_try_advisory_lock", lock))
        return false;
    call_lock(kept, "pg_advisory_lock_shared", lock);
    if (company == STORE_ONLY_IF_FIRST)
        call_lock(kept, "pg_advisory_unlock", lock);
    return true;
}

/* Of several hosts in the URL, this finds the one that can now be written. */
static void reconnect(store *kept)
{
    g_hash_table_remove_all(kept->statements);
    kept->failure.code = 0;
    kept->must_reconnect = false;
    PQreset(kept->connection);
    check_connection(kept);
    for (uint32_t index = 0; index < kept->locks.count; index++)
        use(kept, kept->locks.items[index], STORE_WITH_OTHERS);
}

/* A writer must see what was committed while it waited for its turn, whatever the server's default
   isolation. And by default the server keeps the lock of one that froze or lost its machine. */
static const char begin_writing[] = "BEGIN ISOLATION LEVEL READ COMMITTED; "
                                    "SET LOCAL idle_in_transaction_session_timeout = '30s'";
static const char begin_reading[] = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY";

static void begin(store *kept, store_access access)
{
    const char *sql = access == STORE_WRITE ? begin_writing : begin_reading;
    script(kept, sql);
    if (PQstatus(kept->connection) != CONNECTION_OK || kept->must_reconnect) {
        reconnect(kept);
        script(kept, sql);
    }
    if (access == STORE_WRITE)
        STORE_RUN(kept, "SELECT pg_advisory_xact_lock(hashtext('throng ' || $1))",
                  sql_text(kept->component));
}

static void start(store_rows *rows, const sql_value *values)
{
    static const Oid oids[] = {
        [SQL_INTEGER] = 20, [SQL_REAL] = 701, [SQL_TEXT] = 25, [SQL_BLOB] = 17};
    store *kept = rows->owner;
    char numbers[STORE_MAX_VALUES][G_ASCII_DTOSTR_BUF_SIZE];
    const char *texts[STORE_MAX_VALUES];
    int sizes[STORE_MAX_VALUES];
    int binary[STORE_MAX_VALUES];
    Oid types[STORE_MAX_VALUES];
    int count = 0;
    for (const sql_value *value = values; value->kind != SQL_END; value++, count++) {
        assert(count < STORE_MAX_VALUES);
        texts[count] = (const char *)value->bytes.at;
        sizes[count] = (int)value->bytes.left;
        binary[count] = value->kind == SQL_BLOB;
        types[count] = oids[value->kind];
        if (value->kind == SQL_REAL)
            texts[count] = g_ascii_dtostr(numbers[count], sizeof numbers[0], value->real);
        if (value->kind == SQL_INTEGER) {
            g_snprintf(numbers[count], sizeof numbers[0], "%ld", value->integer);
            texts[count] = numbers[count];
        }
    }

    if (!rows->handle) {
        statement *made = g_new0(statement, 1);
        rows->handle = made;
        g_snprintf(made->name, sizeof made->name, "%p", rows->handle);
        made->blobs = g_ptr_array_new_with_free_func(PQfreemem);
    }
    statement *running = rows->handle;
    if (!running->prepared) {
        PQclear(checked(kept, PQprepare(kept->connection, running->name, rows->sql, count, types)));
        running->prepared = !store_has_failed(kept);
    }
    running->row = -1;
    if (running->prepared)
        running->result = checked(
            kept, PQexecPrepared(kept->connection, running->name, count, texts, sizes, binary, 0));
}

static bool next(store_rows *rows)
{
    statement *running = rows->handle;
    g_ptr_array_set_size(running->blobs, 0);
    return ++running->row < PQntuples(running->result);
}

static int64_t changed(store_rows *rows)
{
    return g_ascii_strtoll(PQcmdTuples(((statement *)rows->handle)->result), NULL, 10);
}

static sql_value column(store_rows *rows, int number, int wanted)
{
    statement *running = rows->handle;
    if (PQgetisnull(running->result, running->row, number))
        return (sql_value){SQL_NULL};
    const char *text = PQgetvalue(running->result, running->row, number);
    if (wanted == SQL_BLOB) {
        size_t size = 0;
        void *bytes = PQunescapeBytea((const unsigned char *)text, &size);
        g_ptr_array_add(running->blobs, bytes);
        return sql_blob(bytes, size);
    }
    /* SQLite gives 1 for a true comparison. */
    if (wanted == SQL_INTEGER)
        return sql_integer(text[0] == 't' ? 1 : g_ascii_strtoll(text, NULL, 10));
    return wanted == SQL_REAL ? sql_real(g_ascii_strtod(text, NULL)) : sql_text(text);
}

static void finish(store_rows *rows, bool for_good)
{
    statement *running = rows->handle;
    if (!running)
        return;
    g_clear_pointer(&running->result, PQclear);
    if (for_good) {
        g_ptr_array_unref(running->blobs);
        g_free(running);
    }
}

static void disconnect(store *kept)
{
    PQfinish(kept->connection);
}

static void ignore_notice(void *unused, const char *notice)
{
    (void)unused;
    (void)notice;
}

void store_connect_postgres(store *kept, const char *url)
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
        .close = disconnect,
        .count_tables = "SELECT count(to_regclass($1))",
        .spelling = {"WITHOUT ROWID", ""},
    };
    kept->engine = &engine;
    kept->name = g_strdup("PostgreSQL");
    const char *scheme = g_uri_peek_scheme(url);
    if (g_strcmp0(scheme, "postgres") != 0 && g_strcmp0(scheme, "postgresql") != 0) {
        error_set(&kept->failure, THRONG_INVALID,
                  "the store should look like postgres://user:password@host/database; "
                  "leave it out to use SQLite in the data folder");
        return;
    }
    /* libpq's own complaint would quote the password. */
    PQconninfoOption *parsed = PQconninfoParse(url, NULL);
    PQconninfoFree(parsed);
    if (!parsed) {
        store_fail(kept, "its URL is malformed; check the parameters' names, and write any % in a "
                         "password as %25");
        return;
    }
    /* Without keep-alives, a server that dies while it owes an answer is awaited for two hours.
       The URL comes last, so that it can override the rest. */
    const char *settings[][2] = {{"connect_timeout", "10"},
                                 {"tcp_user_timeout", "30000"},
                                 {"keepalives_idle", "10"},
                                 {"keepalives_interval", "5"},
                                 {"target_session_attrs", "read-write"},
                                 {"client_encoding", "UTF8"},
                                 {"fallback_application_name", "throng"},
                                 {"dbname", url}};
    const char *keys[G_N_ELEMENTS(settings) + 1] = {0};
    const char *values[G_N_ELEMENTS(settings) + 1] = {0};
    for (size_t index = 0; index < G_N_ELEMENTS(settings); index++) {
        keys[index] = settings[index][0];
        values[index] = settings[index][1];
    }
    kept->connection = PQconnectdbParams(keys, values, true);
    PQsetNoticeProcessor(kept->connection, ignore_notice, NULL);
    check_connection(kept);
}

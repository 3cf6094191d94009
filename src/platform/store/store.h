/* SQL for what outlives the log: SQLite in the data folder, or PostgreSQL.

   A store is one connection. Every call waits, so keep it off any thread that ticks, and use it
   from one thread at a time. Statements run inside a transaction. After one fails the rest do
   nothing and give no rows, so a caller need check only store_commit:

       store_begin(kept, STORE_WRITE);
       STORE_RUN(kept, "INSERT INTO bans VALUES ($1, $2)", sql_text(account), sql_integer(until));
       for (store_rows *rows = STORE_QUERY(kept, "SELECT account FROM bans"); store_next(rows);)
           puts(store_text(rows, 0));
       return store_commit(kept, error);

   Write SQL that both understand. The types are BIGINT, DOUBLE PRECISION, TEXT and BYTEA. A
   migration may also say BIGSERIAL PRIMARY KEY and WITHOUT ROWID. Both have sha256(BYTEA). */
#pragma once

#include "base/bytes.h"

#include <throng/base.h>

typedef struct store store;
typedef struct store_rows store_rows;

typedef struct store_options {
    const char *url;       /* postgres://…, or NULL for SQLite. */
    const char *folder;    /* Where SQLite keeps COMPONENT.db. Made if need be. */
    const char *component; /* Begins its tables' names. Each component has its own version. */
    /* Step N, any number of statements, takes the tables from version N to N + 1. Ends with NULL.
       Never change a step that has been released: add one. */
    const char *const *migrations;
    bool commits_often; /* Tunes SQLite for hundreds of small commits a second. */
    bool in_memory;     /* SQLite with no file, which lasts until it is closed. */
} store_options;

/* Brings the tables up to date. Refuses those of a later release. */
store *store_open(const store_options *options, throng_error *error);
/* The same in two steps, for a caller that may want no change. The second begins a transaction that
   brings the tables up to date, and that has any failure of the first. */
store *store_open_as_it_is(const store_options *options);
void store_begin_migrating(store *kept, const char *const *migrations);
void store_close(store *kept);

typedef enum store_company { STORE_WITH_OTHERS, STORE_ONLY_IF_FIRST } store_company;

/* Counts this connection among the users of `name`, across processes, until it closes or its
   process dies. False if it had to be the first and is not. Call it outside a transaction. */
bool store_use(store *kept, const char *name, store_company company);

typedef enum store_access {
    STORE_READ,  /* Sees one moment, waits for nobody, and cannot write. */
    STORE_WRITE, /* One at a time for each component, across processes. Pause for under 30 s. */
} store_access;

/* Connects again if the connection was lost. */
void store_begin(store *kept, store_access access);
/* True once the transaction is on disk. False if any of it failed, and then none of it counts;
   though if the connection broke during this very call, all of it may. */
bool store_commit(store *kept, throng_error *error);
/* Ends the transaction, and undoes it. */
void store_abandon(store *kept);
/* Whether the present transaction has failed, for leaving a long loop early. */
bool store_has_failed(const store *kept);
/* Fails it, unless something else has already. */
void store_fail(store *kept, const char *cause);
/* Whether any STORE_RUN of the present transaction has changed a row. */
bool store_has_changed(const store *kept);

typedef struct sql_value {
    enum { SQL_END, SQL_NULL, SQL_INTEGER, SQL_REAL, SQL_TEXT, SQL_BLOB } kind;
    int64_t integer;
    double real;
    cursor bytes;
} sql_value;

static inline sql_value sql_integer(int64_t value)
{
    return (sql_value){SQL_INTEGER, .integer = value};
}

static inline sql_value sql_real(double value)
{
    return (sql_value){SQL_REAL, .real = value};
}

/* UTF-8, or NULL for SQL's NULL. */
static inline sql_value sql_text(const char *text)
{
    return text ? (sql_value){SQL_TEXT, .bytes = {(const uint8_t *)text, strlen(text)}}
                : (sql_value){SQL_NULL};
}

static inline sql_value sql_blob(const void *bytes, size_t size)
{
    return (sql_value){SQL_BLOB, .bytes = {size ? bytes : "", size}};
}

enum { STORE_MAX_VALUES = 512 };

/* The values are $1, $2 and so on. A statement is prepared once and kept, so its text
   should be a constant. The rows last until that statement runs again, or the transaction ends. */
#define STORE_QUERY(kept, ...) STORE_WITH_VALUES(store_query, kept, __VA_ARGS__, {SQL_END})
/* Gives the number of rows changed. */
#define STORE_RUN(kept, ...) STORE_WITH_VALUES(store_run, kept, __VA_ARGS__, {SQL_END})
#define STORE_WITH_VALUES(call, kept, sql, ...) call(kept, sql, (const sql_value[]){__VA_ARGS__})

store_rows *store_query(store *kept, const char *sql, const sql_value *values);
int64_t store_run(store *kept, const char *sql, const sql_value *values);

/* For statements that find their rows by key. PostgreSQL would plan to read all of a table that is
   small just then, and keep to that plan as it grows. It holds until it is lifted, or the
   transaction ends. */
void store_insist_on_keys(store *kept, bool insists);

/* Tables that no migration knows of. These end every statement that is running. */
/* Statements with no values, written as for a migration. */
void store_script(store *kept, const char *sql);
bool store_has_table(store *kept, const char *name);
/* Backups hold it too. The name is plain, and begins with the component's. `definition` is all that
   follows the name. */
void store_create_table(store *kept, const char *name, const char *definition);
void store_drop_table(store *kept, const char *name);

/* Goes to the first row, or the next. */
bool store_next(store_rows *rows);

/* Columns count from 0. NULL reads as zero or empty. Text and bytes last until the next row. */
bool store_is_null(store_rows *rows, int column);
int64_t store_integer(store_rows *rows, int column);
double store_real(store_rows *rows, int column);
const char *store_text(store_rows *rows, int column);
cursor store_blob(store_rows *rows, int column);

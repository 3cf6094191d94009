/* What SQLite and PostgreSQL each provide to store.c. */
#pragma once

#include "platform/store/store.h"

#include <glib.h>

enum { STORE_MAX_VALUES = 32 };

/* These report failure through store_fail. */
typedef struct store_engine {
    void (*begin)(store *kept, store_access access);
    /* Statements with no values and no rows. */
    void (*script)(store *kept, const char *sql);
    /* Prepares the statement if `handle` is NULL, and starts it. */
    void (*start)(store_rows *rows, const sql_value *values);
    bool (*next)(store_rows *rows);
    int64_t (*changed)(store_rows *rows);
    /* Converted to the kind wanted, unless it is NULL. */
    sql_value (*column)(store_rows *rows, int column, int wanted);
    /* Lets go of the rows, and of the statement too if `for_good`. */
    void (*finish)(store_rows *rows, bool for_good);
    void (*close)(store *kept);
    const char *spelling[2]; /* In migrations, the first becomes the second. */
} store_engine;

struct store {
    const store_engine *engine;
    void *connection;
    struct checkpointer *copying; /* Of a hurried SQLite. */
    char *name;                   /* For messages: a path, or a server without its password. */
    char *component;
    GHashTable *statements; /* Of store_rows, by their text. */
    store_access access;    /* Of the present transaction. */
    throng_error failure;   /* Its code is 0 while all is well. */
};

struct store_rows {
    store *owner;
    char *sql;
    void *handle;
    bool has_ended;
};

/* Keeps the transaction's first failure. */
void store_fail(store *kept, const char *cause);

/* These set `engine`, `connection` and `name`, even if they fail. */
void store_connect_sqlite(store *kept, const store_options *options);
void store_connect_postgres(store *kept, const char *url);

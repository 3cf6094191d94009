/* What SQLite and PostgreSQL each provide to store.c. */
#pragma once

#include "platform/store/store.h"

#include <glib.h>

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
    /* As store_use does, for one of a component's locks. */
    bool (*use)(store *kept, int32_t lock, store_company company);
    void (*close)(store *kept);
    const char *count_tables; /* Of the name $1. */
    const char *spelling[2];  /* In migrations, the first becomes the second. */
} store_engine;

struct store {
    const store_engine *engine;
    void *connection;
    bool must_reconnect;        /* To PostgreSQL. */
    struct sqlite_files *files; /* Of SQLite. */
    bool commits_often, in_memory;
    char *name; /* For messages: a path, or a server without its password. */
    char *component;
    GHashTable *statements; /* Of store_rows, by their text. */
    ARRAY(int32_t) locks;   /* To take again with a new connection. */
    store_access access;    /* Of the present transaction. */
    bool has_changed;
    throng_error failure; /* Its code is 0 while all is well. */
};

struct store_rows {
    store *owner;
    char *sql;
    void *handle;
    bool has_ended;
};

static inline bool store_is_postgres(const store *kept)
{
    return !kept->files && !kept->in_memory;
}

/* A connection to a component's tables, as they are. Check it with store_has_failed. With `file`,
   they are in that SQLite database. */
store *store_connect(const store_options *options, const char *file);
/* The rest are for within a transaction. The first gives 0 if there are no tables. */
int64_t store_version(store *kept, const char *const *steps);
/* Takes the tables up to the version that is wanted. */
void store_migrate(store *kept, const char *const *steps, int64_t wanted);

/* Drops what store_create_table made in `to`, and makes there what it made in `from`. */
void store_copy_made_tables(store *from, store *to);

/* These set `engine`, `connection` and `name`, even if they fail. */
void store_connect_sqlite(store *kept, const store_options *options, const char *path);
void store_connect_postgres(store *kept, const char *url);

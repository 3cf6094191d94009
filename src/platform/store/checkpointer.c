#include "platform/store/checkpointer.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* In pages of the log. Past the most, a commit waits for the copying. */
enum { BEGIN_AT = 8000, NEARLY_DONE = 100, MOST_PAGES = 100000, MOST_PASSES = 8 };

struct checkpointer {
    const char *path;
    atomic_int pages;
    int next_at;
    pthread_t thread;
    bool is_running;
    atomic_bool has_caught_up;
};

/* Each pass copies what was committed during the one before, and so is shorter. None may begin on
   a log that is all copied: before 3.51.3, SQLite loses transactions if a writer starts the log
   afresh just then (its "WAL-reset bug"). */
static void *copy_log(void *context)
{
    checkpointer *self = context;
    sqlite3 *own = NULL;
    if (sqlite3_open_v2(self->path, &own, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK)
        sqlite3_exec(own, "PRAGMA user_version", NULL, NULL, NULL);
    for (int pass = 0, copied = 0; pass < MOST_PASSES; pass++) {
        if (sqlite3_wal_checkpoint_v2(own, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, &copied) ||
            self->pages - copied < NEARLY_DONE)
            break;
    }
    sqlite3_close(own);
    self->has_caught_up = true;
    return NULL;
}

/* The log starts afresh only once all of it is copied, so the writer does the last few pages. */
static int after_commit(void *context, sqlite3 *connection, const char *name, int pages)
{
    checkpointer *self = context;
    if (pages < self->pages)
        self->next_at = BEGIN_AT;
    self->pages = pages;
    if (self->is_running && (self->has_caught_up || pages > MOST_PAGES)) {
        pthread_join(self->thread, NULL);
        self->is_running = false;
        self->next_at = pages + NEARLY_DONE;
        sqlite3_wal_checkpoint(connection, name);
    } else if (!self->is_running && pages >= self->next_at) {
        self->has_caught_up = false;
        self->is_running = pthread_create(&self->thread, NULL, copy_log, self) == 0;
    }
    return SQLITE_OK;
}

checkpointer *checkpointer_attach(sqlite3 *connection)
{
    checkpointer *self = g_new0(checkpointer, 1);
    self->path = sqlite3_db_filename(connection, "main");
    self->next_at = BEGIN_AT;
    sqlite3_wal_hook(connection, after_commit, self);
    return self;
}

void checkpointer_free(checkpointer *self)
{
    if (self && self->is_running)
        pthread_join(self->thread, NULL);
    g_free(self);
}

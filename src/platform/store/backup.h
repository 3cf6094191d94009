/* A store in one file. That is an SQLite database with the tables of every component, whichever
   engine they came from, and it can be restored to either. */
#pragma once

#include "platform/store/store.h"

#include <glib.h>

/* `components` differ only in their names and migrations. */
typedef struct whole_store {
    const store_options *components;
    uint32_t count;
    /* Tables whose rows outlast a restore, which only adds those that they lack. Ends with NULL. */
    const char *const *lasting_tables;
    /* For files of the folder that belong with the tables; both may be NULL. The first gives their
       paths within it. The second gets those from a backup, and must not trust them. */
    GStrv (*list_files)(const char *folder);
    bool (*restore_file)(const char *folder, const char *path, cursor bytes, throng_error *error);
} whole_store;

/* Copies each component as of one moment, while others go on writing, and migrates nothing. Keeps
   `keys`, which may be NULL, with them. Replaces the file only when it is done, and only if it is a
   backup. Gives the number of rows, or -1 on failure; if there are no tables, writes no file. */
int64_t backup_write(whole_store from, const char *keys, const char *file, throng_error *error);

/* A checked copy of a backup, brought up to this release. A copy of COMPONENT.db will do too. */
typedef struct opened_backup opened_backup;

/* Fails if anything else is using the store that it is for. */
opened_backup *backup_open(const char *file, whole_store to, throng_error *error);
void backup_close(opened_backup *backup);
/* NULL if it has none. */
const char *backup_keys(const opened_backup *backup);
/* Replaces each component that the backup has, in one transaction. Gives the rows, or -1. */
int64_t backup_restore(opened_backup *backup, throng_error *error);

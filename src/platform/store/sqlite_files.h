/* The files of one SQLite database: who may read them, who is using them, and what becomes of a
   connection whose file is deleted or replaced under it. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct sqlite_files sqlite_files;

/* Before opening. Makes the folder and the file if need be. SQLite gives its other files the same
   mode. */
void sqlite_files_make_private(const char *path);

/* After opening, and a first read. */
sqlite_files *sqlite_files_note(const char *path);
void sqlite_files_free(sqlite_files *files);

/* Writes all that the connection holds to a new file. */
bool sqlite_files_copy(sqlite3 *connection, const char *path);

/* Shares a lock until `files` is freed. With `only_if_first`, false if another has it. */
bool sqlite_files_lock(sqlite_files *files, int32_t lock, bool only_if_first);

/* Whether the path no longer leads to the file that was opened. */
bool sqlite_files_have_gone(const sqlite_files *files);
/* Makes the path fit to be opened again: with all that the connection holds, unless another file
   has taken its place. */
bool sqlite_files_put_back(const sqlite_files *files, sqlite3 *connection);

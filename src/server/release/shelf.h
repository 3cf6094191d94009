/* A folder of files, each named by the hash of what it holds. Any number of threads and processes
   may share one. */
#pragma once

#include "model/wire/layout.h"

#include <glib.h>

enum { MOST_RELEASE_BYTES = 1 << 30, MOST_RELEASE_FILES = 50000 };

typedef struct digest_text {
    char text[2 * DIGEST_BYTES + 1];
} digest_text;

digest_text digest_format(const uint8_t *digest);
/* `text` may be NULL. */
bool digest_parse(const char *text, uint8_t *digest);
digest_text digest_of(GBytes *bytes);

/* A world's, within a data folder. */
char *shelf_folder(const char *data_folder, const char *world);
char *shelf_path(const char *shelf, const char *digest);

/* Also keeps it from being pruned for a while. */
bool shelf_has(const char *shelf, const char *digest);
/* NULL if it is missing. The second also checks it, and removes one that is damaged. */
GBytes *shelf_map(const char *shelf, const char *digest);
GBytes *shelf_get(const char *shelf, const char *digest);
/* `digest` may be NULL. */
bool shelf_put(const char *shelf, GBytes *bytes, digest_text *digest, throng_error *error);

/* For backups. The paths, within a data folder, of the files on all its shelves. */
GStrv shelves_list(const char *data_folder);
/* Puts one of those back, on the shelf that its path names. */
bool shelves_restore(const char *data_folder, const char *path, cursor bytes, throng_error *error);

/* Removes the files and folders that have lain a while, unless the set has their names. */
void shelf_prune(const char *shelf, GHashTable *kept);

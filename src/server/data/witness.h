/* A data folder's record of a world that has run from it, kept apart from the store so that it can
   tell when that is missing, another's or older. The file is world.db-NAME.json, so that deleting
   world.db* begins afresh. */
#pragma once

#include <throng/base.h>

typedef struct witness {
    uint64_t identity; /* 0 if the world has not run from this folder. */
    uint64_t commits;  /* The store had made at least this many. */
} witness;

/* Release it with g_free. */
char *witness_path(const char *folder, const char *world);
bool witness_read(const char *path, witness *seen, throng_error *error);
/* Waits for the disk only to make the file. An older count is still true. */
void witness_write(const char *path, witness seen);
/* For a folder whose store has been restored. */
void witness_remove_all(const char *folder);

/* Backing up all that a deployment stores, with its keys and releases, and putting it back. */
#pragma once

#include <throng/base.h>

#include <jansson.h>

/* `store_url` is NULL for SQLite in the data folder. These say what they did, or return NULL. */

/* The world may be running. */
json_t *data_back_up(const char *folder, const char *store_url, const char *file,
                     throng_error *error);
/* First backs up what it replaces, into the data folder. */
json_t *data_restore(const char *folder, const char *store_url, const char *file,
                     throng_error *error);

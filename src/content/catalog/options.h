/* Where a catalog is, apart from catalog.h so that a host need not see inside one. */
#pragma once

#include <stdint.h>

typedef struct catalog catalog;

typedef struct catalog_options {
    const char *folder;
    const char *store_url; /* NULL for SQLite in the folder. */
    const char *plugin;    /* A further kind, or NULL. */
    uint64_t seed;
} catalog_options;

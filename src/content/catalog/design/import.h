/* Adding puzzles from a file: a table with a column `board` or `id`, or JSON lines with such a key.
   `kind`, `name`, `caps`, `designed` and `retired` are read too. Every board is solved afresh. */
#pragma once

#include "content/catalog/catalog.h"

typedef struct import_options {
    const char *kind; /* For rows that name none, and whose id does not tell. May be NULL. */
    bool skips_bad;   /* Otherwise one bad row stops all, before any is added. */
    throng_puzzle_progress *progress;
    void *context;
} import_options;

typedef struct import_tally {
    uint64_t read, added, skipped;
} import_tally;

/* Tells of skipped rows on standard error. */
bool import_file(catalog *self, const char *path, const import_options *options,
                 import_tally *tally, throng_error *error);

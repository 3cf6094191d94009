/* A table on disk. Numbers are little-endian, and checksums are XXH3 of 64 bits.

       file header | layer header | data | layer header | data | ...

   Each part starts at a multiple of 64 bytes. A layer is appended and flushed before the file
   header counts it, so an interrupted build leaves a whole table of fewer layers. */
#pragma once

#include "content/puzzle/table.h"

/* Open for appending, and locked against other writers. */
typedef struct table_file {
    const char *path;
    int descriptor;
    uint64_t bytes;
} table_file;

/* Creates the file, or gives `table` the layers that it holds. Leaves any other file untouched, and
   fails. Call table_file_close either way. */
bool table_file_resume(table_file *file, const char *path, throng_puzzle_table *table,
                       throng_error *error);
bool table_file_append(table_file *file, const throng_puzzle_table *table, uint32_t pieces,
                       throng_error *error);
double table_file_free_bytes(const table_file *file);
void table_file_close(table_file *file);

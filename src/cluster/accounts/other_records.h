/* What is held about accounts outside the world's tables, such as their puzzles. */
#pragma once

#include <throng/base.h>

#include <jansson.h>

/* All zeroes has none. Both are called on the keeper's thread. */
typedef struct other_records {
    const char *name; /* In an export. */
    void *context;
    json_t *(*export)(void *context, const char *account, throng_error *error);
    bool (*erase)(void *context, const char *account, throng_error *error);
} other_records;

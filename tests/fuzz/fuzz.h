/* What the fuzz targets share. CONTRIBUTING.md says how to run them.

   The first byte of an input picks one of the target's parsers, and that parser gets the rest. */
#pragma once

#include "base/bytes.h"

#include <glib.h>

typedef void fuzz_parser(cursor in);

/* Each target defines these. The list ends with NULL. */
extern fuzz_parser *const fuzz_parsers[];
/* Runs once, to make what all runs share, and the seeds. */
void fuzz_prepare(void);

/* A valid input, for the fuzzer to start from. */
void fuzz_seed(fuzz_parser *parser, cursor bytes);
void fuzz_seed_text(fuzz_parser *parser, const char *text);
/* `path` is from the top of the source. */
void fuzz_seed_file(fuzz_parser *parser, const char *path);

/* A file's bytes, to release with free(bytes.items). */
buffer fuzz_read(const char *path);
/* A folder that lasts as long as the process. */
const char *fuzz_folder(void);
/* Writes a file there, and returns its path, which lasts until the next call. */
const char *fuzz_write(const char *name, cursor bytes);
/* The bytes in a block of their own, so that reading past them is noticed. Release with g_free. */
uint8_t *fuzz_copy(cursor in);
/* Up to the first zero. Release with g_free. */
char *fuzz_text(cursor in);
/* The same, and goes past that zero. */
char *fuzz_take_text(cursor *in);

static inline cursor fuzz_over(buffer bytes)
{
    return cursor_over(bytes.items, bytes.count);
}

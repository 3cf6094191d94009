/* A saved model. One description of its fields serves to write it and to read it.

       magic (8 bytes) | version (u32) | fields, little-endian | XXH3 of all before (u64) */
#pragma once

#include "base/bytes.h"

#include <throng/base.h>

typedef struct archive {
    bool reading;
    buffer out;
    cursor in;
} archive;

typedef struct archive_format {
    char magic[9];
    uint32_t version;
    const char *noun;
} archive_format;

archive archive_begin_writing(const archive_format *format);
/* Release with free. */
void *archive_end_writing(archive *file, size_t *size);

bool archive_begin_reading(archive *file, const archive_format *format, const void *bytes,
                           size_t size, throng_error *error);
/* Fails unless exactly all the fields were read. */
bool archive_end_reading(const archive *file, const archive_format *format, throng_error *error);

void archive_bytes(archive *file, void *bytes, size_t size);
/* For a number, or an array or struct of numbers with no padding. */
#define ARCHIVE(file, field) archive_bytes(file, &(field), sizeof(field))

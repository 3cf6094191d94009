#include "forecast/archive.h"

#include "base/error.h"

#include <xxhash.h>

enum { MAGIC_BYTES = 8, CHECKSUM_BYTES = 8 };

archive archive_begin_writing(const archive_format *format)
{
    archive file = {0};
    put_bytes(&file.out, format->magic, MAGIC_BYTES);
    put_u32(&file.out, format->version);
    return file;
}

void *archive_end_writing(archive *file, size_t *size)
{
    put_u64(&file->out, XXH3_64bits(file->out.items, file->out.count));
    *size = file->out.count;
    return file->out.items;
}

static bool fail_as_damaged(const archive_format *format, throng_error *error)
{
    return error_set(error, THRONG_INVALID,
                     "this %s is damaged or cut short; restore it, or train it again",
                     format->noun);
}

bool archive_begin_reading(archive *file, const archive_format *format, const void *bytes,
                           size_t size, throng_error *error)
{
    cursor whole = cursor_over(bytes, size);
    cursor magic = take_span(&whole, MAGIC_BYTES);
    if (magic.failed || memcmp(magic.at, format->magic, MAGIC_BYTES) != 0)
        return error_set(error, THRONG_INVALID, "this is not a %s", format->noun);
    uint32_t version = take_u32(&whole);
    if (version > format->version)
        return error_set(error, THRONG_INVALID,
                         "this %s has version %u, and this release reads %u; upgrade Throng",
                         format->noun, version, format->version);
    *file = (archive){.reading = true, .in = take_span(&whole, whole.left - CHECKSUM_BYTES)};
    if (whole.failed || take_u64(&whole) != XXH3_64bits(bytes, size - CHECKSUM_BYTES))
        return fail_as_damaged(format, error);
    return true;
}

bool archive_end_reading(const archive *file, const archive_format *format, throng_error *error)
{
    return (!file->in.failed && file->in.left == 0) || fail_as_damaged(format, error);
}

void archive_bytes(archive *file, void *bytes, size_t size)
{
    if (file->reading)
        take_bytes(&file->in, bytes, size);
    else
        put_bytes(&file->out, bytes, size);
}

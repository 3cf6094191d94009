#include "base/compress.h"

#include <zstd.h>

void compress_bytes(cursor in, buffer *out)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t room = ZSTD_compressBound(in.left);
    size_t size = ZSTD_compress2(context, buffer_room(out, room), room, in.at, in.left);
    out->count += size;
    ZSTD_freeCCtx(context);
}

bool compress_expand(cursor in, buffer *out)
{
    unsigned long long size = ZSTD_getFrameContentSize(in.at, in.left);
    if (size > INT32_MAX || ZSTD_decompress(buffer_room(out, size), size, in.at, in.left) != size)
        return false;
    out->count += size;
    return true;
}

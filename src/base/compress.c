#include "base/compress.h"

#include <zstd.h>

enum { LARGEST_WINDOW_LOG = 24 };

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

/* The output grows as it arrives, since a damaged frame may claim any size. */
bool compress_expand(cursor in, buffer *out)
{
    unsigned long long size = ZSTD_getFrameContentSize(in.at, in.left);
    if (size > COMPRESS_MAX_BYTES)
        return false;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    ZSTD_inBuffer input = {in.at, in.left};
    size_t start = out->count;
    size_t owed;
    ZSTD_outBuffer output;
    do {
        output = (ZSTD_outBuffer){buffer_room(out, ZSTD_BLOCKSIZE_MAX), ZSTD_BLOCKSIZE_MAX};
        owed = ZSTD_decompressStream(context, &output, &input);
        out->count += output.pos;
    } while (owed && !ZSTD_isError(owed) && (output.pos || input.pos < input.size) &&
             out->count - start <= size);
    ZSTD_freeDCtx(context);
    bool is_whole = owed == 0 && input.pos == input.size;
    out->count = is_whole ? out->count : start;
    return is_whole;
}

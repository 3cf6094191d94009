/* zstd, with a checksum, for what is stored. */
#pragma once

#include "base/bytes.h"

enum { COMPRESS_MAX_BYTES = INT32_MAX };

/* These append to `out`. */
void compress_bytes(cursor in, buffer *out);
/* False if it is damaged, or would be over COMPRESS_MAX_BYTES. */
bool compress_expand(cursor in, buffer *out);

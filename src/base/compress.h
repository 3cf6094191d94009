/* zstd, with a checksum, for what is stored. */
#pragma once

#include "base/bytes.h"

/* These append to `out`. */
void compress_bytes(cursor in, buffer *out);
/* False if it is damaged, or would be more than 2 GiB. */
bool compress_expand(cursor in, buffer *out);

/* Filling in a throng_error. */
#pragma once

#include "base/compiler.h"

#include <throng/base.h>

/* Always returns false, so that a caller can fail in one statement. `error` may be NULL. */
__attribute__((format(printf, 3, 4))) bool error_set(throng_error *error, int32_t code,
                                                     const char *format, ...);

/* Puts the place, such as a file and line, before an error that is already set. Returns false. */
__attribute__((format(printf, 2, 3))) bool error_prefix(throng_error *error, const char *format,
                                                        ...);

/* Public option structs begin with their own size and grow at the end. */
#pragma once

#include <throng/base.h>

/* Copies a caller's options, which may be NULL, older or newer, into `own`. Fields that the caller
   lacks become zero. Fails if the caller set a field that this release does not know. */
bool options_copy(void *own, size_t own_size, const void *given, throng_error *error);

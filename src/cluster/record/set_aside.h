/* Keeping an earlier recording or crash file when a new one takes its name. */
#pragma once

#include <throng/base.h>

/* Renames `match.rec` to such as `match.20300501-120000.rec`, after when it was last written, and
   says so on standard error. Does nothing unless it is a regular file with something in it. */
bool set_aside(const char *path, throng_error *error);

/* Reading a file whole. */
#pragma once

#include <throng/base.h>

/* Its bytes and a closing zero, to release with g_free. Returns NULL if it cannot be read or is
   over `most_bytes`, a whole number of MiB. It may be a pipe, and "-" is standard input. */
char *file_read(const char *path, size_t most_bytes, size_t *size, throng_error *error);

/* False for anything but a regular file, so a pipe is left unread. */
bool file_begins_with(const char *path, const char *magic);

/* With all that is in it. Follows no link. */
void file_remove_folder(const char *path);

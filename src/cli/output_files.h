/* Keeps a slip in a call from writing a command's output over its input, or over other data. */
#pragma once

#include <throng/base.h>

#include <glib.h>

/* For a GOptionEntry's `flags`, beyond GLib's own. */
enum {
    FLAG_WRITES = 1 << 16,    /* It names a file that the command writes. */
    FLAG_UPDATABLE = 1 << 17, /* It names an input that an output may bring up to date. */
};

/* Fails if a file to be written is also named by another flag or an argument, by whatever path or
   link. A flag whose placeholder has a suffix, as FILE.html does, writes markup: it replaces only a
   file that has that suffix or holds markup. `arguments` ends with NULL. */
bool output_files_check(const GOptionEntry *flags, char *const *arguments, throng_error *error);

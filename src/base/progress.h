/* A progress bar on standard error, drawn only on a terminal. Use from one thread at a time. */
#pragma once

#include <stdint.h>

typedef struct progress {
    const char *label; /* Set this, and leave the rest zero. */
    uint64_t drawn_us;
} progress;

/* `fraction` runs from 0 to 1. Cheap enough to call often. */
void progress_show(progress *bar, double fraction);
/* The same, in the shape of the libraries' progress callbacks. */
void progress_callback(void *bar, double fraction);
void progress_clear(progress *bar);

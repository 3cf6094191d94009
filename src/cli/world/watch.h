/* `throng run --watch`: notices edits to a game, builds it, and puts it in the running world. */
#pragma once

#include "cli/world/local_world.h"

/* All zeroes at first. */
typedef struct watcher {
    uint64_t sources, module, rules; /* Digests of when their files last changed. */
} watcher;

/* Call several times a second. Returns true if the world must start again for an edit. */
bool watch_update(watcher *watch, local_world *world);

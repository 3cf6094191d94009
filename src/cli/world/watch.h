/* `throng run --watch`: notices edits to a game, builds it, and puts it in the running world. */
#pragma once

#include "cli/world/local_world.h"

typedef struct watcher {
    uint64_t began_us; /* Set this to the Unix time before the game was built, and the rest to 0. */
    uint64_t newest_us;
    uint64_t sources, module, rules; /* Digests of when their files last changed. */
} watcher;

/* Call several times a second. Returns true if the world must start again for an edit. */
bool watch_update(watcher *watch, local_world *world);

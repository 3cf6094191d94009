/* The part of a map's files that anyone may read: what it takes to draw the map, and what its
   designer has marked `public`. docs/maps.md has the rules. */
#pragma once

#include "model/tiled/tiled.h"

/* Reads the map at `path` again, with those of its files that the public part names. Adds each to
   `files` by its absolute path, which is for g_free: a document as GBytes in its own format, and an
   image as NULL. One that can no longer be read is left out. */
void tiled_publish(const tiled_map *map, const char *path, GHashTable *files);

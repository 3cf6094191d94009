/* The Delaunay triangulation according to qhull, as a second opinion. */
#pragma once

#include "overlay/site.h"

/* A count × count table of which sites are neighbours. Release with free(). */
bool *qhull_neighbours(const site *sites, uint32_t count);

/* One point's neighbours in the Delaunay triangulation, without building the rest of it. */
#pragma once

#include "overlay/site.h"

/* Writes the indices of the neighbours of `centre` among `others`, anticlockwise, and returns how
   many. `ring` needs room for `count`. Points at the centre itself are passed over, and four points
   on a circle get neither diagonal. */
uint32_t delaunay_ring(site centre, const site *others, uint32_t count, uint32_t *ring);

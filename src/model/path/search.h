/* The shortest way through a mesh, at any angle.

   This is A* over *views*, as in Cui, Harabor and Grastien's Polyanya. A view is a stretch of a
   portal, all of which can be seen from the last turn. Looking on through the next cell gives
   narrower views from the same turn, and where a view ends at a corner, new ones from that corner.
   It uses only arithmetic that IEEE 754 rounds exactly, so every machine finds the same way. */
#pragma once

#include "model/path/mesh.h"

#include <throng/map.h>

/* Portals looked at, before a search gives up. */
enum { SEARCH_MAX_STEPS = 1000000 };

/* Working memory, for one search at a time. */
typedef struct search search;

search *search_create(const mesh *in);
void search_free(void *freed);

typedef struct search_end {
    const mesh_cell *cell;
    throng_vec3 point; /* In that cell. */
} search_end;

/* Returns a THRONG_PATH_ status. The turns lie between the ends, from the last to the first, at the
   height of `from`. They last until the next search. */
uint32_t search_run(search *self, search_end from, search_end to, const throng_vec3 **turns,
                    uint32_t *count);

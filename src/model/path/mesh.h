/* Where the centre of a body may be, cut into rectangles.

   Each box is grown by the body's radius. What is left is cut along x at every corner, so a *cell*
   has walls to its left and right, and meets other cells only through *portals* in its two sides
   of constant y. Side 0 is that of the lesser y. */
#pragma once

#include "model/geometry/boxes.h"

/* Past these, a mesh has no cells and `is_too_large` is set. */
enum { MESH_MAX_CELLS = 1000000, MESH_MAX_STEPS = 200000000 };

typedef struct mesh_cell {
    float left, right, y[2];
    uint32_t first[2], count[2]; /* The portals of each side, from left to right. */
    uint32_t region;             /* Equal in cells between which there is a way. */
    uint32_t way_out;            /* In a dead end, the next cell towards its mouth. Or its own. */
} mesh_cell;

typedef struct mesh_portal {
    float left, right, y;
    uint32_t cells[2]; /* What one enters by leaving through side 0, and through side 1. */
} mesh_portal;

typedef struct mesh {
    float radius;
    float margin;           /* Kept from walls as well, so that rounding never touches one. */
    float z, low_z, high_z; /* It holds at the first, and strictly between the other two. */
    bool is_too_large;
    ARRAY(mesh_cell) cells;
    ARRAY(mesh_portal) portals;
    throng_geometry *index; /* A box for each cell, whose z is the cell's number. */
} mesh;

void mesh_build(mesh *out, const throng_geometry *geometry, float radius, float z);
void mesh_release(mesh *built);

/* Moves `point` into the nearest cell, if that is no further than `slack` along either axis.
   Returns the cell, or NULL. */
const mesh_cell *mesh_locate(const mesh *in, throng_vec3 *point, float slack);

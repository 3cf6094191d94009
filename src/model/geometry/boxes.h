/* Building static geometry, and sending it to clients. */
#pragma once

#include "base/bytes.h"

#include <throng/geometry.h>

enum { GEOMETRY_MAX_BOXES = 100000, GEOMETRY_MAX_MATERIALS = 255, GEOMETRY_MAX_NAME = 47 };

typedef struct material {
    char name[GEOMETRY_MAX_NAME + 1];
    uint32_t blocks;
} material;

/* A node of a tree of bounding boxes, stored in the order of a walk. */
typedef struct geometry_node {
    throng_box box; /* `blocks` is that of all below it. */
    uint32_t size;  /* Nodes from this one to the next that is not below it; 1 for a leaf. */
} geometry_node;

struct throng_geometry {
    throng_box bounds;
    material materials[GEOMETRY_MAX_MATERIALS];
    uint32_t material_count;
    ARRAY(throng_box) boxes;
    ARRAY(geometry_node) nodes;
};

throng_geometry *geometry_create(throng_vec3 min, throng_vec3 max);
void geometry_add_box(throng_geometry *geometry, throng_vec3 min, throng_vec3 max,
                      uint32_t material_index);
/* Call after the last box, and before any query. */
void geometry_finish(throng_geometry *geometry);
void geometry_free(throng_geometry *geometry);

void geometry_write(const throng_geometry *geometry, buffer *out);
/* NULL if malformed, or if memory runs out. */
throng_geometry *geometry_read(cursor *in);
/* Reads a count and the indexes of as many boxes, which then block nothing. All others block as
   their materials do. False if malformed, or if memory runs out. */
bool geometry_read_openings(throng_geometry *geometry, cursor *in);

static inline float vec3_axis(throng_vec3 vector, int axis)
{
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

static inline void put_vec3(buffer *out, throng_vec3 vector)
{
    put_bytes(out, &vector, sizeof vector);
}

static inline throng_vec3 take_vec3(cursor *in)
{
    throng_vec3 vector;
    take_bytes(in, &vector, sizeof vector);
    return vector;
}

#include "model/geometry/boxes.h"

#include <stdlib.h>

static throng_geometry *try_to_create(throng_vec3 min, throng_vec3 max)
{
    throng_geometry *geometry = memory_try_new(1, sizeof *geometry);
    if (geometry)
        geometry->bounds = (throng_box){min, max, ""};
    return geometry;
}

throng_geometry *geometry_create(throng_vec3 min, throng_vec3 max)
{
    throng_geometry *geometry = try_to_create(min, max);
    if (!geometry)
        memory_exhausted();
    return geometry;
}

void geometry_add_box(throng_geometry *geometry, throng_vec3 min, throng_vec3 max,
                      uint32_t material_index)
{
    const material *made_of = &geometry->materials[material_index];
    *ARRAY_PUSH(geometry->boxes) = (throng_box){min, max, made_of->name, made_of->blocks};
}

static throng_box enclose(throng_box all, const throng_box *box)
{
    all.min = (throng_vec3){fminf(all.min.x, box->min.x), fminf(all.min.y, box->min.y),
                            fminf(all.min.z, box->min.z)};
    all.max = (throng_vec3){fmaxf(all.max.x, box->max.x), fmaxf(all.max.y, box->max.y),
                            fmaxf(all.max.z, box->max.z)};
    all.blocks |= box->blocks;
    return all;
}

static int compare_along_x(const void *first, const void *second)
{
    const throng_box *a = first;
    const throng_box *b = second;
    return (a->min.x > b->min.x) - (a->min.x < b->min.x);
}

static int compare_along_y(const void *first, const void *second)
{
    const throng_box *a = first;
    const throng_box *b = second;
    return (a->min.y > b->min.y) - (a->min.y < b->min.y);
}

static void build_tree(throng_geometry *geometry, throng_box *boxes, uint32_t count)
{
    throng_box all = boxes[0];
    for (uint32_t index = 1; index < count; index++)
        all = enclose(all, &boxes[index]);
    *ARRAY_PUSH(geometry->nodes) = (geometry_node){all, count * 2 - 1};
    if (count == 1)
        return;
    bool wide = all.max.x - all.min.x > all.max.y - all.min.y;
    qsort(boxes, count, sizeof *boxes, wide ? compare_along_x : compare_along_y);
    build_tree(geometry, boxes, count / 2);
    build_tree(geometry, boxes + count / 2, count - count / 2);
}

static bool try_to_finish(throng_geometry *geometry)
{
    throng_box *solid = memory_try_new(geometry->boxes.count, sizeof *solid);
    uint32_t count = 0;
    for (uint32_t index = 0; solid && index < geometry->boxes.count; index++) {
        if (geometry->boxes.items[index].blocks)
            solid[count++] = geometry->boxes.items[index];
    }
    bool has_room = solid && ARRAY_TRY_RESERVE(geometry->nodes, geometry->nodes.count + count * 2);
    if (has_room && count)
        build_tree(geometry, solid, count);
    free(solid);
    return has_room;
}

void geometry_finish(throng_geometry *geometry)
{
    if (!try_to_finish(geometry))
        memory_exhausted();
}

void geometry_free(throng_geometry *geometry)
{
    if (!geometry)
        return;
    free(geometry->boxes.items);
    free(geometry->nodes.items);
    free(geometry);
}

const throng_box *throng_geometry_bounds(const throng_geometry *geometry)
{
    return &geometry->bounds;
}

const throng_box *throng_geometry_box(const throng_geometry *geometry, uint32_t index)
{
    return index < geometry->boxes.count ? &geometry->boxes.items[index] : NULL;
}

/* Round numbers end in zero bits, so reversing the bytes makes most coordinates short varints. */
static void write_corner(buffer *out, throng_vec3 corner)
{
    uint32_t words[3];
    memcpy(words, &corner, sizeof words);
    for (int axis = 0; axis < 3; axis++)
        put_varint(out, __builtin_bswap32(words[axis]));
}

static throng_vec3 read_corner(cursor *in)
{
    uint32_t words[3];
    for (int axis = 0; axis < 3; axis++)
        words[axis] = __builtin_bswap32(take_count(in, UINT32_MAX));
    throng_vec3 corner;
    memcpy(&corner, words, sizeof corner);
    if (!isfinite(corner.x + corner.y + corner.z))
        cursor_fail(in);
    return corner;
}

void geometry_write(const throng_geometry *geometry, buffer *out)
{
    write_corner(out, geometry->bounds.min);
    write_corner(out, geometry->bounds.max);
    put_varint(out, geometry->material_count);
    for (uint32_t index = 0; index < geometry->material_count; index++) {
        put_text(out, geometry->materials[index].name);
        put_u8(out, geometry->materials[index].blocks);
    }
    put_varint(out, geometry->boxes.count);
    for (uint32_t index = 0; index < geometry->boxes.count; index++) {
        const throng_box *box = &geometry->boxes.items[index];
        put_u8(out, (const material *)box->material - geometry->materials);
        write_corner(out, box->min);
        write_corner(out, box->max);
    }
}

throng_geometry *geometry_read(cursor *in)
{
    throng_vec3 min = read_corner(in);
    throng_geometry *geometry = try_to_create(min, read_corner(in));
    if (!geometry)
        return NULL;
    geometry->material_count = take_count(in, GEOMETRY_MAX_MATERIALS);
    for (uint32_t index = 0; index < geometry->material_count; index++) {
        take_text(in, geometry->materials[index].name, sizeof geometry->materials[index].name);
        geometry->materials[index].blocks = take_u8(in);
    }
    uint32_t count = take_count(in, GEOMETRY_MAX_BOXES);
    for (uint32_t index = 0; index < count && !in->failed; index++) {
        uint32_t made_of = take_u8(in);
        min = read_corner(in);
        if (made_of < geometry->material_count && ARRAY_TRY_RESERVE(geometry->boxes, index + 1))
            geometry_add_box(geometry, min, read_corner(in), made_of);
        else
            cursor_fail(in);
    }
    if (in->failed || !try_to_finish(geometry)) {
        geometry_free(geometry);
        return NULL;
    }
    return geometry;
}

bool geometry_read_openings(throng_geometry *geometry, cursor *in)
{
    uint32_t count = take_count(in, geometry->boxes.count);
    bool has_changed = count > 0;
    for (uint32_t index = 0; index < geometry->boxes.count; index++) {
        throng_box *box = &geometry->boxes.items[index];
        uint32_t blocks = ((const material *)box->material)->blocks;
        has_changed |= box->blocks != blocks;
        box->blocks = blocks;
    }
    for (; count && !in->failed; count--)
        geometry->boxes.items[take_count(in, geometry->boxes.count - 1)].blocks = 0;
    if (has_changed)
        geometry->nodes.count = 0;
    return (!has_changed || try_to_finish(geometry)) && !in->failed;
}

#include "quake/match/map.h"

#include <glib.h>

enum { BSP_VERSION = 46, LUMPS = 17, PLANES = 2, NODES = 3, LEAVES = 4, VISIBILITY = 16 };

typedef struct bsp_plane {
    q3_point normal;
    float distance;
} bsp_plane;

typedef struct bsp_node {
    uint32_t plane;
    int32_t children[2]; /* In front and behind. Leaf n is ~n. */
    int32_t unused[6];
} bsp_node;

typedef struct bsp_leaf {
    q3_place place;
    int32_t unused[10];
} bsp_leaf;

struct q3_map {
    bsp_plane *planes;
    bsp_node *nodes;
    bsp_leaf *leaves;
    uint8_t *rows; /* A bit for each pair of clusters, or NULL if all see all. */
    uint32_t plane_count, node_count, leaf_count, cluster_count, row_bytes, area_count;
};

bool q3_map_extract(cursor file, buffer *out)
{
    cursor head = file;
    char magic[4];
    take_bytes(&head, magic, sizeof magic);
    if (memcmp(magic, "IBSP", sizeof magic) != 0 || take_u32(&head) != BSP_VERSION)
        return false;
    for (int lump = 0; lump < LUMPS; lump++) {
        cursor rest = file;
        take_span(&rest, take_u32(&head));
        cursor part = take_span(&rest, take_u32(&head));
        if (lump != PLANES && lump != NODES && lump != LEAVES && lump != VISIBILITY)
            continue;
        if (part.failed || head.failed)
            return false;
        put_blob(out, part.at, part.left);
    }
    return true;
}

static void *take_array(cursor *in, size_t item_size, uint32_t *count)
{
    cursor part = take_blob(in);
    *count = part.left / item_size;
    return g_memdup2(part.at, part.left);
}

/* Children come after their parents, so every walk ends. */
static bool check_nodes(const q3_map *map)
{
    for (uint32_t index = 0; index < map->node_count; index++) {
        const bsp_node *node = &map->nodes[index];
        for (int side = 0; side < 2; side++) {
            int32_t child = node->children[side];
            if (child < 0 ? (uint32_t)~child >= map->leaf_count
                          : (uint32_t)child <= index || (uint32_t)child >= map->node_count)
                return false;
        }
        if (node->plane >= map->plane_count)
            return false;
    }
    return map->node_count > 0;
}

static bool check_leaves(q3_map *map)
{
    for (uint32_t index = 0; index < map->leaf_count; index++) {
        q3_place place = map->leaves[index].place;
        if (place.area < Q3_NOWHERE || place.area >= Q3_AREAS || place.cluster < Q3_NOWHERE ||
            (map->rows && place.cluster >= (int64_t)map->cluster_count))
            return false;
        map->area_count = MAX(map->area_count, (uint32_t)(place.area + 1));
    }
    return true;
}

q3_map *q3_map_load(cursor parts)
{
    q3_map *map = g_new0(q3_map, 1);
    map->planes = take_array(&parts, sizeof *map->planes, &map->plane_count);
    map->nodes = take_array(&parts, sizeof *map->nodes, &map->node_count);
    map->leaves = take_array(&parts, sizeof *map->leaves, &map->leaf_count);
    cursor rows = take_blob(&parts);
    map->cluster_count = take_u32(&rows);
    map->row_bytes = take_u32(&rows);
    map->rows = g_memdup2(rows.at, rows.left);
    if (!parts.failed && (uint64_t)map->cluster_count * map->row_bytes <= rows.left &&
        map->cluster_count <= UINT64_C(8) * map->row_bytes && check_nodes(map) && check_leaves(map))
        return map;
    q3_map_free(map);
    return NULL;
}

void q3_map_free(q3_map *map)
{
    if (!map)
        return;
    g_free(map->planes);
    g_free(map->nodes);
    g_free(map->leaves);
    g_free(map->rows);
    g_free(map);
}

uint32_t q3_map_area_count(const q3_map *map)
{
    return map->area_count;
}

q3_place q3_map_locate(const q3_map *map, q3_point point)
{
    int32_t at = 0;
    while (at >= 0) {
        const bsp_plane *plane = &map->planes[map->nodes[at].plane];
        float along = 0;
        for (int axis = 0; axis < 3; axis++)
            along += plane->normal.axis[axis] * point.axis[axis];
        at = map->nodes[at].children[along < plane->distance];
    }
    return map->leaves[~at].place;
}

static void add_place(q3_footprint *footprint, q3_place place)
{
    if (place.area != Q3_NOWHERE && place.area != footprint->areas[0])
        footprint->areas[footprint->areas[0] != Q3_NOWHERE] = place.area;
    if (place.cluster == Q3_NOWHERE)
        return;
    for (uint32_t index = 0; index < footprint->count; index++) {
        if (footprint->clusters[index] == place.cluster)
            return;
    }
    if (footprint->count < Q3_FOOTPRINT_CLUSTERS)
        footprint->clusters[footprint->count++] = place.cluster;
    else
        footprint->everywhere = true;
}

static void add_leaves(const q3_map *map, int32_t at, const q3_box *box, q3_footprint *footprint)
{
    while (at >= 0) {
        const bsp_node *node = &map->nodes[at];
        const bsp_plane *plane = &map->planes[node->plane];
        float least = 0;
        float most = 0;
        for (int axis = 0; axis < 3; axis++) {
            float low = plane->normal.axis[axis] * box->low.axis[axis];
            float high = plane->normal.axis[axis] * box->high.axis[axis];
            least += MIN(low, high);
            most += MAX(low, high);
        }
        bool behind = least < plane->distance;
        if (behind && most > plane->distance)
            add_leaves(map, node->children[0], box, footprint);
        at = node->children[behind];
    }
    add_place(footprint, map->leaves[~at].place);
}

void q3_map_measure(const q3_map *map, const q3_box *box, q3_footprint *result)
{
    *result = (q3_footprint){.areas = {Q3_NOWHERE, Q3_NOWHERE}};
    add_leaves(map, 0, box, result);
}

bool q3_map_may_see(const q3_map *map, int32_t cluster, const q3_footprint *seen)
{
    if (!map->rows || cluster == Q3_NOWHERE)
        return seen->count;
    const uint8_t *row = map->rows + (size_t)cluster * map->row_bytes;
    for (uint32_t index = 0; index < seen->count; index++) {
        if (row[seen->clusters[index] / 8] >> seen->clusters[index] % 8 & 1)
            return true;
    }
    return seen->everywhere;
}

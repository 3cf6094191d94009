#include "overlay/qhull.h"

#include "base/memory.h"
#include "test.h"

#include <libqhull_r/qhull_ra.h>

static void note_triangle(qhT *qh, const facetT *triangle, bool *joined, uint32_t count)
{
    for (int from = 0; from < 3; from++) {
        int a = qh_pointid(qh, SETelemt_(triangle->vertices, from, vertexT)->point);
        int b = qh_pointid(qh, SETelemt_(triangle->vertices, (from + 1) % 3, vertexT)->point);
        joined[a * count + b] = joined[b * count + a] = true;
    }
}

bool *qhull_neighbours(const site *sites, uint32_t count)
{
    coordT *coordinates = memory_new(count, 2 * sizeof *coordinates);
    for (uint32_t index = 0; index < count; index++) {
        coordinates[2 * index] = sites[index].x - sites[0].x;
        coordinates[2 * index + 1] = sites[index].y - sites[0].y;
    }
    qhT qh;
    qh_zero(&qh, stderr);
    char command[] = "qhull d Qt Qbb";
    assert_int_equal(qh_new_qhull(&qh, 2, (int)count, coordinates, False, command, NULL, stderr),
                     0);
    bool *joined = memory_new((size_t)count * count, sizeof *joined);
    for (const facetT *facet = qh.facet_list; facet && facet->next; facet = facet->next) {
        if (!facet->upperdelaunay)
            note_triangle(&qh, facet, joined, count);
    }
    int pieces_left, bytes_left;
    qh_freeqhull(&qh, !qh_ALL);
    qh_memfreeshort(&qh, &pieces_left, &bytes_left);
    free(coordinates);
    return joined;
}

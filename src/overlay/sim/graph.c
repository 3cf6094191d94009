#include "overlay/sim/graph.h"

#include <stdlib.h>
#include <string.h>

enum { REFRESH_MS = 1000 };

typedef struct edge {
    uint32_t from, to;
} edge;

typedef ARRAY(edge) edge_list;

static void add_both_ways(edge_list *edges, uint32_t a, uint32_t b)
{
    *ARRAY_PUSH(*edges) = (edge){.from = a, .to = b};
    *ARRAY_PUSH(*edges) = (edge){.from = b, .to = a};
}

static void list_edges(edge_list *edges, const swarm *world, uint32_t index, bool with_shortcuts)
{
    const throng_overlay *peer = world->nodes[index].peer;
    for (uint32_t place = 0; place < peer->contacts.all.count; place++) {
        const remote *other = &peer->contacts.all.items[place].remote;
        const node *end = swarm_find(world, &other->card);
        /* Contacts are mutual, so one of the two lists the edge. */
        if (other->heard_ms != 0 && end && end > &world->nodes[index])
            add_both_ways(edges, index, end - world->nodes);
    }
    for (uint32_t slot = 0; with_shortcuts && slot < peer->shortcuts.count; slot++) {
        const node *end = swarm_find(world, &peer->shortcuts.slots[slot].remote.card);
        if (end)
            add_both_ways(edges, index, end - world->nodes);
    }
}

void graph_refresh(graph *self, const swarm *world, bool with_shortcuts)
{
    if (self->starts.items && world->now_ms - self->taken_ms < REFRESH_MS)
        return;
    self->taken_ms = world->now_ms;
    edge_list edges = {0};
    for (uint32_t index = 0; index < world->count; index++) {
        if (world->nodes[index].peer)
            list_edges(&edges, world, index, with_shortcuts);
    }
    ARRAY_RESERVE(self->starts, world->count + 1);
    ARRAY_RESERVE(self->ends, edges.count);
    uint32_t *starts = self->starts.items;
    memset(starts, 0, (world->count + 1) * sizeof *starts);
    for (uint32_t index = 0; index < edges.count; index++)
        starts[edges.items[index].from]++;
    for (uint32_t index = 1; index <= world->count; index++)
        starts[index] += starts[index - 1];
    for (uint32_t index = 0; index < edges.count; index++)
        self->ends.items[--starts[edges.items[index].from]] = edges.items[index].to;
    free(edges.items);
}

void graph_destroy(graph *self)
{
    free(self->starts.items);
    free(self->ends.items);
}

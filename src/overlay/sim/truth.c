#include "overlay/sim/truth.h"

#include "overlay/delaunay.h"

#include <glib.h>

enum { MAX_SIDE = 512 };

static uint32_t square_along(const truth *self, double coordinate)
{
    return (uint32_t)CLAMP(coordinate / self->square_size, 0, self->side - 1);
}

static uint32_t square_of(const truth *self, point place)
{
    return square_along(self, place.y) * self->side + square_along(self, place.x);
}

/* A peer that is still joining has no place in the world yet. */
static bool is_member(const node *candidate)
{
    return candidate->peer && throng_overlay_joined(candidate->peer);
}

void truth_rebuild(truth *self, const swarm *world)
{
    self->side = (uint32_t)CLAMP(world->world_size / world->view, 1, MAX_SIDE);
    self->square_size = world->world_size / self->side;
    uint32_t squares = self->side * self->side;
    ARRAY_RESERVE(self->starts, squares + 1);
    ARRAY_RESERVE(self->members, world->count);
    uint32_t *starts = self->starts.items;
    memset(starts, 0, (squares + 1) * sizeof *starts);
    for (uint32_t index = 0; index < world->count; index++)
        starts[square_of(self, world->nodes[index].place)] += world->nodes[index].peer != NULL;
    for (uint32_t square = 1; square <= squares; square++)
        starts[square] += starts[square - 1];
    for (uint32_t index = 0; index < world->count; index++) {
        if (world->nodes[index].peer)
            self->members.items[--starts[square_of(self, world->nodes[index].place)]] = index;
    }
}

void truth_free(truth *self)
{
    free(self->starts.items);
    free(self->members.items);
    free(self->found.items);
}

void truth_find_within(truth *self, const swarm *world, point centre, double radius)
{
    self->found.count = 0;
    uint32_t left = square_along(self, centre.x - radius);
    uint32_t right = square_along(self, centre.x + radius);
    uint32_t last_row = square_along(self, centre.y + radius);
    for (uint32_t row = square_along(self, centre.y - radius); row <= last_row; row++) {
        const uint32_t *starts = self->starts.items + row * self->side;
        for (uint32_t member = starts[left]; member < starts[right + 1]; member++) {
            const node *other = &world->nodes[self->members.items[member]];
            double across = other->place.x - centre.x;
            double down = other->place.y - centre.y;
            if (across * across + down * down <= radius * radius && is_member(other))
                *ARRAY_PUSH(self->found) = self->members.items[member];
        }
    }
}

bool truth_view_has_stranger(truth *self, const swarm *world, uint32_t index)
{
    const node *viewer = &world->nodes[index];
    truth_find_within(self, world, viewer->place, world->view);
    for (uint32_t place = 0; place < self->found.count; place++) {
        const node *seen = &world->nodes[self->found.items[place]];
        const contact *known = contacts_find(&viewer->peer->contacts, seen->peer->id);
        if (seen != viewer && (!known || known->remote.heard_ms == 0))
            return true;
    }
    return false;
}

bool truth_all_neighbours_right(const swarm *world)
{
    g_autofree site *sites = g_new(site, world->count);
    g_autofree const throng_overlay **peers = g_new(const throng_overlay *, world->count);
    g_autofree uint32_t *ring = g_new(uint32_t, world->count);
    uint32_t count = 0;
    for (uint32_t index = 0; index < world->count; index++) {
        if (world->nodes[index].peer) {
            peers[count] = world->nodes[index].peer;
            sites[count++] = world->nodes[index].peer->site;
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        const contact_table *table = &peers[index]->contacts;
        if (delaunay_ring(sites[index], sites, count, ring) != table->ring.count)
            return false;
        for (uint32_t place = 0; place < table->ring.count; place++) {
            const contact *known = contacts_find(table, peers[ring[place]]->id);
            if (!known || !known->neighbour)
                return false;
        }
    }
    return true;
}

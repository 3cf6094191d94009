#include "overlay/sim/oscar.h"

#include "overlay/parcel.h"

#include <stdlib.h>

enum {
    WALK_STEPS = 48,
    SAMPLES = 16,
    MAX_HALVINGS = 16,
    /* A survey is made as often as a peer renews all its links, and at each of its first few
       reviews. */
    REVIEWS_PER_SURVEY = 12,
    EARLY_SURVEYS = 4,
};

struct oscar_survey {
    uint32_t halvings;
    float radii[MAX_HALVINGS + 1]; /* Part n lies between radii[n + 1] and radii[n]. */
    uint32_t members[MAX_HALVINGS][SAMPLES / 2];
};

typedef struct sampled {
    double distance;
    uint32_t index;
} sampled;

static double distance_between(point a, point b)
{
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/* A step needs what a probe does: an origin, a centre, a radius and a count. */
static uint32_t step_bytes(void)
{
    wire_space space;
    buffer out = wire_begin(&space);
    parcel_write(&(parcel){.origin.address = swarm_address(0)}, &out);
    return out.count + WIRE_TAG_BYTES;
}

/* Metropolis and Hastings' rule stops well-linked peers from being favoured. Steps that it or the
   radius refuses cost nothing, as if peers knew each other's degrees. */
uint32_t oscar_walk(oscar *self, uint32_t start, point centre, double radius, rng *random)
{
    uint32_t at = start;
    uint32_t datagrams = 1; /* The answer. */
    for (int step = 0; step < WALK_STEPS && graph_degree(&self->links, at) > 0; step++) {
        uint32_t degree = graph_degree(&self->links, at);
        uint32_t next = graph_links(&self->links, at)[random_below(random, degree)];
        if (distance_between(self->world->nodes[next].place, centre) <= radius &&
            random_below(random, graph_degree(&self->links, next)) < degree) {
            at = next;
            datagrams++;
        }
    }
    self->sampling_bytes += datagrams * step_bytes();
    return at;
}

static int farthest_first(const void *left, const void *right)
{
    const sampled *a = left;
    const sampled *b = right;
    return (a->distance < b->distance) - (a->distance > b->distance);
}

/* Halves until what is left is known directly: a shortcut there would be wasted. */
static void survey(oscar *self, uint32_t own, oscar_survey *found)
{
    graph_refresh(&self->links, self->world, true);
    const node *nodes = self->world->nodes;
    throng_overlay *peer = nodes[own].peer;
    found->halvings = 0;
    found->radii[0] = INFINITY;
    while (found->halvings < MAX_HALVINGS) {
        sampled samples[SAMPLES];
        uint32_t at = own;
        for (int index = 0; index < SAMPLES; index++) {
            at = oscar_walk(self, at, nodes[own].place, found->radii[found->halvings],
                            &peer->random);
            samples[index] = (sampled){
                .distance = distance_between(nodes[at].place, nodes[own].place), .index = at};
        }
        qsort(samples, SAMPLES, sizeof *samples, farthest_first);
        uint32_t strangers = 0;
        for (int index = 0; index < SAMPLES / 2; index++) {
            const throng_overlay *other = nodes[samples[index].index].peer;
            strangers += other && other != peer && !contacts_find(&peer->contacts, other->id);
            found->members[found->halvings][index] = samples[index].index;
        }
        if (strangers < SAMPLES / 4)
            return;
        found->radii[++found->halvings] =
            (float)(samples[SAMPLES / 2 - 1].distance + samples[SAMPLES / 2].distance) / 2;
    }
}

void oscar_plan(void *context, throng_overlay *peer, shortcut_plan *plans)
{
    oscar *self = context;
    const swarm *world = self->world;
    if (!self->surveys)
        self->surveys = memory_new(world->count, sizeof *self->surveys);
    const node *own = peer->context;
    oscar_survey *found = &self->surveys[own - world->nodes];
    uint32_t reviews = peer->shortcuts.reviews;
    if (reviews < EARLY_SURVEYS || (peer->id + reviews) % REVIEWS_PER_SURVEY == 0)
        survey(self, own - world->nodes, found);

    for (uint32_t slot = 0; found->halvings > 0 && slot < peer->shortcuts.count; slot++) {
        uint32_t part = (2 * slot + 1) * found->halvings / (2 * peer->shortcuts.count);
        uint32_t member = found->members[part][random_below(&peer->random, SAMPLES / 2)];
        const throng_overlay *chosen = world->nodes[member].peer;
        if (chosen)
            plans[slot] = (shortcut_plan){.has_target = true, .target = chosen->site};
        const node *linked = swarm_find(world, &peer->shortcuts.slots[slot].remote.card);
        double distance = linked ? distance_between(linked->place, own->place) : 0;
        plans[slot].misplaced =
            distance * 1.5 < found->radii[part + 1] || distance > found->radii[part] * 1.5;
    }
}

void oscar_free(oscar *self)
{
    graph_destroy(&self->links);
    free(self->surveys);
}

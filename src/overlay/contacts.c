#include "overlay/contacts.h"

#include "base/order.h"
#include "overlay/delaunay.h"

#include <stdlib.h>

void contacts_free(contact_table *table)
{
    free(table->all.items);
    free(table->ids.items);
    free(table->ring.items);
}

contact *contacts_find(const contact_table *table, uint64_t id)
{
    for (uint32_t index = 0; index < table->ids.count; index++) {
        if (table->ids.items[index] == id)
            return &table->all.items[index];
    }
    return NULL;
}

contact *contacts_add(contact_table *table, const card *peer)
{
    if (table->all.count == CONTACTS_MAX)
        return NULL;
    *ARRAY_PUSH(table->ids) = peer->id;
    contact *added = ARRAY_PUSH(table->all);
    *added = (contact){.remote.card = *peer, .focus = peer->site};
    return added;
}

void contacts_remove(contact_table *table, contact *gone)
{
    uint32_t gap = gone - table->all.items;
    uint32_t last = table->all.count - 1;
    uint32_t kept = 0;
    for (uint32_t place = 0; place < table->ring.count; place++) {
        uint32_t index = table->ring.items[place];
        if (index != gap)
            table->ring.items[kept++] = index == last ? gap : index;
    }
    table->ring.count = kept;
    table->ring_stale |= gone->neighbour;
    table->all.items[gap] = table->all.items[last];
    table->ids.items[gap] = table->ids.items[last];
    table->all.count = last;
    table->ids.count = last;
}

void contacts_rebuild_ring(contact_table *table, site centre)
{
    site sites[CONTACTS_MAX];
    uint32_t ring[CONTACTS_MAX];
    for (uint32_t index = 0; index < table->all.count; index++) {
        contact *each = &table->all.items[index];
        each->neighbour = false;
        /* A peer that has not answered yet may be dead. It is given our own site, which
           delaunay_ring skips. */
        sites[index] = each->remote.heard_ms ? each->remote.card.site : centre;
    }
    uint32_t count = table->all.count ? delaunay_ring(centre, sites, table->all.count, ring) : 0;
    table->ring.count = 0;
    for (uint32_t place = 0; place < count; place++) {
        *ARRAY_PUSH(table->ring) = ring[place];
        table->all.items[ring[place]].neighbour = true;
    }
    table->ring_stale = false;
}

void contacts_fit_reach(contact_table *table, site centre, double full)
{
    if (table->all.count <= CONTACTS_MAX_IN_REACH) {
        /* Grow back by steps: all at once would bring the whole crowd in again. */
        table->reach = table->reach > 0 ? fmin(full, table->reach * 1.05 + 1) : full;
        return;
    }
    double distances[CONTACTS_MAX];
    for (uint32_t index = 0; index < table->all.count; index++)
        distances[index] = site_distance(centre, table->all.items[index].remote.card.site);
    qsort(distances, table->all.count, sizeof *distances, order_doubles);
    table->reach = fmin(full, distances[CONTACTS_MAX_IN_REACH - 1] + 1);
}

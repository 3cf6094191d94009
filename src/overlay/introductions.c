#include "overlay/introductions.h"

#include "overlay/peer.h"

/* Whether `other` lies in the triangle's corner at `centre`, or along one of its two edges. */
static bool faces(site centre, const card *right, const card *left, const card *other)
{
    if (site_side(centre, right->site, left->site) <= 0)
        return false; /* No triangle, but the outside of the hull. */
    return right->id == other->id || left->id == other->id ||
           (site_side(centre, right->site, other->site) >= 0 &&
            site_side(centre, left->site, other->site) <= 0);
}

static bool flanks(const throng_overlay *peer, uint32_t place, const card *other)
{
    const contact_table *table = &peer->contacts;
    uint32_t count = table->ring.count;
    const card *before = &contacts_neighbour(table, (place + count - 1) % count)->remote.card;
    const card *middle = &contacts_neighbour(table, place)->remote.card;
    const card *after = &contacts_neighbour(table, (place + 1) % count)->remote.card;
    /* On a line there are no triangles, and the one who stands between us is all that counts. */
    bool between = site_side(peer->site, other->site, middle->site) == 0 &&
                   site_distance_squared(middle->site, other->site) <
                       site_distance_squared(peer->site, other->site);
    return between || faces(peer->site, before, middle, other) ||
           faces(peer->site, middle, after, other);
}

void introductions_send(throng_overlay *peer, const card *to, const beat *heard)
{
    wire_space space;
    buffer out = wire_begin(&space);
    const contact_table *table = &peer->contacts;
    for (uint32_t place = 0; place < table->ring.count; place++) {
        uint64_t id = table->ids.items[table->ring.items[place]];
        if (id == to->id || filter_has(heard->filter, heard->filter_size, heard->salt, id))
            continue;
        const contact *each = contacts_neighbour(table, place);
        bool needed = interest_covers(to->site, heard->focus, heard->reach, each) ||
                      ((heard->flags & BEAT_NEIGHBOUR) && flanks(peer, place, to));
        if (needed && remote_trusted(&each->remote) && wire_room(&out) >= WIRE_MAX_CARD_BYTES)
            put_card(&out, &each->remote.card);
    }
    if (out.count > WIRE_HEADER_BYTES)
        peer_send(peer, to, WIRE_INTRODUCTION, &out);
}

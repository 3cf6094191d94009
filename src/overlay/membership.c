#include "overlay/peer.h"

enum {
    URGENT_SEEK_EVERY_MS = 1000,
    ROUTINE_SEEK_EVERY_MS = 30000,
    SEEKS_AFTER_LOSS = 3,
    SETTLE_MS = 1000,
    /* The others around a gap may notice it later than we do, and only then help to close it. */
    SETTLE_AFTER_LOSS_MS = 3000,
    LANDING_PATIENCE_MS = 5000,
};

bool membership_settled(const throng_overlay *peer)
{
    return peer->membership.state == MEMBER_JOINED && peer->now_ms >= peer->membership.settled_ms;
}

static void unsettle(throng_overlay *peer, uint32_t duration_ms)
{
    if (peer->membership.settled_ms < peer->now_ms + duration_ms)
        peer->membership.settled_ms = peer->now_ms + duration_ms;
}

void membership_keep_spare(throng_overlay *peer, const card *other)
{
    membership *self = &peer->membership;
    for (int index = 0; index < MEMBERSHIP_SPARES; index++) {
        if (self->spares[index].id == other->id)
            return;
    }
    self->spares[self->spares_kept++ % MEMBERSHIP_SPARES] = *other;
}

void membership_note_loss(throng_overlay *peer)
{
    membership *self = &peer->membership;
    if (self->urgent_seeks == 0)
        self->seek_ms = peer->now_ms;
    self->urgent_seeks = SEEKS_AFTER_LOSS;
    unsettle(peer, SETTLE_AFTER_LOSS_MS);
}

static const card *any_shortcut(throng_overlay *peer)
{
    const shortcut_table *table = &peer->shortcuts;
    uint32_t start = (uint32_t)random_below(&peer->random, table->count);
    for (uint32_t step = 0; step < table->count; step++) {
        const remote *other = &table->slots[(start + step) % table->count].remote;
        if (remote_trusted(other))
            return &other->card;
    }
    return NULL;
}

/* Shortcuts are known to be alive. Spares and the entry are not, but only they can lead across a
   break in the network once it has healed. */
static void send_seeks(throng_overlay *peer, bool urgent)
{
    membership *self = &peer->membership;
    bool seeking = self->state == MEMBER_SEEKING;
    bool wants_map =
        seeking && peer->shortcuts.strategy.uses_map && peer->gossip.map.cells.count == 0;
    const card *far = urgent ? any_shortcut(peer) : NULL;
    if (far)
        routing_seek(peer, far, wants_map);
    if (self->spares_kept > 0) {
        uint32_t kept =
            self->spares_kept < MEMBERSHIP_SPARES ? self->spares_kept : MEMBERSHIP_SPARES;
        routing_seek(peer, &self->spares[self->seeks_sent % kept], wants_map);
    }
    /* Everyone may have joined through the same peer, so only one routine seek in eight goes to
       it. */
    bool entrys_turn = (peer->id + self->seeks_sent) % 8 == 0;
    if (self->entry.address.port != 0 && (entrys_turn || (urgent && !far)))
        routing_seek(peer, &self->entry, wants_map);
    self->seeks_sent++;
}

void membership_upkeep(throng_overlay *peer)
{
    membership *self = &peer->membership;
    if (self->state == MEMBER_SEEKING && peer->now_ms >= self->give_up_ms)
        self->state = MEMBER_JOINED;
    if (peer->now_ms < self->seek_ms)
        return;
    bool adrift = self->state == MEMBER_SEEKING || peer->contacts.ring.count == 0;
    bool urgent = adrift || self->urgent_seeks > 0;
    send_seeks(peer, urgent);
    if (self->urgent_seeks > 0)
        self->urgent_seeks--;
    self->seek_ms = peer->now_ms + (urgent ? URGENT_SEEK_EVERY_MS : ROUTINE_SEEK_EVERY_MS);
}

static void start_seeking(throng_overlay *peer, uint64_t give_up_ms)
{
    peer->membership.give_up_ms = give_up_ms;
    peer->membership.state = MEMBER_SEEKING;
    peer->membership.seek_ms = peer->now_ms;
    membership_upkeep(peer);
}

void membership_join(throng_overlay *peer, const throng_overlay_address *member)
{
    peer->membership.entry = (card){.address = *member};
    start_seeking(peer, UINT64_MAX);
}

void membership_land(throng_overlay *peer)
{
    /* Every peer that we knew may be gone. We then count as a world of one, but keep seeking. */
    bool joining =
        peer->membership.state == MEMBER_SEEKING && peer->membership.give_up_ms == UINT64_MAX;
    start_seeking(peer, joining ? UINT64_MAX : peer->now_ms + LANDING_PATIENCE_MS);
}

static void put_neighbours(const contact_table *table, buffer *out)
{
    for (uint32_t place = 0; place < table->ring.count; place++) {
        const remote *other = &contacts_neighbour(table, place)->remote;
        if (remote_trusted(other) && wire_room(out) >= WIRE_MAX_CARD_BYTES)
            put_card(out, &other->card);
    }
}

void membership_depart(throng_overlay *peer)
{
    contact_table *table = &peer->contacts;
    /* Our neighbours close the gap among themselves, so they get each other's cards. */
    wire_space spaces[2];
    buffer with_cards = wire_begin(&spaces[0]);
    buffer plain = wire_begin(&spaces[1]);
    put_neighbours(table, &with_cards);
    while (table->all.count > 0) {
        contact *last = &table->all.items[table->all.count - 1];
        peer_send(peer, &last->remote.card, WIRE_GOODBYE, last->neighbour ? &with_cards : &plain);
        membership_keep_spare(peer, &last->remote.card);
        contacts_remove(table, last);
    }
}

bool membership_take_goodbye(throng_overlay *peer, const wire_header *header, cursor *in)
{
    if (!wire_rest_is_cards(in))
        return false;
    contact *gone = contacts_find(&peer->contacts, header->sender.id);
    /* After a short teleport, its greeting from the new place can overtake its goodbye. */
    if (!gone || (int16_t)(header->site_serial - gone->remote.site_serial) < 0)
        return true;
    if (gone->neighbour)
        unsettle(peer, SETTLE_MS);
    contacts_remove(&peer->contacts, gone);
    peer_review_soon(peer);
    return beats_take_introduction(peer, in);
}

void membership_welcome(throng_overlay *peer, const card *seeker, bool wants_map)
{
    const contact_table *table = &peer->contacts;
    wire_space space;
    buffer out = wire_begin(&space);
    const contact *known = contacts_find(table, seeker->id);
    if (!known || !known->neighbour) {
        put_neighbours(table, &out);
        for (uint32_t index = 0; index < table->all.count; index++) {
            const contact *each = &table->all.items[index];
            if (!each->neighbour && remote_trusted(&each->remote) &&
                site_within(each->remote.card.site, seeker->site, table->reach) &&
                wire_room(&out) >= WIRE_MAX_CARD_BYTES)
                put_card(&out, &each->remote.card);
        }
    }
    peer_send(peer, seeker, WIRE_WELCOME, &out);
    if (wants_map)
        gossip_send_map(peer, seeker);
}

bool membership_take_welcome(throng_overlay *peer, const wire_header *header, cursor *in)
{
    if (!beats_take_introduction(peer, in))
        return false;
    beats_greet(peer, &header->sender);
    membership *self = &peer->membership;
    if (self->state == MEMBER_SEEKING) {
        self->state = MEMBER_JOINED;
        unsettle(peer, SETTLE_MS);
        /* Whoever answered may itself be too new to know its surroundings, so ask once more. */
        self->urgent_seeks = 1;
        self->seek_ms = peer->now_ms + URGENT_SEEK_EVERY_MS;
        shortcuts_arrive(peer);
    }
    return true;
}

/* Filling a slot takes a probe routed to the target, an offer of the peers there, and a ping to
   each. The first pong wins, which picks the lowest latency with nothing to store or compare. */
#include "overlay/peer.h"

enum {
    QUIET_MS = 8000,
    REVIEW_EVERY_MS = 10000,
    EARLY_REVIEWS = 3,
    EARLY_REVIEW_EVERY_MS = 2000,
    MAX_CANDIDATES = 8,
};

remote *shortcuts_find(shortcut_table *table, uint64_t id)
{
    for (uint32_t slot = 0; slot < table->count; slot++) {
        if (table->slots[slot].remote.card.id == id)
            return &table->slots[slot].remote;
    }
    return NULL;
}

void shortcuts_arrive(throng_overlay *peer)
{
    peer->shortcuts.reviews = 0;
    peer->shortcuts.review_ms = peer->now_ms + EARLY_REVIEW_EVERY_MS / 2;
}

static void send_ping(throng_overlay *peer, const card *to, uint32_t slot, bool with_gossip)
{
    wire_space space;
    buffer out = wire_begin(&space);
    put_u8(&out, slot);
    put_u16(&out, peer->now_ms);
    if (with_gossip)
        gossip_put_readings(peer, &out);
    peer_send(peer, to, WIRE_PING, &out);
}

static void fit_slot_count(throng_overlay *peer)
{
    shortcut_table *table = &peer->shortcuts;
    double wanted = table->fixed_count;
    if (wanted == 0)
        wanted = fmin(SHORTCUTS_MAX, log2(fmax(1, peer->gossip.map.population)));
    /* Every change shifts all the partitions, so a wavering estimate must not cause one. */
    if (fabs(wanted - table->count) < 0.9)
        return;
    table->count = (uint32_t)round(wanted);
    for (uint32_t slot = table->count; slot < SHORTCUTS_MAX; slot++)
        table->slots[slot] = (shortcut){0};
}

static void review(throng_overlay *peer)
{
    shortcut_table *table = &peer->shortcuts;
    if (table->strategy.uses_map)
        gossip_survey(peer);
    fit_slot_count(peer);
    if (table->count == 0)
        return;
    shortcut_plan plans[SHORTCUTS_MAX] = {0};
    table->strategy.plan(table->strategy.context, peer, plans);

    /* A link can stay in its partition while the crowd there moves, so all are renewed in turn. */
    uint32_t renewed = (peer->id + table->reviews) % table->count;
    for (uint32_t slot = 0; slot < table->count; slot++) {
        shortcut *link = &table->slots[slot];
        bool wanting = link->remote.card.id == 0 || plans[slot].misplaced || slot == renewed;
        link->racing = wanting && plans[slot].has_target;
        if (link->racing)
            routing_probe(peer, plans[slot].target, slot | table->strategy.candidates << 8);
    }
}

void shortcuts_upkeep(throng_overlay *peer)
{
    shortcut_table *table = &peer->shortcuts;
    for (uint32_t slot = 0; slot < table->count; slot++) {
        remote *other = &table->slots[slot].remote;
        if (other->card.id == 0)
            continue;
        remote_verdict verdict = remote_check(other, QUIET_MS, peer->now_ms);
        if (verdict == REMOTE_ASK)
            send_ping(peer, &other->card, slot, true);
        if (verdict == REMOTE_GIVE_UP) {
            membership_keep_spare(peer, &other->card);
            *other = (remote){0};
        }
    }
    if (!table->strategy.plan || peer->now_ms < table->review_ms || peer->contacts.ring.count == 0)
        return;
    review(peer);
    uint32_t pause_ms = ++table->reviews < EARLY_REVIEWS ? EARLY_REVIEW_EVERY_MS : REVIEW_EVERY_MS;
    table->review_ms = peer->now_ms + pause_ms * 3 / 4 + random_below(&peer->random, pause_ms / 2);
}

void shortcuts_answer_probe(throng_overlay *peer, const card *prober, site target, uint32_t request)
{
    uint32_t candidates = request >> 8 & 0xff;
    wire_space space;
    buffer out = wire_begin(&space);
    put_u8(&out, request);
    put_site(&out, target);
    const contact_table *table = &peer->contacts;
    uint32_t start = (uint32_t)random_below(&peer->random, table->ring.count);
    uint32_t offered = 1; /* We are one of them. */
    for (uint32_t step = 0; step < table->ring.count; step++) {
        const remote *other =
            &contacts_neighbour(table, (start + step) % table->ring.count)->remote;
        if (offered < candidates && offered < MAX_CANDIDATES && remote_trusted(other)) {
            put_card(&out, &other->card);
            offered++;
        }
    }
    peer_send(peer, prober, WIRE_OFFER, &out);
}

/* A second link to the same peer would shorten no route. */
static bool would_be_new(throng_overlay *peer, uint64_t id)
{
    return id != peer->id && !contacts_find(&peer->contacts, id) &&
           !shortcuts_find(&peer->shortcuts, id);
}

bool shortcuts_take_offer(throng_overlay *peer, const wire_header *header, cursor *in)
{
    shortcut_table *table = &peer->shortcuts;
    uint32_t slot = take_u8(in);
    site target = take_site(in);
    if (!wire_rest_is_cards(in))
        return false;
    if (slot >= table->count || !table->slots[slot].racing)
        return true;
    if (table->strategy.uses_map)
        gossip_note_empty(peer, target, header->sender.site);
    card candidate = header->sender;
    for (int counted = 0; counted < MAX_CANDIDATES && candidate.id != 0; counted++) {
        if (would_be_new(peer, candidate.id))
            send_ping(peer, &candidate, slot, false);
        candidate = take_card(in);
    }
    return true;
}

bool shortcuts_take_ping(throng_overlay *peer, const wire_header *header, cursor *in)
{
    uint8_t slot = take_u8(in);
    uint16_t stamp = take_u16(in);
    if (!gossip_take_readings(peer, in))
        return false;
    wire_space space;
    buffer out = wire_begin(&space);
    put_u8(&out, slot);
    put_u16(&out, stamp);
    gossip_put_own_density(peer, &out);
    peer_send(peer, &header->sender, WIRE_PONG, &out);
    return true;
}

bool shortcuts_take_pong(throng_overlay *peer, const wire_header *header, cursor *in)
{
    uint32_t slot = take_u8(in);
    uint16_t stamp = take_u16(in);
    if (!gossip_take_density(peer, in, header->sender.site))
        return false;
    if (slot >= peer->shortcuts.count)
        return true;
    shortcut *link = &peer->shortcuts.slots[slot];
    if (link->racing && would_be_new(peer, header->sender.id))
        *link = (shortcut){.remote.card = header->sender};
    if (link->remote.card.id == header->sender.id) {
        remote_note_site(&link->remote, header);
        remote_note_alive(&link->remote, peer->now_ms);
        remote_note_round_trip(&link->remote, stamp, peer->now_ms);
    }
    return true;
}

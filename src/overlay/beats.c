#include "overlay/introductions.h"
#include "overlay/peer.h"

#include <string.h>

enum {
    NEIGHBOUR_BEAT_MS = 1000, /* Routing relies on neighbours, so their death must show soon. */
    OTHER_BEAT_MS = 2500,
    GRACE_MS = 600, /* For a beat that is late. */
};

/* Without this margin, a peer at the edge of the reach would be dropped and met again and again. */
static const double keep_in_reaches = 1.08;

/* What goes to every contact alike. The filter is made when it is first needed. */
typedef struct beat_draft {
    beat common;
    uint8_t filter[FILTER_MAX_BYTES];
} beat_draft;

static void complete_draft(throng_overlay *peer, beat_draft *draft)
{
    const contact_table *table = &peer->contacts;
    draft->common = (beat){
        .flags = site_equal(peer->focus, peer->site) ? 0 : BEAT_TRAVELS,
        .name_size = strlen(peer->name),
        .name = peer->name,
        .focus = peer->focus,
        .reach = (uint32_t)table->reach,
        .salt = (uint8_t)random_next(&peer->random),
        .filter_size = filter_size_for(table->ids.count),
        .filter = draft->filter,
    };
    memset(draft->filter, 0, draft->common.filter_size);
    for (uint32_t index = 0; index < table->ids.count; index++)
        filter_add(draft->filter, draft->common.filter_size, draft->common.salt,
                   table->ids.items[index]);
}

/* A draft starts with its filter NULL. `exchange` is BEAT_ASKS, BEAT_ANSWERS or 0. */
static void send_beat(throng_overlay *peer, beat_draft *draft, contact *to, uint8_t exchange,
                      uint16_t stamp)
{
    if (!draft->common.filter)
        complete_draft(peer, draft);
    beat sent = draft->common;
    sent.flags |= exchange | (to->wanted ? BEAT_WANTS : 0) | (to->neighbour ? BEAT_NEIGHBOUR : 0);
    sent.stamp = stamp;
    wire_space space;
    buffer out = wire_begin(&space);
    beat_write(&sent, peer->site, &out);
    peer_send(peer, &to->remote.card, WIRE_BEAT, &out);
    to->told_ms = peer->now_ms;
    to->told_serial = peer->site_serial;
    to->told_neighbour = to->neighbour;
}

static bool wants(const throng_overlay *peer, const contact *other)
{
    double reach = peer->contacts.reach * (other->wanted ? keep_in_reaches : 1);
    return other->neighbour || other->remote.heard_ms == 0 ||
           interest_covers(peer->site, peer->focus, reach, other);
}

/* Returns false when the contact is to be dropped. */
static bool tend(throng_overlay *peer, beat_draft *draft, contact *other)
{
    bool was_wanted = other->wanted;
    other->wanted = wants(peer, other);
    uint32_t period_ms = other->neighbour ? NEIGHBOUR_BEAT_MS : OTHER_BEAT_MS;
    /* A contact whose name is unknown is asked to answer at once, since an answer carries the
       name. */
    uint32_t quiet_ms = other->named ? period_ms + GRACE_MS : 0;
    remote_verdict verdict = remote_check(&other->remote, quiet_ms, peer->now_ms);
    if (verdict == REMOTE_GIVE_UP) {
        if (other->neighbour)
            membership_note_loss(peer);
        return false;
    }
    bool kept = other->wanted || other->wants_us;
    bool changed = other->wanted != was_wanted || (other->neighbour && !other->told_neighbour);
    bool due =
        other->told_serial != peer->site_serial || peer->now_ms - other->told_ms >= period_ms;
    if (verdict == REMOTE_ASK && kept)
        send_beat(peer, draft, other, BEAT_ASKS, (uint16_t)peer->now_ms);
    else if (other->remote.heard_ms != 0 && (changed || (kept && due)))
        send_beat(peer, draft, other, 0, 0);
    return kept;
}

void beats_upkeep(throng_overlay *peer)
{
    contact_table *table = &peer->contacts;
    if (table->ring_stale)
        contacts_rebuild_ring(table, peer->site);
    beat_draft draft;
    draft.common.filter = NULL;
    for (uint32_t index = 0; index < table->all.count;) {
        contact *other = &table->all.items[index];
        if (tend(peer, &draft, other)) {
            index++;
            continue;
        }
        if (other->remote.heard_ms != 0)
            membership_keep_spare(peer, &other->remote.card);
        contacts_remove(table, other);
    }
    if (table->ring_stale)
        peer_review_soon(peer);
}

void beats_greet(throng_overlay *peer, const card *stranger)
{
    if (stranger->id == peer->id || contacts_find(&peer->contacts, stranger->id))
        return;
    /* The greeting waits a moment, so that its filter holds all who were introduced together. */
    if (contacts_add(&peer->contacts, stranger))
        peer_review_soon(peer);
}

bool beats_take_introduction(throng_overlay *peer, cursor *in)
{
    if (!wire_rest_is_cards(in))
        return false;
    while (in->left > 0) {
        card stranger = take_card(in);
        beats_greet(peer, &stranger);
    }
    return true;
}

static void note_beat(throng_overlay *peer, contact *sender, const wire_header *header,
                      const beat *heard)
{
    bool is_new = sender->remote.heard_ms == 0;
    peer->contacts.ring_stale |= remote_note_site(&sender->remote, header) || is_new;
    remote_note_alive(&sender->remote, peer->now_ms);
    if (header->site_serial == sender->remote.site_serial) {
        sender->focus = heard->focus;
        sender->wants_us = heard->flags & BEAT_WANTS;
    }
    if (heard->flags & BEAT_ANSWERS)
        remote_note_round_trip(&sender->remote, heard->stamp, peer->now_ms);
    if (heard->name) {
        memcpy(sender->name, heard->name, heard->name_size);
        sender->name[heard->name_size] = '\0';
        sender->named = true;
    }
    if (site_equal(header->sender.site, peer->site))
        peer_step_aside(peer);
    if (is_new)
        peer_review_soon(peer);
}

bool beats_take_beat(throng_overlay *peer, const wire_header *header, cursor *in)
{
    beat heard;
    if (!beat_read(&heard, header->sender.site, in))
        return false;
    contact *sender = contacts_find(&peer->contacts, header->sender.id);
    if (!sender && (heard.flags & (BEAT_WANTS | BEAT_ASKS)))
        sender = contacts_add(&peer->contacts, &header->sender);
    if (!sender)
        return true;
    note_beat(peer, sender, header, &heard);

    if (heard.flags & BEAT_ASKS) {
        if (peer->contacts.ring_stale)
            contacts_rebuild_ring(&peer->contacts, peer->site);
        sender->wanted = wants(peer, sender);
        beat_draft draft;
        draft.common.filter = NULL;
        send_beat(peer, &draft, sender, BEAT_ANSWERS, heard.stamp);
    }
    if (heard.flags & BEAT_WANTS)
        introductions_send(peer, &header->sender, &heard);
    return true;
}

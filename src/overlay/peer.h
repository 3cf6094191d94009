/* A peer's whole state, for the files that each run one part of its protocol. */
#pragma once

#include "base/random.h"
#include "overlay/beats.h"
#include "overlay/contacts.h"
#include "overlay/gossip.h"
#include "overlay/interest.h"
#include "overlay/membership.h"
#include "overlay/motion.h"
#include "overlay/routing.h"
#include "overlay/shortcuts.h"

struct throng_overlay {
    uint64_t id;
    wire_key key;
    void (*send)(void *context, const throng_overlay_address *to, const uint8_t *bytes,
                 size_t size);
    void (*deliver)(void *context, const throng_overlay_message *message);
    void *context;
    rng random;

    uint64_t now_ms; /* The host's time plus PEER_EPOCH_MS. */
    uint64_t due_ms, upkeep_ms, announced_ms;

    site place; /* Where the avatar is. */
    site site;  /* Where we last said it is. All geometry uses this, as the others must. */
    site focus;
    site jitter; /* The low bits of our site, which keep peers on the same spot distinct. */
    uint16_t site_serial;
    double sites_per_unit;
    double view, precision; /* In sites. */
    bool prefetches;
    motion motion;
    char name[THRONG_OVERLAY_MAX_NAME + 1];

    contact_table contacts;
    routing routing;
    gossip gossip;
    membership membership;
    shortcut_table shortcuts;
};

/* Added to the host's clock, so that 0 can mean "never" and no age reaches back before it. */
enum { PEER_EPOCH_MS = 1000000 };

/* Seals and sends a body, which can then be sent again. Returns the size of the datagram. */
uint32_t peer_send(throng_overlay *peer, const card *to, wire_type type, const buffer *body);

void peer_wake_by(throng_overlay *peer, uint64_t time_ms);
/* The contacts changed in a way that should not wait for the regular upkeep. */
void peer_review_soon(throng_overlay *peer);
/* Another peer has our very site, so draws new low bits for it. */
void peer_step_aside(throng_overlay *peer);

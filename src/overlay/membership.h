/* Finding our place in the overlay, and giving it up. One exchange does the finding: a seek is
   routed to our own site, and the peer where it ends welcomes us with those around it. It serves to
   join, to land after a teleport, and to rejoin parts of a world that lost sight of each other. */
#pragma once

#include "overlay/wire.h"

enum { MEMBERSHIP_SPARES = 16 };

typedef enum membership_state { MEMBER_JOINED, MEMBER_SEEKING, MEMBER_LEFT } membership_state;

typedef struct membership {
    membership_state state;
    card entry; /* The address that we joined by; its port is 0 in a world's founder. */
    card spares[MEMBERSHIP_SPARES]; /* Peers that we no longer keep a link to. */
    uint32_t spares_kept;
    uint32_t seeks_sent;
    uint32_t urgent_seeks;
    uint64_t seek_ms;
    uint64_t give_up_ms; /* When to stop waiting for a welcome. */
    uint64_t settled_ms; /* Until then, our ring may lack someone. */
} membership;

void membership_join(throng_overlay *peer, const throng_overlay_address *member);
/* Says goodbye to all contacts, and forgets them. */
void membership_depart(throng_overlay *peer);
/* Seeks our new place after a teleport. */
void membership_land(throng_overlay *peer);
void membership_upkeep(throng_overlay *peer);
bool membership_settled(const throng_overlay *peer);

void membership_keep_spare(throng_overlay *peer, const card *other);
/* A neighbour fell silent. If many did, those left around us may be cut off from the rest. */
void membership_note_loss(throng_overlay *peer);

/* A seek ended here. */
void membership_welcome(throng_overlay *peer, const card *seeker, bool wants_map);
bool membership_take_welcome(throng_overlay *peer, const wire_header *header, cursor *in);
bool membership_take_goodbye(throng_overlay *peer, const wire_header *header, cursor *in);

/* Greedy routing: each hop hands a parcel to the link nearest its target, until none is nearer. */
#pragma once

#include "base/memory.h"
#include "overlay/recent.h"
#include "overlay/wire.h"

typedef struct held_parcel held_parcel;

typedef struct routing {
    ARRAY(held_parcel) held; /* Awaiting an acknowledgement, or a way forward. */
    recent_set seen;
    uint32_t last_serial;
    uint16_t last_receipt;
} routing;

void routing_clear(routing *self);
/* Sends again, or by another way, what was not acknowledged in time. */
void routing_retry(throng_overlay *peer);

/* An application's message: to the peer nearest `target` or, with a radius, to all within it. */
bool routing_send(throng_overlay *peer, site target, const double *radius, const void *payload,
                  size_t size, throng_error *error);
/* Has the peer nearest `target` offer itself as a shortcut. */
void routing_probe(throng_overlay *peer, site target, uint32_t request);
/* Has the peer nearest us, as far as `via` can find it, welcome us. */
void routing_seek(throng_overlay *peer, const card *via, bool wants_map);

/* Where a message would go from here, or NULL if it would stay. */
const card *routing_next_hop(const throng_overlay *peer, site target, bool with_shortcuts);

bool routing_take_parcel(throng_overlay *peer, const wire_header *header, cursor *in);
bool routing_take_ack(throng_overlay *peer, const wire_header *header, cursor *in);

/* Feeds the density map: our own readings, and those that ride on pings and pongs. */
#pragma once

#include "overlay/density_map.h"
#include "overlay/wire.h"

typedef struct gossip {
    density_map map;
    float own_density; /* 0 while we have no neighbours. */
    float allowance;   /* Bytes that we may still send. */
    uint64_t allowance_ms;
    uint64_t bytes_sent; /* Everything that was sent for the map's sake. */
} gossip;

/* Reads the density around us, and tidies the map. */
void gossip_survey(throng_overlay *peer);
/* A probe showed that nobody is nearer to `place` than `nearest`. */
void gossip_note_empty(throng_overlay *peer, site place, site nearest);

/* Each of these adds to the end of a datagram, if the allowance permits. */
void gossip_put_readings(throng_overlay *peer, buffer *out);
void gossip_put_own_density(throng_overlay *peer, buffer *out);
/* Gives a newcomer the whole map, outside the allowance. */
void gossip_send_map(throng_overlay *peer, const card *newcomer);

/* Each reads the rest of a datagram, and returns false if it is malformed. */
bool gossip_take_readings(throng_overlay *peer, cursor *in);
bool gossip_take_density(throng_overlay *peer, cursor *in, site place);

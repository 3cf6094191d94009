/* Keeping in touch with the peers around us. A beat says where we are, whether we want the other's
   beats, and whom we know. Whoever gets one introduces the neighbours of its own that we lack. */
#pragma once

#include "overlay/wire.h"

/* Decides whom we want, sends the beats that are due, and drops the rest and the silent. */
void beats_upkeep(throng_overlay *peer);
/* Asks a peer to answer, unless it is a contact already. It is not used for routing until it
   does. */
void beats_greet(throng_overlay *peer, const card *stranger);

bool beats_take_beat(throng_overlay *peer, const wire_header *header, cursor *in);
/* Greets each of the cards in the rest of a datagram. */
bool beats_take_introduction(throng_overlay *peer, cursor *in);

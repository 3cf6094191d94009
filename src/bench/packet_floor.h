/* The least that a server can spend on a player in a tick: one seal, one send, one receive and one
   open, with a socket for each player as in the real thing. */
#pragma once

#include <stdint.h>

/* In microseconds; or NAN if a socket cannot be had, or a packet is lost. */
double packet_floor_us(uint32_t players, uint32_t snapshot_bytes);

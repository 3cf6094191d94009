/* Simulated faults of the link between a mirror and all its players, in real time. */
#pragma once

#include "platform/net/link_faults.h"

#include <uv.h>

typedef struct bad_link bad_link;

/* NULL if there are no faults. The functions below take that for a link with no delay. */
bad_link *bad_link_open(uv_loop_t *loop, const link_faults *each_way, uint64_t seed);
/* The loop must run once more to finish closing it. */
void bad_link_close(bad_link *link);

void bad_link_carry(bad_link *link, payload_receiver *arrive, void *to, const uint8_t *payload,
                    size_t size);
/* Call before `to` is freed. */
void bad_link_forget(bad_link *link, const void *to);

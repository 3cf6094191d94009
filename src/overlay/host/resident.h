/* A real peer: the protocol core on a UDP socket, with an avatar that walks and talks. It uses the
   core as a game would, through the public header alone. */
#pragma once

#include "overlay/host/chat.h"
#include "platform/net/udp.h"

typedef struct resident_options {
    address listen;
    const address *join;            /* NULL founds a world. */
    throng_overlay_options overlay; /* With the name, world size and view; without callbacks. */
} resident_options;

typedef struct resident resident;

/* Returns NULL on failure. Either way, the loop must run to its end before resident_free. */
resident *resident_open(uv_loop_t *loop, const resident_options *options, throng_error *error);
/* Says goodbye. Both accept NULL. */
void resident_close(resident *self);
void resident_free(resident *self);

address resident_address(const resident *self);
bool resident_joined(const resident *self);

void resident_walk_to(resident *self, double x, double y);
void resident_halt(resident *self);
void resident_teleport(resident *self, double x, double y);
/* To everyone in view or, given a `place` of x and y, to the one player nearest it. */
bool resident_say(resident *self, const char *text, const double *place, throng_error *error);

/* Where it is and who is near, with the chat after line `*chat_seen`, which this advances. */
json_t *resident_describe(const resident *self, uint64_t *chat_seen);

/* A beat as bytes. */
#pragma once

#include "overlay/filter.h"
#include "overlay/wire.h"

enum {
    BEAT_WANTS = 1,     /* Send me your beats. Adds the reach, and the filter of whom I know. */
    BEAT_NEIGHBOUR = 2, /* I take you for a Delaunay neighbour. */
    BEAT_ASKS = 4,      /* Answer at once. Adds a stamp and the name. */
    BEAT_ANSWERS = 8,   /* Adds the stamp that was asked with, and the name. */
    BEAT_TRAVELS = 16,  /* Adds the focus. */
};

typedef struct beat {
    uint8_t flags;
    uint16_t stamp;
    uint8_t name_size;
    const char *name;
    site focus;
    uint32_t reach;
    uint8_t salt;
    uint32_t filter_size;
    const uint8_t *filter;
} beat;

void beat_write(const beat *sent, site sender, buffer *out);
/* Reads the rest of a datagram, and points the name and the filter into it. */
bool beat_read(beat *received, site sender, cursor *in);

/* --latency, --jitter and --loss, which simulate a bad link. */
#pragma once

#include "platform/net/link_faults.h"

#include <glib.h>

typedef struct link_flags {
    double latency_ms, jitter_ms, loss_percent;
} link_flags;

/* Adds them to a command's flags. */
/* clang-format off */
#define LINK_FLAGS(into)                                                                           \
    {"latency", 0, 0, G_OPTION_ARG_DOUBLE, &(into).latency_ms,                                     \
     "Simulate a link: add this to each round trip", "MS"},                                        \
    {"jitter", 0, 0, G_OPTION_ARG_DOUBLE, &(into).jitter_ms,                                       \
     "Delay each packet by up to this much more", "MS"},                                           \
    {"loss", 0, 0, G_OPTION_ARG_DOUBLE, &(into).loss_percent,                                      \
     "Lose this share of the packets, each way", "PERCENT"}
/* clang-format on */

/* Gives the faults of each direction. Returns false after printing which flag is out of range. */
bool link_flags_read(const link_flags *flags, link_faults *each_way);

#pragma once

#include "cli/world/hosting.h"

#define Q3_DEFAULT_UDP "127.0.0.1:27960"

/* The flags that `run` passes on to its mirrors. */
typedef struct q3_mirror_flags {
    double delay_seconds;
    int most_viewers;
    gboolean public_queries;
} q3_mirror_flags;

enum { Q3_DEFAULT_VIEWERS = 4096 };

// clang-format off
#define Q3_MIRROR_FLAGS(into)                                                                      \
    {"delay", 0, 0, G_OPTION_ARG_DOUBLE, &(into).delay_seconds,                                    \
     "Show spectators the match this late (0)", "SECONDS"},                                        \
    {"max-viewers", 0, 0, G_OPTION_ARG_INT, &(into).most_viewers,                                  \
     "Let at most N clients on a mirror (4096)", "N"},                                             \
    {"public-queries", 0, 0, G_OPTION_ARG_NONE, &(into).public_queries,                            \
     "Answer server browsers beyond the local network, from a small ration"}
// clang-format on

/* Returns false after printing what was wrong. */
bool q3_check_mirror_flags(const q3_mirror_flags *flags);

int quake_bots_command(int argc, char **argv);
int quake_mirror_command(int argc, char **argv);
int quake_run_command(int argc, char **argv);

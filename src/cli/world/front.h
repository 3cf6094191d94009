/* The flags for how players reach a server: --cert, --key and --advertise. */
#pragma once

#include "server/host.h"

typedef struct front_flags {
    tls_files tls;
    char *advertise;
} front_flags;

// clang-format off
#define TLS_FLAGS(into)                                                                            \
    {"cert", 0, 0, G_OPTION_ARG_FILENAME, &(into).tls.cert,                                        \
     "Serve HTTPS and WSS, with this certificate chain", "FILE"},                                  \
    {"key", 0, 0, G_OPTION_ARG_FILENAME, &(into).tls.key, "Its private key", "FILE"}
#define FRONT_FLAGS(into)                                                                          \
    TLS_FLAGS(into),                                                                               \
    {"advertise", 0, 0, G_OPTION_ARG_STRING, &(into).advertise,                                    \
     "Send players to this public name or address, or to this proxy's URL", "HOST"}
// clang-format on

/* Call before any thread starts. The options then point into the flags. */
bool front_flags_read(const front_flags *flags, host_options *options, throng_error *error);
void front_flags_release(front_flags *flags);

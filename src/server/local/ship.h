/* Shipping a game's folder to a director, for `throng admin deploy` and `--watch`. */
#pragma once

#include "server/release/pack.h"

typedef struct ship_target {
    const char *url, *key, *author;
} ship_target;

typedef struct ship_options {
    const char *folder;
    const char *settings;    /* NULL keeps those of the running release. */
    const char *data_folder; /* To leave out of the page. */
    bool is_dry;
} ship_options;

/* Builds the folder if need be, and sends what the director lacks. Returns the record of the
   deploy once that has ended, which may say that it was refused; or NULL. Release `packed` in any
   case. */
json_t *ship_folder(const ship_target *target, const ship_options *options, packed_release *packed,
                    throng_error *error);
/* The same, for a rollback. */
json_t *ship_rollback(const ship_target *target, bool is_dry, bool is_forced, throng_error *error);

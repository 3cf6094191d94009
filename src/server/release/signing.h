/* Whoever can write to the log must not choose what code runs. So an order is signed for one world,
   and numbered above all before it. Beside a world's shelf lies the newest order that has run from
   there, which keeps earlier ones from running again. */
#pragma once

#include "model/wire/layout.h"

enum { RELEASE_KEY_BYTES = 32 };

/* Both keys follow from the cluster key. Nodes are given only the public one. */
void release_derive_key(const uint8_t *cluster_key, uint8_t *public_key);
/* Gives it its number too, which is above `follows` and the shelf's newest, whatever the date. */
void release_sign(release_order *order, const char *shelf, uint64_t follows,
                  const uint8_t *cluster_key);
bool release_is_genuine(const release_order *order, const char *shelf, const uint8_t *public_key);

/* Release it with g_free. */
char *release_newest_path(const char *shelf);
/* Whether a later order, for other files, has run from this shelf. */
bool release_is_superseded(const release_order *order, const char *shelf,
                           const uint8_t *public_key);
/* Makes it the newest, if it is genuine and none is later. */
void release_note_running(const release_order *order, const char *shelf, const uint8_t *public_key);

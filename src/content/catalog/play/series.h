/* Puzzles that a player asks for: by a link, from a pack, or as the puzzle of the day. Each of
   those is a series, in which a player has one open attempt at a puzzle, and has solved it or not.
 */
#pragma once

#include "content/catalog/call.h"
#include "content/catalog/play/deal.h"

/* These answer `next`, within its transaction. */
catalog_reply series_offer_link(catalog *self, const char *player, const char *id);
/* The first that the player has not solved or, unless it is 0, the one at `place`. */
catalog_reply series_offer_pack(catalog *self, const char *player, const char *pack, int64_t place);
catalog_reply series_offer_daily(catalog *self, const char *player, catalog_kind *kind);

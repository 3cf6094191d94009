/* Choosing a puzzle for a player, and beginning an attempt. All need a write transaction. */
#pragma once

#include "content/catalog/puzzles.h"
#include "content/catalog/records.h"

typedef struct dealer {
    catalog *library;
    catalog_kind *kind;
    const char *name; /* The player's. */
    player_record player;
} dealer;

dealer dealer_for(catalog *library, catalog_kind *kind, const char *name);

/* The player's open attempt, or a new one by the kind's rule or, unless it is 0, at `level`.
   Returns its number, or 0 if nothing is new to them. */
int64_t dealer_deal(dealer *self, uint32_t level);

/* Begins an attempt at a puzzle that the player asked for, beside any that they were dealt. */
int64_t dealer_give(dealer *self, const stored_puzzle *puzzle);

/* What a catalog makes at once, in this process, so that no player finds it empty. */
#pragma once

#include "content/catalog/catalog.h"

/* Makes the lowest levels of a kind that has no puzzles at all, and the beginners' puzzles of one
   that lacks them. Uses transactions of its own. */
bool first_stock_make(catalog *self, catalog_kind *kind, throng_error *error);

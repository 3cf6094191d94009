/* The players' routes. */
#pragma once

#include "content/catalog/call.h"

/* Within the caller's write transaction, after catalog_follow, so that many can share a commit. */
catalog_handler play_next, play_answer, play_give_up, play_for_game;
/* In transactions of their own. */
catalog_handler play_hint, play_history, play_list_packs, play_read_shared;

/* All that is held about a player, in transactions of their own. The first gives an array with
   their history at each kind that they have played, or NULL. */
json_t *play_export(catalog *self, const char *name, throng_error *error);
bool play_erase(catalog *self, const char *name, throng_error *error);

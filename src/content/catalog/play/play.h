/* The players' routes. */
#pragma once

#include "content/catalog/call.h"

/* Within the caller's write transaction, after catalog_follow, so that many can share a commit. */
catalog_handler play_next, play_answer, play_give_up, play_for_game;
/* In transactions of their own. */
catalog_handler play_hint, play_history, play_list_packs, play_read_shared;

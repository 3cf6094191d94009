/* What the store has of an account. These are for within a transaction. */
#pragma once

#include "cluster/keeper/keeper.h"

/* The one that is in force at this time. */
account_ban stored_ban_read(store *kept, const loaded_game *game, const char *account,
                            uint64_t unix_us);
/* False if it is damaged. An account with no stored avatar gives an empty family. */
bool stored_avatar_read(store *kept, const loaded_game *game, const char *account, cursor *family);
/* Names that row to an operator. Free it with g_free. */
char *stored_avatar_describe(const char *account);

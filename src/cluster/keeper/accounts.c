#include "cluster/keeper/accounts.h"

#include "model/entities/family.h"

account_ban stored_ban_read(store *kept, const loaded_game *game, const char *account,
                            uint64_t unix_us)
{
    account_ban ban = {0};
    store_rows *row = STORE_QUERY(
        kept,
        "SELECT until, reason FROM world_bans WHERE world = $1 AND account = $2 AND until > $3",
        sql_text(game->name), sql_text(account), sql_integer((int64_t)unix_us));
    if (store_next(row)) {
        ban.until_us = store_integer(row, 0);
        g_strlcpy(ban.reason, store_text(row, 1), sizeof ban.reason);
    }
    return ban;
}

bool stored_avatar_read(store *kept, const loaded_game *game, const char *account, cursor *family)
{
    store_rows *row = STORE_QUERY(kept,
                                  "SELECT family, checksum = sha256(family) FROM world_avatars "
                                  "WHERE world = $1 AND account = $2",
                                  sql_text(game->name), sql_text(account));
    *family = (cursor){0};
    if (!store_next(row))
        return true;
    cursor stored = store_blob(row, 0);
    if (!store_integer(row, 1) || !family_is_avatar_of(stored, game->schema, account))
        return false;
    *family = stored;
    return true;
}

char *stored_avatar_describe(const char *account)
{
    return g_strdup_printf("the avatar of '%s'", account);
}

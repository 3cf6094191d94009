#include "cluster/keeper/stored_avatars.h"

#include "model/entities/family.h"

bool stored_avatar_read(const account_book *book, const char *account, uint32_t character,
                        cursor *family)
{
    store_rows *row = STORE_QUERY(book->kept,
                                  "SELECT family, checksum = sha256(family) FROM world_avatars "
                                  "WHERE world = $1 AND account = $2",
                                  book->world, sql_text(character_key_of(account, character).text));
    *family = (cursor){0};
    if (!store_next(row))
        return true;
    cursor stored = store_blob(row, 0);
    if (!store_integer(row, 1) || !family_is_avatar_of(stored, book->game->schema, account))
        return false;
    *family = stored;
    return true;
}

char *stored_avatar_describe(const char *account, uint32_t character)
{
    return character > 1 ? g_strdup_printf("the avatar of character %u of '%s'", character, account)
                         : g_strdup_printf("the avatar of '%s'", account);
}

/* Reading a character's avatar from the store. */
#pragma once

#include "cluster/accounts/book.h"
#include "model/wire/ticket.h"

/* Within a transaction. False if it is damaged. One that has none gives an empty family. */
bool stored_avatar_read(const account_book *book, const char *account, uint32_t character,
                        cursor *family);
/* Names that row to an operator. Free it with g_free. */
char *stored_avatar_describe(const char *account, uint32_t character);

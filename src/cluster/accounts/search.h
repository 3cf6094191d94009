/* Finding accounts by any part of a character's name.

   The store holds every ending of every name, in order. The names that contain some text are those
   with an ending that begins with it, which is one range of that table. So a page costs the same
   however many accounts there are, and however common or rare the text is. */
#pragma once

#include "cluster/accounts/book.h"

enum { MAX_FOLDED_BYTES = 128 };

/* A name without its case, accents, characters that do not show, and extra spaces. */
typedef struct folded_name {
    char text[MAX_FOLDED_BYTES + 1];
} folded_name;

folded_name search_fold(const char *name);

/* As bytes, which no collation reorders. */
static inline sql_value sql_folded(const folded_name *name)
{
    return sql_blob(name->text, strlen(name->text));
}

/* Appends up to `most` accounts to an array, each once in all the pages: the one whose id is
   `text`, and those with it in a name. Empty text gives all, in order of id. `after` is NULL or
   what the last page returned. Returns NULL after the last page; free anything else with g_free. */
char *search_accounts(const account_book *book, const char *text, const char *after, uint32_t most,
                      json_t *found);

/* Lists some of the names that are new or have changed. */
void search_catch_up(const account_book *book);
/* Takes out a character, whose name was listed as this. */
void search_forget(const account_book *book, int64_t id, cursor indexed);

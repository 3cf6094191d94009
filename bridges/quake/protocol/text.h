/* The protocol's text: commands made of words, and info strings such as \name\Ann\rate\25000. */
#pragma once

#include "quake/protocol/protocol.h"

#include <glib.h>

/* What comes before the text of a packet that belongs to no connection. */
#define Q3_CONNECTIONLESS "\xff\xff\xff\xff"

/* Messages carry no % and no byte above 127. Turns those into dots, and returns `text`. */
char *q3_clean_text(char *text);

/* The words of a command. Quotes keep words together, and cannot be escaped. */
GStrv q3_split(const char *command);
/* "" past the last. */
const char *q3_word(GStrv words, int index);
/* False unless all of `text` is a number from `low` to `high`. */
bool q3_parse_number(const char *text, int64_t low, int64_t high, int32_t *number);

/* Keys are in any letter case. An absent one gives "", or `absent`. Free texts with g_free. */
char *q3_info_text(const char *info, const char *key);
int32_t q3_info_number(const char *info, const char *key, int32_t absent);
/* Puts the key first, and leaves no other of that name. */
char *q3_info_with(const char *info, const char *key, const char *value);

/* Whether `typed` is this player's slot, or name with or without its colour codes. */
bool q3_names_player(const char *typed, int slot, const char *name);

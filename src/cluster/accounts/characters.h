/* An account's characters. They are numbered from 1, and no number is given twice. */
#pragma once

#include "cluster/accounts/book.h"
#include "model/wire/ticket.h"

/* Each as {character, name, made, played}, in order of number. */
json_t *characters_list(const account_book *book, const char *account);

/* The number of the one with this name, or 0. */
uint32_t characters_find(const account_book *book, const char *account, const char *name);
/* The number of the one with this number, or else of that with this name, or else of the one last
   played. 0 if the account has none. */
uint32_t characters_choose(const account_book *book, const char *account, uint32_t number,
                           const char *name);

/* The account must be enrolled. Gives the number; or 0, if the world's rules forbid it. */
uint32_t characters_create(const account_book *book, const char *account, const char *name,
                           throng_error *error);
/* For one from version 1, whose name is not known. Leaves any other as it is. */
bool characters_name_if_nameless(const account_book *book, const join_ticket *ticket,
                                 throng_error *error);
void characters_note_visit(const account_book *book, const join_ticket *ticket);

/* Frees its name at once. Its avatar goes later, as erasure.h says. False if there is none. */
bool characters_delete(const account_book *book, const char *account, uint32_t number);

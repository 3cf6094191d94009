/* Changed rows, kept in memory and made durable by appending them to one table.

   A deal changes a player, a puzzle and what the player has met: three rows, each on a page of its
   own somewhere in a large file. Writing those pages at each commit costs more than all else. So a
   commit appends the new values to `catalog_journal`, and the rows themselves are written later,
   in laps through the keys in order, so that neighbours share a page.

   Every connection applies the entries that others have appended before it reads a value. Writers
   take turns, so all agree on what is still unwritten, and any of them carries on the lap.

       entry  := key key change*    After the changes, the rows from one key up to the other were
                                    written to their tables.
       change := key blob           The row's new value.
       key    := varint varint varint

   All but journal_new, journal_free and journal_forget belong within a transaction. */
#pragma once

#include "platform/store/store.h"

typedef struct journal journal;

/* Ordered by these fields, none of which is negative. */
typedef struct journal_key {
    int64_t table, row, part;
} journal_key;

/* Writes a value to its table. It may be given the same one twice. */
typedef void journal_writer(store *kept, journal_key key, cursor value);

journal *journal_new(store *kept, journal_writer *write);
void journal_free(journal *self);

/* Call at the start of each transaction. */
void journal_begin(journal *self);
/* Call just before the commit. */
void journal_append(journal *self);
/* Call if the transaction was undone, or may have been. */
void journal_forget(journal *self);

/* False if the table's own row is up to date. The value lasts until the next change. */
bool journal_find(journal *self, journal_key key, cursor *value);
/* Moves `key` on to the first unwritten one that is not below it. False if there is none. */
bool journal_seek(journal *self, journal_key *key);
void journal_put(journal *self, journal_key key, cursor value);
/* Brings every table up to date, for queries that go through all their rows. */
void journal_write_all(journal *self);

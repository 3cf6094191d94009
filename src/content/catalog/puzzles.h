/* The catalog's puzzles: adding them, reading them, and keeping the indexes in memory up to date.
   All need a transaction, unless they say that they make their own. */
#pragma once

#include "content/catalog/catalog.h"

/* Shelves the puzzles that anyone has added since the last call. Call it before adding any. */
void catalog_follow(catalog *self);
/* The same, in a transaction of its own. */
bool catalog_shelve(catalog *self, throng_error *error);
/* Brings kind->designed up to date. */
void catalog_follow_designed(catalog *self, catalog_kind *kind);

/* Returns false if the catalog has that id already. That puzzle then becomes designed or retired if
   this one is, and takes its name if it has none. `task` is the one that found it, or 0. */
bool catalog_add(catalog *self, catalog_kind *kind, const card *puzzle, int64_t task);
/* Adds them in transactions of its own, short enough for players not to notice. */
bool catalog_add_all(catalog *self, catalog_kind *kind, const GArray *cards, int64_t task,
                     uint64_t *added, throng_error *error);
bool catalog_has_stock(catalog *self, const catalog_kind *kind);

/* What dealing needs of a puzzle. */
typedef struct stored_puzzle {
    int64_t number; /* 0 if there is no such puzzle. */
    int64_t twin;
    bool is_designed, is_retired;
    card_traits traits;
} stored_puzzle;

stored_puzzle catalog_read_puzzle(catalog *self, int64_t number);
/* By its id, or its board in any rotation. */
stored_puzzle catalog_find_puzzle(catalog *self, const catalog_kind *kind, const char *id);
/* The kind whose name an id begins with, or NULL. Needs no transaction. */
catalog_kind *catalog_kind_of_id(catalog *self, const char *id);

/* A condition that an index serves: the puzzle is designed or retired. */
#define CATALOG_IS_CURATED "is_designed + is_retired > 0"

/* For a query that goes to catalog_read_traits. */
#define CATALOG_TRAITS                                                                             \
    "z.difficulty, z.alternatives, z.is_unique, z.level, z.pieces, z.pieces_used, z.skill_moves,"  \
    " z.busiest, z.directions"
card_traits catalog_read_traits(store_rows *rows, int first_column);

/* For a query of `catalog_puzzles z` that goes to catalog_entry_json. */
#define CATALOG_ENTRY                                                                              \
    "z.name, z.number, z.id, z.board, z.caps, z.solution, z.is_designed, "                         \
    "z.is_retired, " CATALOG_TRAITS
/* All that a designer sees of a puzzle. */
json_t *catalog_entry_json(catalog *self, catalog_kind *kind, store_rows *rows);
/* The same by number, or null. */
json_t *catalog_read_entry(catalog *self, catalog_kind *kind, int64_t number);

/* The puzzle catalog: stock, players and attempts in the store.

   The store holds the truth, so any number of threads and processes may each open the same catalog.
   One `catalog` belongs to one thread at a time. */
#pragma once

#include "content/catalog/options.h"
#include "content/catalog/shelves.h"
#include "platform/store/store.h"

enum { CATALOG_MAX_KINDS = 3 };

/* What decides a player's next puzzle. */
typedef enum catalog_rule { RULE_RATING, RULE_LEVEL } catalog_rule;

/* The designer's, for each kind. */
typedef struct catalog_settings {
    double aim; /* The share of attempts that should succeed. */
    catalog_rule rule;
    uint32_t cap;     /* Moves for each piece, or 0. */
    uint32_t reserve; /* Puzzles that nobody has had, to keep at each level. */
} catalog_settings;

typedef struct catalog_kind {
    const throng_puzzle_kind *rules;
    throng_puzzle_solver *solver;
    throng_puzzle_solver *analyst; /* With `endgame`, made when a designer first needs it. */
    throng_puzzle_table *endgame;
    shelves *stock; /* NULL until catalog_follow. */
    /* As of the present transaction, after catalog_read_kind. Set `is_changed` to save them. */
    catalog_settings settings;
    rating_scale scale;
    bool is_read, is_changed;
} catalog_kind;

struct catalog {
    catalog_options options; /* The caller's strings, which must outlive it. */
    store *kept;
    uint32_t kind_count;
    catalog_kind kinds[CATALOG_MAX_KINDS];
    int64_t last_followed;
    int64_t now_ms; /* Unix time, as of the present transaction. */
};

/* Returns NULL on failure. */
catalog *catalog_open(const catalog_options *options, throng_error *error);
void catalog_close(catalog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catalog, catalog_close)

/* Returns NULL on failure. Needs no transaction. */
catalog_kind *catalog_find_kind(catalog *self, const char *name, throng_error *error);

/* As store_begin and store_commit. All that follows belongs between them. */
void catalog_begin(catalog *self, store_access access);
bool catalog_commit(catalog *self, throng_error *error);

/* Returns `kind`. */
catalog_kind *catalog_read_kind(catalog *self, catalog_kind *kind);
json_t *catalog_settings_json(const catalog_settings *settings);
/* Changes those that the object names, or none. */
bool catalog_settings_change(catalog_settings *settings, json_t *changes, throng_error *error);

/* Shelves the puzzles that anyone has added since the last call. Call it before adding any. */
void catalog_follow(catalog *self);
/* The same, in a transaction of its own. */
bool catalog_shelve(catalog *self, throng_error *error);
/* Returns false if the catalog has that id already. `task` is the one that found it, or 0. */
bool catalog_add(catalog *self, const catalog_kind *kind, const card *puzzle, int64_t task);
/* Adds them in transactions of its own, short enough for players not to notice. */
bool catalog_add_all(catalog *self, const catalog_kind *kind, const GArray *cards, int64_t task,
                     uint64_t *added, throng_error *error);

/* For a query that goes to catalog_read_traits. */
#define CATALOG_TRAITS                                                                             \
    "z.difficulty, z.alternatives, z.is_unique, z.level, z.pieces, z.pieces_used, z.skill_moves, " \
    "z.busiest, "                                                                                  \
    "z.directions"
card_traits catalog_read_traits(store_rows *rows, int first_column);

/* For a query of `catalog_puzzles z` that goes to catalog_puzzle_json. */
#define CATALOG_PUZZLE                                                                             \
    "z.id, z.board, z.name, z.caps, z.solution, z.rating_offset, z.served, z.ended, "              \
    "z.solved, " CATALOG_TRAITS
json_t *catalog_puzzle_json(const catalog_kind *kind, store_rows *rows);

/* A row of whole numbers as an object. `keys` ends with NULL. */
json_t *catalog_row_json(store_rows *rows, const char *const *keys);
/* A number for people: to two decimals. */
json_t *catalog_rounded(double value);

extern const char *const catalog_migrations[];

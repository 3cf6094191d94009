/* The puzzle catalog: stock, players and attempts in the store.

   The store holds the truth, so any number of threads and processes may each open the same catalog.
   One `catalog` belongs to one thread at a time. */
#pragma once

#include "content/catalog/designed.h"
#include "content/catalog/journal.h"
#include "content/catalog/options.h"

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

typedef struct level_use {
    uint32_t served;
    uint32_t first_served; /* Of puzzles that nobody had had. */
} level_use;

typedef struct catalog_kind {
    const throng_puzzle_kind *rules;
    throng_puzzle_solver *solver;
    throng_puzzle_solver *design_solver; /* With `endgame`, made when a designer first needs it. */
    throng_puzzle_table *endgame;
    shelves *stock; /* NULL until catalog_follow. */
    designed_index designed;
    /* As of the present transaction, after catalog_read_kind. Set `is_changed` to save them. */
    catalog_settings settings;
    rating_scale scale;
    int64_t edition;
    bool is_read, is_changed;
    level_use use[CATALOG_MAX_LEVEL + 1]; /* In the present transaction, which adds it up once. */
} catalog_kind;

struct catalog {
    catalog_options options; /* The caller's strings, which must outlive it. */
    store *kept;
    journal *unwritten;
    uint32_t kind_count;
    catalog_kind kinds[CATALOG_MAX_KINDS];
    shelved_puzzle last_shelved;
    /* As of the present transaction. */
    int64_t now_ms;       /* Unix time. */
    int64_t last_attempt; /* 0 until one is begun. */
};

/* Returns NULL on failure. */
catalog *catalog_open(const catalog_options *options, throng_error *error);
void catalog_close(catalog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catalog, catalog_close)

/* Returns NULL on failure. Needs no transaction. */
catalog_kind *catalog_find_kind(catalog *self, const char *name, throng_error *error);

/* As store_begin, store_commit and store_abandon. All that follows belongs between them. */
void catalog_begin(catalog *self, store_access access);
bool catalog_commit(catalog *self, throng_error *error);
void catalog_abandon(catalog *self);

/* Brings the tables of records.h up to date, in a transaction of its own. */
bool catalog_settle(catalog *self, throng_error *error);

/* Returns `kind`. */
catalog_kind *catalog_read_kind(catalog *self, catalog_kind *kind);
/* Tells every server that one of the kind's puzzles has been designed, retired or restored. */
void catalog_raise_edition(catalog *self, catalog_kind *kind);

json_t *catalog_settings_json(const catalog_settings *settings);
/* Changes those that the object names, or none. */
bool catalog_settings_change(catalog_settings *settings, json_t *changes, throng_error *error);

/* The first column of a query's only row, or 0. */
int64_t catalog_read_number(store_rows *row);
/* A row of whole numbers as an object. `keys` ends with NULL. */
json_t *catalog_row_json(store_rows *rows, const char *const *keys);
/* A number for people: to two decimals. */
json_t *catalog_rounded(double value);
/* The text without its letter case and accents, to compare names by. Release with g_free. */
char *catalog_fold(const char *text);

extern const char *const catalog_migrations[];

/* What play changes: each player's ability, what they have met, and each puzzle's results. These go
   through the journal, so read them only here, or after catalog_settle. All need a transaction. */
#pragma once

#include "content/catalog/catalog.h"
#include "content/catalog/glicko.h"

enum { PLAYER_MAX_NAME = 200 };

/* One player's ability at one kind of puzzle. */
typedef struct player_record {
    int64_t number; /* 0 until they are enrolled. */
    glicko skill;
    /* Points by which recent results have outrun the rating. Glicko-2 expects skill to wander, and
       so lags behind a player who steadily learns. */
    double form;
    uint32_t level; /* POGGI's: the hardest solved, plus one. */
    int64_t levelled_ms, attempts_at_level;
    int64_t attempts, solved;
    int64_t last_attempt;
    int64_t open_attempt; /* Of a puzzle that was dealt, and not asked for. */
    player_variety variety;
} player_record;

/* Gives a newcomer's if there is none. */
void player_find(catalog *self, const catalog_kind *kind, const char *name, player_record *player);
void player_read(catalog *self, int64_t number, player_record *player);
/* Gives a newcomer a number. */
void player_enrol(catalog *self, const catalog_kind *kind, const char *name, player_record *player);
void player_save(catalog *self, const player_record *player);
/* Deletes them and their attempts. Fails if they have played since catalog_settle. */
void player_erase(catalog *self, int64_t number);

/* Slow, since it goes through all their attempts. */
bool player_has_attempted(catalog *self, const player_record *player, int64_t puzzle);

/* A mark is a twin, or the number of a designed puzzle. Numbers lie below every twin. */
bool player_has_met(catalog *self, int64_t player, int64_t mark);
/* Adds the marks from `first` up to `end` to a set. */
void player_list_met(catalog *self, int64_t player, int64_t first, int64_t end, id_map *marks);
void player_note_met(catalog *self, int64_t player, int64_t mark);

/* How players have fared with one puzzle. */
typedef struct puzzle_results {
    double offset; /* Of its own rating from the scale's. */
    double deviation;
    int64_t served, ended, solved;
} puzzle_results;

puzzle_results results_read(catalog *self, int64_t puzzle);
void results_save(catalog *self, int64_t puzzle, const puzzle_results *results);

journal_writer records_write_row;

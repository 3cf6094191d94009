/* An index in memory of one kind's stock, and the choice of a player's next puzzle from it.

   Puzzles with the same metrics share a shelf. A refit of the scale therefore sorts thousands of
   shelves and not millions of puzzles, and a choice looks at a few shelves whatever the stock. */
#pragma once

#include "base/id_map.h"
#include "content/catalog/scale.h"

enum { VARIETY_DIRECTIONS = 4 };

typedef struct shelves shelves;

typedef struct shelved_puzzle {
    int64_t twin;
    uint32_t number;
    int16_t offset; /* Of its own rating from the scale's. */
    uint8_t directions, busiest;
} shelved_puzzle;

/* What a player has met. */
typedef struct player_variety {
    /* From 0 for not lately to 1 for in every puzzle. */
    float directions[VARIETY_DIRECTIONS], skill_moves;
    uint32_t met[CATALOG_MAX_LEVEL + 1]; /* Puzzles of each level, no two of them twins. */
} player_variety;

typedef struct shelf_wish {
    double rating;
    uint32_t level; /* 0 leaves it to the rating. */
    uint32_t cap;   /* If not 0, prefers solutions that ask no more moves of any piece. */
    const player_variety *player;
    const id_map *retired; /* The numbers of puzzles to pass over. */
    void *context;
    bool (*has_met)(void *context, int64_t twin);
    /* Adds the twins that the player has met at a level to a set, which is slower. At level 0, it
       adds the numbers of the designed puzzles that they have had. */
    void (*list_met)(void *context, uint32_t level, id_map *twins);
} shelf_wish;

typedef struct shelf_choice {
    shelved_puzzle *puzzle; /* Valid until the shelves change. NULL if none is left. */
    struct shelf *shelf;
    double miss;           /* From the wish, in points. Infinite if none is left. */
    bool is_fresh;         /* Nobody has had it. */
    uint32_t wanted_level; /* The best for the wish. */
    bool is_exhausted;     /* That level has nothing that is new to this player. */
} shelf_choice;

shelves *shelves_new(uint64_t seed);
void shelves_free(shelves *stock);

void shelves_add(shelves *stock, const card_traits *traits, shelved_puzzle puzzle, bool is_fresh);
/* Call after adding, and whenever the scale may have changed. Cheap if little has, and then
   returns false. */
bool shelves_rate(shelves *stock, const rating_scale *scale);

shelf_choice shelves_choose(shelves *stock, const shelf_wish *wish);
/* Notes that somebody has had the puzzle. */
void shelves_deal(const shelf_choice *choice);

void variety_note(player_variety *player, const card_traits *traits);

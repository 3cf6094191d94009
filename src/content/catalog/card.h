/* What the catalog keeps of a puzzle. */
#pragma once

#include "content/catalog/position.h"

#include <glib.h>

/* A puzzle's level is the length of its shortest solution. */
enum { CATALOG_MAX_LEVEL = 99, CARD_MAX_NAME = 200 };

/* The metrics that a puzzle is rated and chosen by. */
typedef struct card_traits {
    double difficulty, alternatives;
    bool is_unique;
    uint8_t level, pieces, pieces_used, skill_moves;
    uint8_t busiest;    /* The most moves that the solution asks of one piece. */
    uint8_t directions; /* A bit for each that it moves in. */
} card_traits;

typedef struct card {
    char *id, *board, *solution;
    char *caps, *name; /* May be NULL. */
    /* Shared by puzzles whose solutions have the same moves, in any order, turned or mirrored. It
       is stored, so it must never change. The level is its top byte. */
    int64_t twin;
    card_traits traits;
    bool is_designed, is_retired;
} card;

/* The twins of a level run from this up to the next level's. */
static inline int64_t card_first_twin(uint32_t level)
{
    return (int64_t)level << 56;
}

/* From a shortest solution, which is replayed. `traits` gives those before the level. */
bool card_make(const throng_puzzle_kind *kind, const position *start,
               const throng_puzzle_move *moves, uint32_t count, card_traits traits, card *made,
               throng_error *error);
bool card_from_report(const throng_puzzle_kind *kind, const throng_puzzle_report *report,
                      card *made, throng_error *error);
/* NULL passes. */
bool card_check_name(const char *name, throng_error *error);
/* Solves a board that someone typed. `caps` and `name` may be NULL. */
bool card_grade(const throng_puzzle_kind *kind, throng_puzzle_solver *solver, const char *board,
                const char *caps, const char *name, card *made, throng_error *error);
void card_clear(card *puzzle);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(card, card_clear)

/* An empty array of cards, which clears those that it holds. */
GArray *card_array_new(void);

/* One player's try at one puzzle. Replies are made from the stored row, so a retry gets the same.
 */
#pragma once

#include "content/catalog/call.h"

/* Stored as these numbers. */
typedef enum attempt_outcome {
    ATTEMPT_OPEN,
    ATTEMPT_SOLVED,
    ATTEMPT_FAILED,
    ATTEMPT_GIVEN_UP,
} attempt_outcome;

typedef struct puzzle_attempt {
    int64_t number, previous;
    int64_t player_number;
    char *player;
    catalog_kind *kind;

    int64_t puzzle;
    card given;     /* Without its twin. */
    position start; /* With the attempt's caps. */
    uint32_t wanted_level;
    bool is_exhausted;
    bool is_rated; /* False for a puzzle that the player had met before. */
    double puzzle_rating, rating_before;
    int64_t started_ms;
    json_t *hints; /* The highest grade given at each position. */

    attempt_outcome outcome;
    int64_t ended_ms;
    char *moves;
    double score, rating, deviation;
    uint32_t level; /* The player's, afterwards. */
} puzzle_attempt;

/* Fills in a zeroed one. Returns false if there is none. */
bool attempt_read(catalog *self, int64_t number, puzzle_attempt *attempt);
/* The one in the call's path, if it is the caller's. Otherwise gives the reply to send. */
bool attempt_find(catalog *self, const catalog_call *call, puzzle_attempt *attempt,
                  catalog_reply *refusal);
void attempt_clear(puzzle_attempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(puzzle_attempt, attempt_clear)

/* Plays the call's "moves" from the start. */
bool attempt_replay(const puzzle_attempt *attempt, const catalog_call *call, position *reached,
                    move_line *played, throng_error *error);

enum { HINT_GRADES = 3 };
/* The share of the solution that hints have given away: a whole move for each of the top grade. */
double attempt_help(const puzzle_attempt *attempt);

/* The reply to `next`. */
catalog_reply attempt_offer(catalog *self, int64_t number);
json_t *attempt_offer_json(const puzzle_attempt *attempt);
/* For one that has ended. */
json_t *attempt_result_json(const puzzle_attempt *attempt);

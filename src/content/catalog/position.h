/* A board in play, with the moves that each capped piece has left. */
#pragma once

#include <throng/puzzle.h>

#include <jansson.h>

enum { POSITION_MAX_CAPS = 64, POSITION_MAX_CAP = 99, LINE_MAX_MOVES = 1000 };

/* Has no padding, and is zero where unused, so that it can be compared and hashed as bytes. */
typedef struct position {
    throng_puzzle_board board;
    uint16_t cap_count;
    struct piece_cap {
        uint8_t cell, left;
    } caps[POSITION_MAX_CAPS + 3]; /* In order of cell. */
} position;

/* Moves, one after another. */
typedef struct move_line {
    uint32_t count;
    throng_puzzle_move moves[LINE_MAX_MOVES];
} move_line;

/* `caps` is NULL, or reads "a1=2 c3=0". */
bool position_read(const throng_puzzle_kind *kind, const char *board, const char *caps,
                   position *place, throng_error *error);
/* Caps each piece that has no cap yet. */
void position_cap_all(const throng_puzzle_kind *kind, position *place, uint32_t cap);
void position_drop_cap(position *place, uint8_t cell);
/* What position_read takes. */
throng_puzzle_text position_print_caps(const position *place);
/* {"a1": 2, "c3": 0} */
json_t *position_caps_json(const position *place);
/* Lists the cells that hold a piece, as far as the kind's drawing tells, and returns how many. */
uint32_t position_pieces(const throng_puzzle_kind *kind, const throng_puzzle_board *board,
                         uint8_t *cells);

/* Where the piece at `cell` is after the move, or -1 if it has left the board. */
int32_t position_follow(const throng_puzzle_kind *kind, const throng_puzzle_board *board,
                        throng_puzzle_move move, uint8_t cell);
/* Takes one of the steps that the kind lists. Returns false if it is over a cap. */
bool position_step(const throng_puzzle_kind *kind, const position *place,
                   const throng_puzzle_step *step, position *after);
/* Returns false, and changes nothing, if the move is illegal or over a cap. */
bool position_move(const throng_puzzle_kind *kind, position *place, throng_puzzle_move move);
/* Plays moves as people write them, parted by spaces or commas, and lists them in `played`. */
bool position_replay(const throng_puzzle_kind *kind, position *place, const char *moves,
                     move_line *played, throng_error *error);

/* "e5-e2 e2-d2". Release with g_free. */
char *move_line_print(const throng_puzzle_move *moves, uint32_t count);
/* The words of such a text, as an array. */
json_t *move_line_json(const char *text);
/* An array of words, or a string, as one text. NULL for anything else. Release with g_free. */
char *move_line_from_json(const json_t *moves);

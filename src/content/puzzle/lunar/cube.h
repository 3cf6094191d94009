/* The 5 by 5 boards as bits, arranged so that one slide acts on many boards at once.

   Each home of the X has a "cube": a bit for every set of helpers, at the address in which each
   square is one binary digit. The boards that allow a given slide agree in a few digits, so they
   form a smaller cube, and the slide adds the same number to all their addresses.

   The five lowest digits, which pick a bit of a 32-bit word, are the corners and the centre. Every
   symmetry keeps that set, so turning a board sends whole words to whole words. The highest, which
   pick a block, are the eight squares beside the corners, so it also sends blocks to blocks. */
#pragma once

#include "content/puzzle/lunar/index.h"

enum {
    CUBE_SIDE = 5,
    CUBE_WORD_DIGITS = 5,
    CUBE_LANES = 8,              /* Words in a vector. */
    CUBE_MAX_BLOCK_WORDS = 4096, /* A block is finished while it is in the first-level cache. */
    CUBE_MAX_BLOCKS = 256,
    CUBE_MAX_SLIDES = 120,
    CUBE_MAX_X_SLIDES = 6,
};

/* The boards that allow a slide: some bits of the words whose address has `wanted` under `fixed`.
 */
typedef struct cube_part {
    uint32_t fixed, wanted;
    uint32_t lanes[CUBE_LANES]; /* Those bits, for each word of a vector. */
} cube_part;

/* A helper's slide stays in its cube. */
typedef struct cube_slide {
    cube_part part;
    int32_t word_offset; /* To the board after the slide. */
    uint32_t shift_left, shift_right;
} cube_slide;

/* Exchanges each bit of `mask` with the one `distance` above it. */
typedef struct cube_swap {
    uint32_t mask, distance;
} cube_swap;

/* The X's slide leads to another cube, by way of a symmetry. */
typedef struct cube_x_slide {
    cube_part part;
    bool wins;
    uint32_t home;
    /* The word after the slide is at the sum of these, for the block and for the word in it. */
    uint32_t block_addresses[CUBE_MAX_BLOCKS], word_addresses[CUBE_MAX_BLOCK_WORDS];
    /* These bring that word's bits to the places that the same boards have here. */
    uint32_t swap_count;
    cube_swap swaps[CUBE_WORD_DIGITS - 1];
} cube_x_slide;

typedef struct cube {
    uint32_t digit_count;
    uint8_t squares[BITBOARD_SQUARES];  /* Of each digit. */
    uint32_t weights[BITBOARD_SQUARES]; /* Each square's digit as a mask of the address, or 0. */
    uint32_t row_addresses[CUBE_SIDE][1 << CUBE_SIDE]; /* The same for each pattern of a row. */
    uint32_t block_count, block_words;
    uint64_t first_word; /* Where it starts, with the cubes end to end. */
    uint32_t real_bits;  /* An X in a corner or the centre leaves half of each word unused. */
    uint32_t slide_count, x_slide_count;
    cube_slide slides[CUBE_MAX_SLIDES];
    cube_x_slide x_slides[CUBE_MAX_X_SLIDES];
    cube_x_slide
        mirror; /* For a home on an axis: a slide that goes nowhere, and mirrors the board. */
} cube;

/* The size of the cubes of the first `homes`. */
uint64_t cubes_count_words(const lunar_index *index, uint32_t homes);
/* One for each home. Release with g_free. */
cube *cubes_create(const lunar_index *index);

static inline uint32_t cube_address(const cube *shape, bitboard helpers)
{
    uint32_t address = 0;
#pragma GCC unroll 5
    for (uint32_t row = 0; row < CUBE_SIDE; row++)
        address |= shape->row_addresses[row][(uint8_t)(helpers >> row * BITBOARD_SIDE)];
    return address;
}

static inline bitboard cube_helpers(const cube *shape, uint32_t address)
{
    bitboard helpers = 0;
    FOR_EACH_SQUARE (digit, address)
        helpers |= square_bit(shape->squares[digit]);
    return helpers;
}

#include "content/puzzle/lunar/cube.h"

#include <glib.h>

enum { WORD_BITS = 1 << CUBE_WORD_DIGITS };

#define CORNERS_AND_CENTRE 0x1100040011ULL

static cube_part find_part(const cube *shape, bitboard taken, bitboard empty)
{
    uint32_t fixed = cube_address(shape, taken | empty);
    uint32_t wanted = cube_address(shape, taken);
    cube_part part = {.fixed = fixed / WORD_BITS, .wanted = wanted / WORD_BITS};
    for (uint32_t bit = 0; bit < WORD_BITS; bit++)
        part.bits |= (uint32_t)((bit & fixed) == wanted % WORD_BITS) << bit;
    return part;
}

static void add_digits(cube *shape, bitboard squares)
{
    FOR_EACH_SQUARE (square, squares) {
        shape->weights[square] = 1U << shape->digit_count;
        shape->squares[shape->digit_count++] = square;
    }
}

static void add_slide(cube *shape, uint32_t from, uint32_t to, cube_part part)
{
    uint32_t lost = shape->weights[from];
    uint32_t gained = shape->weights[to];
    int32_t shift = (int32_t)(gained % WORD_BITS) - (int32_t)(lost % WORD_BITS);
    cube_slide *slide = &shape->slides[shape->slide_count++];
    *slide = (cube_slide){
        .part = part,
        .word_offset = (int32_t)(gained / WORD_BITS) - (int32_t)(lost / WORD_BITS),
        .shift_left = MAX(-shift, 0),
        .shift_right = MAX(shift, 0),
        .block_change = (lost | gained) / WORD_BITS / CUBE_BLOCK_WORDS,
    };
    for (uint32_t lane = 0; lane < CUBE_LANES; lane++)
        slide->lanes[lane] = (lane & part.fixed) == part.wanted % CUBE_LANES ? part.bits : 0;
}

/* Where the helpers at an address of `shape` are in the cube of an X that has slid to `to`. */
static uint32_t address_after(const lunar_index *index, const cube *cubes, const cube *shape,
                              uint32_t to, uint32_t address)
{
    bitboard helpers = cube_helpers(shape, address);
    return cube_address(&cubes[index->home_of[to]],
                        lunar_index_transform(index, helpers, index->way_home[to]));
}

static void add_x_slide(const lunar_index *index, const cube *cubes, cube *shape, uint32_t to,
                        cube_part part)
{
    cube_x_slide *slide = &shape->x_slides[shape->x_slide_count++];
    slide->part = part;
    slide->wins = to == index->target;
    if (slide->wins)
        return;
    slide->home = index->home_of[to];
    for (uint32_t block = 0; block < shape->block_count; block++)
        slide->block_addresses[block] =
            address_after(index, cubes, shape, to, block * CUBE_BLOCK_WORDS * WORD_BITS) /
            WORD_BITS;
    for (uint32_t word = 0; word < CUBE_BLOCK_WORDS; word++)
        slide->word_addresses[word] =
            address_after(index, cubes, shape, to, word * WORD_BITS) / WORD_BITS;
    FOR_EACH_SQUARE (bit, part.bits) {
        uint32_t after = address_after(index, cubes, shape, to, bit);
        for (uint32_t byte = 0; byte < 256; byte++)
            slide->bits_before[after / 8][byte] |= (byte >> after % 8 & 1) << bit;
    }
}

static bool is_inside(const lunar_index *index, int32_t square)
{
    return square >= 0 && square < BITBOARD_SQUARES && (index->area & square_bit(square));
}

/* Adds the slides from one square in one direction: one for each place of the stopper. */
static void add_slides(const lunar_index *index, cube *cubes, uint32_t home, int32_t from,
                       int32_t stride)
{
    cube *shape = &cubes[home];
    int32_t x = index->homes[home].square;
    bitboard path = 0;
    for (int32_t to = from + stride;
         is_inside(index, to) && is_inside(index, to + stride) && to != x; to += stride) {
        path |= square_bit(to);
        bitboard helpers = (square_bit(from) | square_bit(to + stride)) & ~square_bit(x);
        cube_part part = find_part(shape, helpers, path);
        if (from == x)
            add_x_slide(index, cubes, shape, to, part);
        else
            add_slide(shape, from, to, part);
    }
}

cube *cubes_create(const lunar_index *index)
{
    cube *cubes = g_new0(cube, index->home_count);
    for (uint32_t home = 0; home < index->home_count; home++) {
        cube *shape = &cubes[home];
        bitboard x = square_bit(index->homes[home].square);
        add_digits(shape, CORNERS_AND_CENTRE);
        add_digits(shape, index->area & ~CORNERS_AND_CENTRE & ~x);
        shape->block_count = (1U << shape->digit_count) / WORD_BITS / CUBE_BLOCK_WORDS;
        shape->real_bits = find_part(shape, 0, x).bits;
    }
    static const int32_t strides[] = {1, -1, BITBOARD_SIDE, -BITBOARD_SIDE};
    for (uint32_t home = 0; home < index->home_count; home++) {
        FOR_EACH_SQUARE (from, index->area) {
            for (uint32_t way = 0; way < G_N_ELEMENTS(strides); way++)
                add_slides(index, cubes, home, (int32_t)from, strides[way]);
        }
    }
    return cubes;
}

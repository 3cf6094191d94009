#include "content/puzzle/lunar/cube.h"

#include <glib.h>

enum { WORD_BITS = 1 << CUBE_WORD_DIGITS, VECTOR_BITS = CUBE_LANES * WORD_BITS };

#define CORNERS_AND_CENTRE 0x1100040011ULL
#define BESIDE_CORNERS 0x0a1100110aULL
#define MIDDLES_OF_EDGES 0x0400110004ULL

static cube_part find_part(const cube *shape, bitboard taken, bitboard empty)
{
    uint32_t fixed = cube_address(shape, taken | empty);
    uint32_t wanted = cube_address(shape, taken);
    cube_part part = {.fixed = fixed / WORD_BITS, .wanted = wanted / WORD_BITS};
    for (uint32_t bit = 0; bit < VECTOR_BITS; bit++)
        part.lanes[bit / WORD_BITS] |= (uint32_t)((bit & fixed) == wanted % VECTOR_BITS)
                                       << bit % WORD_BITS;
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
    };
}

/* Sorts a word's digits back into their places. `moved` has the weight that each has now. */
static void add_swaps(uint32_t *moved, cube_x_slide *slide)
{
    for (uint32_t digit = 0; digit < CUBE_WORD_DIGITS; digit++) {
        uint32_t low = 1U << digit;
        uint32_t high = moved[digit];
        if (high == low)
            continue;
        cube_swap *swap = &slide->swaps[slide->swap_count++];
        swap->distance = high - low;
        for (uint32_t bit = 0; bit < WORD_BITS; bit++)
            swap->mask |= (uint32_t)((bit & (low | high)) == low) << bit;
        for (uint32_t later = digit + 1; later < CUBE_WORD_DIGITS; later++)
            moved[later] = moved[later] == low ? high : moved[later];
    }
}

/* Fills in where the boards of `shape` are in the cube `into`, after a symmetry. */
static void map_boards(const lunar_index *index, const cube *shape, const cube *into,
                       uint32_t symmetry, cube_x_slide *slide)
{
    uint32_t moved[BITBOARD_SQUARES] = {0}; /* Each digit's weight afterwards. */
    for (uint32_t digit = 0; digit < shape->digit_count; digit++)
        moved[digit] = cube_address(
            into, lunar_index_transform(index, square_bit(shape->squares[digit]), symmetry));
    /* Each is that of the number without its lowest digit, with that digit's added. */
    for (uint32_t word = 1; word < shape->block_words; word++)
        slide->word_addresses[word] = slide->word_addresses[word & (word - 1)] |
                                      moved[lowest_square(word) + CUBE_WORD_DIGITS] / WORD_BITS;
    for (uint32_t block = 1; block < shape->block_count; block++)
        slide->block_addresses[block] =
            slide->block_addresses[block & (block - 1)] |
            moved[lowest_square((bitboard)block * shape->block_words) + CUBE_WORD_DIGITS] /
                WORD_BITS;
    add_swaps(moved, slide);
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
    map_boards(index, shape, &cubes[slide->home], index->way_home[to], slide);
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

static void lay_out(const lunar_index *index, const lunar_home *home, cube *shape)
{
    bitboard x = square_bit(home->square);
    add_digits(shape, CORNERS_AND_CENTRE);
    /* A digit that picks a lane halves no slide's work, so those are squares that few slides use.
     */
    add_digits(shape, MIDDLES_OF_EDGES & ~x);
    add_digits(shape, index->area & ~(CORNERS_AND_CENTRE | MIDDLES_OF_EDGES | BESIDE_CORNERS | x));
    shape->block_words = (1U << shape->digit_count) / WORD_BITS;
    add_digits(shape, BESIDE_CORNERS & ~x);
    shape->block_count = (1U << shape->digit_count) / WORD_BITS / shape->block_words;
    for (uint32_t row = 0; row < CUBE_SIDE; row++) {
        for (uint32_t pattern = 0; pattern < 1U << CUBE_SIDE; pattern++) {
            FOR_EACH_SQUARE (column, pattern)
                shape->row_addresses[row][pattern] |=
                    shape->weights[(size_t)row * BITBOARD_SIDE + column];
        }
    }
    shape->mirror.part = find_part(shape, 0, x);
    shape->real_bits = shape->mirror.part.lanes[0];
    if (home->mirror)
        map_boards(index, shape, shape, home->mirror, &shape->mirror);
}

uint64_t cubes_count_words(const lunar_index *index, uint32_t homes)
{
    uint64_t words = 0;
    for (uint32_t home = 0; home < homes; home++) {
        bool has_x_digit = square_bit(index->homes[home].square) & CORNERS_AND_CENTRE;
        words += (1U << (CUBE_SIDE * CUBE_SIDE - !has_x_digit)) / WORD_BITS;
    }
    return words;
}

cube *cubes_create(const lunar_index *index)
{
    cube *cubes = g_new0(cube, index->home_count);
    for (uint32_t home = 0; home < index->home_count; home++) {
        lay_out(index, &index->homes[home], &cubes[home]);
        cubes[home].first_word = cubes_count_words(index, home);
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

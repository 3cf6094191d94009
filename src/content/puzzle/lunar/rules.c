#include "content/puzzle/lunar/rules.h"

#include "base/error.h"
#include "content/puzzle/lunar/text.h"
#include "content/puzzle/notation.h"

#include <glib.h>

static inline bitboard area_of(lunar_board lunar)
{
    return bitboard_rectangle(lunar.side, lunar.side);
}

static inline lunar_board move_pin(lunar_board lunar, uint32_t from, uint32_t to)
{
    bitboard change = square_bit(from) | square_bit(to);
    lunar.pins ^= change;
    lunar.marked ^= lunar.marked & square_bit(from) ? change : 0;
    return lunar;
}

/* Writes the step even when the pin stays put, and returns 0 then. A branch here would often be
   mispredicted. */
static inline uint32_t write_slide(lunar_board lunar, uint32_t from, uint32_t to,
                                   throng_puzzle_step *step)
{
    lunar = move_pin(lunar, from, to);
    bitboard arrived = lunar.marked & square_bit(lunar.target);
    lunar.pins ^= arrived;
    lunar.marked ^= arrived;
    lunar_pack(lunar, &step->board);
    step->move = (throng_puzzle_move){.from = square_to_cell(from), .to = square_to_cell(to)};
    return from != to;
}

/* Two pins that face each other along a line give a slide each, unless they touch. */
static uint32_t list_moves(const throng_puzzle_board *board, throng_puzzle_step *steps)
{
    lunar_board lunar = lunar_unpack(board);
    if (!lunar.marked)
        return 0;
    uint32_t count = 0;
    FOR_EACH_SQUARE (pin, lunar.pins) {
        bitboard later = lunar.pins & squares_above(pin);
        if (later & row_through(pin)) {
            uint32_t facing = lowest_square(later);
            count += write_slide(lunar, pin, facing - 1, &steps[count]);
            count += write_slide(lunar, facing, pin + 1, &steps[count]);
        }
        if (later & column_through(pin)) {
            uint32_t facing = lowest_square(later & column_through(pin));
            count += write_slide(lunar, pin, facing - BITBOARD_SIDE, &steps[count]);
            count += write_slide(lunar, facing, pin + BITBOARD_SIDE, &steps[count]);
        }
    }
    return count;
}

/* Brings back no X that has left. */
static uint32_t list_reverse_moves(const throng_puzzle_board *board, throng_puzzle_step *steps)
{
    lunar_board lunar = lunar_unpack(board);
    uint32_t count = 0;
    FOR_EACH_SQUARE (pin, lunar.pins) {
        FOR_EACH_SQUARE (origin, lunar_origins(lunar.pins, pin, area_of(lunar))) {
            lunar_board earlier = move_pin(lunar, pin, origin);
            if (earlier.marked & square_bit(lunar.target))
                continue;
            lunar_pack(earlier, &steps[count].board);
            steps[count++].move =
                (throng_puzzle_move){.from = square_to_cell(origin), .to = square_to_cell(pin)};
        }
    }
    return count;
}

static bool is_goal(const throng_puzzle_board *board)
{
    return lunar_unpack(board).marked == 0;
}

static void transform(uint32_t symmetry, throng_puzzle_board *board)
{
    lunar_board lunar = lunar_unpack(board);
    uint32_t side = lunar.side;
    lunar.pins = bitboard_transform(lunar.pins, symmetry, side, side);
    lunar.marked = bitboard_transform(lunar.marked, symmetry, side, side);
    lunar.target =
        lowest_square(bitboard_transform(square_bit(lunar.target), symmetry, side, side));
    lunar_pack(lunar, board);
}

static bool prepare(throng_puzzle_setup *setup, throng_error *error)
{
    uint32_t side = setup->side ? setup->side : 5;
    if (side < LUNAR_MIN_SIDE || side > LUNAR_MAX_SIDE)
        return error_set(error, THRONG_INVALID, "the size is %u; lunar takes 3 to 8", side);
    setup->side = side;
    if (!setup->target)
        setup->target = square_to_cell(lunar_default_target(side)) + 1;
    if (!(cell_bit(setup->target - 1) & bitboard_rectangle(side, side)))
        return error_set(error, THRONG_INVALID, "the target is off the board; use a1 to %s",
                         cell_print(THRONG_PUZZLE_CELL(side - 1, side - 1)).text);
    if (!setup->pieces)
        setup->pieces = MIN(side + 1, 6);
    if (setup->pieces < 2 || setup->pieces > side * side)
        return error_set(error, THRONG_INVALID, "the number of pins is %u; size %u takes 2 to %u",
                         setup->pieces, side, side * side);
    if (!setup->marked)
        setup->marked = 1;
    if (setup->marked >= setup->pieces)
        return error_set(error, THRONG_INVALID,
                         "%u of %u pins are Xs; leave a helper to stop the last one", setup->marked,
                         setup->pieces);
    return true;
}

static void set_up(const throng_puzzle_setup *setup, uint64_t seed, throng_puzzle_board *board)
{
    bitboard target = cell_bit(setup->target - 1);
    lunar_board lunar = {.side = setup->side, .target = lowest_square(target)};
    lunar.marked = bitboard_pick_many(area_of(lunar) & ~target, setup->marked, &seed);
    lunar.pins = lunar.marked | bitboard_pick_many(area_of(lunar) & ~lunar.marked,
                                                   setup->pieces - setup->marked, &seed);
    lunar_pack(lunar, board);
}

static void nudge(uint64_t seed, throng_puzzle_board *board)
{
    lunar_board lunar = lunar_unpack(board);
    bitboard pin = bitboard_pick(lunar.pins, &seed);
    bitboard places = area_of(lunar) & ~lunar.pins;
    if (pin & lunar.marked)
        places &= ~square_bit(lunar.target);
    if (places)
        lunar = move_pin(lunar, lowest_square(pin), lowest_square(bitboard_pick(places, &seed)));
    lunar_pack(lunar, board);
}

/* Only helpers come and go. */
static int32_t toggle(uint8_t cell, throng_puzzle_board *board)
{
    lunar_board lunar = lunar_unpack(board);
    bitboard place = cell_bit(cell) & area_of(lunar) & ~lunar.marked;
    if (!place || !lunar.marked)
        return 0;
    lunar.pins ^= place;
    lunar_pack(lunar, board);
    return lunar.pins & place ? 1 : -1;
}

static const throng_puzzle_metric metrics[] = {
    {.name = "pins"},
    {.name = "pin_on_target", .is_flag = true},
    {0},
};

static void measure(const throng_puzzle_board *board, double *values)
{
    lunar_board lunar = lunar_unpack(board);
    values[0] = square_count(lunar.pins) + is_goal(board);
    values[1] = (lunar.pins & square_bit(lunar.target)) != 0;
}

const throng_puzzle_kind lunar_kind = {
    .size = sizeof(throng_puzzle_kind),
    .word_count = 3,
    .name = "lunar",
    .parse = lunar_parse,
    .print = lunar_print,
    .moves = list_moves,
    .is_goal = is_goal,
    .random = set_up,
    .transform = transform,
    .symmetry_count = BITBOARD_SYMMETRIES,
    .counts_runs = true,
    .prepare = prepare,
    .nudge = nudge,
    .reverse_moves = list_reverse_moves,
    .toggle = toggle,
    .draw = lunar_draw,
    .metrics = metrics,
    .measure = measure,
    /* A pin on the target is a hint, and more solutions are easier to hit on, so both lower the
       difficulty. */
    .weights = "length=1, pieces_used=1, alternatives=-0.5, pin_on_target=-0.5",
};

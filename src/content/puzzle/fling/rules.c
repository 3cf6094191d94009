#include "content/puzzle/fling/rules.h"

#include "base/error.h"
#include "content/puzzle/notation.h"

#include <glib.h>

#define AREA bitboard_rectangle(FLING_ROWS, FLING_COLUMNS)

static bool parse(const char *text, throng_puzzle_board *board, throng_error *error)
{
    throng_puzzle_grid grid;
    if (!throng_puzzle_read_grid(text, &grid, error))
        return false;
    if (grid.rows != FLING_ROWS || grid.columns != FLING_COLUMNS)
        return error_set(error, THRONG_INVALID,
                         "the board is %u wide and %u high; fling takes 7 wide and 8 high",
                         grid.columns, grid.rows);
    bitboard balls = 0;
    FOR_EACH_SQUARE (square, AREA) {
        char character = grid.cells[square / BITBOARD_SIDE][square % BITBOARD_SIDE];
        if (g_ascii_isalpha(character))
            balls |= square_bit(square);
        else if (character != '.')
            return error_set(error, THRONG_INVALID, "cell %s holds '%c'; use o for a ball, or '.'",
                             cell_print(square_to_cell(square)).text, character);
    }
    board->words[0] = balls;
    return balls || error_set(error, THRONG_INVALID, "the board has no ball; write o for each");
}

static void draw(const throng_puzzle_board *board, throng_puzzle_picture *picture)
{
    picture->grid.rows = FLING_ROWS;
    picture->grid.columns = FLING_COLUMNS;
    memset(picture->grid.cells, '.', sizeof picture->grid.cells);
    bitboard_paint(board->words[0], 'o', &picture->grid);
}

static void print(const throng_puzzle_board *board, throng_puzzle_text *text)
{
    throng_puzzle_picture picture;
    draw(board, &picture);
    throng_puzzle_write_grid(&picture.grid, text);
}

static inline uint32_t write_fling(bitboard after, uint32_t from, uint32_t to,
                                   throng_puzzle_step *step)
{
    step->board.words[0] = after;
    step->move = (throng_puzzle_move){.from = square_to_cell(from), .to = square_to_cell(to)};
    return from != to;
}

/* A ball and the next one in its line can be flung at each other, unless they touch. */
static inline uint32_t write_pair(bitboard balls, uint32_t ball, bitboard line, uint32_t stride,
                                  throng_puzzle_step *steps)
{
    bitboard later = balls & line & squares_above(ball);
    if (!later)
        return 0;
    uint32_t facing = lowest_square(later);
    bitboard earlier = (balls & line) ^ later;
    uint32_t count =
        write_fling(fling_forwards(balls, ball, later, stride), ball, facing - stride, steps);
    return count + write_fling(fling_backwards(balls, facing, earlier, stride), facing,
                               ball + stride, steps + count);
}

static uint32_t list_moves(const throng_puzzle_board *board, throng_puzzle_step *steps)
{
    bitboard balls = board->words[0];
    uint32_t count = 0;
    FOR_EACH_SQUARE (ball, balls) {
        count += write_pair(balls, ball, row_through(ball), 1, steps + count);
        count += write_pair(balls, ball, column_through(ball), BITBOARD_SIDE, steps + count);
    }
    return count;
}

/* Puts a ball on any empty square that has balls ahead of it, and moves those one step on. */
static uint32_t list_reverse_moves(const throng_puzzle_board *board, throng_puzzle_step *steps)
{
    bitboard balls = board->words[0];
    uint32_t count = 0;
    FOR_EACH_SQUARE (origin, AREA & ~balls) {
        for (int vertical = 0; vertical <= 1; vertical++) {
            bitboard line = AREA & (vertical ? column_through(origin) : row_through(origin));
            uint32_t stride = vertical ? BITBOARD_SIDE : 1;
            bitboard later = balls & line & squares_above(origin);
            bitboard earlier = balls & line & squares_below(origin);
            bitboard flung = balls | square_bit(origin);
            if (later && highest_square(later) != highest_square(line))
                count += write_fling((flung ^ later) | later << stride, origin,
                                     lowest_square(later), steps + count);
            if (earlier && lowest_square(earlier) != lowest_square(line))
                count += write_fling((flung ^ earlier) | earlier >> stride, origin,
                                     highest_square(earlier), steps + count);
        }
    }
    return count;
}

static bool is_goal(const throng_puzzle_board *board)
{
    return (board->words[0] & (board->words[0] - 1)) == 0;
}

static int32_t follow(const throng_puzzle_board *board, throng_puzzle_move move, uint8_t cell)
{
    direction way = move_direction(move);
    if (cell != move.from &&
        move_direction((throng_puzzle_move){.from = move.from, .to = cell}) != way)
        return cell;
    static const int32_t strides[] = {
        [UP] = -THRONG_PUZZLE_MAX_SIDE, [DOWN] = THRONG_PUZZLE_MAX_SIDE, [LEFT] = -1, [RIGHT] = 1};
    for (int32_t next = cell + strides[way]; next >= 0 && cell_bit(next); next += strides[way]) {
        if (board->words[0] & cell_bit(next))
            return next - strides[way];
    }
    return -1;
}

static void transform(uint32_t symmetry, throng_puzzle_board *board)
{
    board->words[0] = bitboard_transform(board->words[0], symmetry, FLING_ROWS, FLING_COLUMNS);
}

static bool prepare(throng_puzzle_setup *setup, throng_error *error)
{
    if (setup->side || setup->target || setup->marked)
        return error_set(error, THRONG_INVALID,
                         "fling has one size of board, no target and no X; give only its balls");
    uint32_t longest = setup->max_length ? setup->max_length : FLING_CELLS;
    if (!setup->pieces)
        setup->pieces = CLAMP(5, setup->min_length, longest) + 1;
    if (setup->pieces < 2 || setup->pieces > FLING_CELLS)
        return error_set(error, THRONG_INVALID, "the number of balls is %u; use 2 to %d",
                         setup->pieces, FLING_CELLS);
    uint32_t length = setup->pieces - 1;
    if (length < setup->min_length || length > longest)
        return error_set(error, THRONG_INVALID,
                         "%u balls always take %u flings; allow that length, or give none",
                         setup->pieces, length);
    return true;
}

static void set_up(const throng_puzzle_setup *setup, uint64_t seed, throng_puzzle_board *board)
{
    board->words[0] = bitboard_pick_many(AREA, setup->pieces, &seed);
}

static int32_t toggle(uint8_t cell, throng_puzzle_board *board)
{
    bitboard place = cell_bit(cell) & AREA;
    if (!place || place == board->words[0])
        return 0;
    board->words[0] ^= place;
    return board->words[0] & place ? 1 : -1;
}

static const throng_puzzle_metric metrics[] = {{.name = "balls"}, {0}};

static void measure(const throng_puzzle_board *board, double *values)
{
    values[0] = square_count(board->words[0]);
}

const throng_puzzle_kind fling_kind = {
    .size = sizeof(throng_puzzle_kind),
    .word_count = 1,
    .name = "fling",
    .parse = parse,
    .print = print,
    .moves = list_moves,
    .is_goal = is_goal,
    .random = set_up,
    .transform = transform,
    .symmetry_count = 4,
    .same_length = true,
    .prepare = prepare,
    .reverse_moves = list_reverse_moves,
    .toggle = toggle,
    .follow = follow,
    .draw = draw,
    .metrics = metrics,
    .measure = measure,
    /* Sturtevant found that the game's level numbers follow the logarithm of `reachable`. */
    .weights = "reachable=2, unique=2",
};

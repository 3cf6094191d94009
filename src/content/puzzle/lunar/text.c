#include "content/puzzle/lunar/text.h"

#include "base/error.h"
#include "content/puzzle/lunar/rules.h"
#include "content/puzzle/notation.h"

#include <glib.h>

static bool read_cells(const throng_puzzle_grid *grid, lunar_board *lunar, bitboard *targets,
                       throng_error *error)
{
    FOR_EACH_SQUARE (square, bitboard_rectangle(lunar->side, lunar->side)) {
        char character = grid->cells[square / BITBOARD_SIDE][square % BITBOARD_SIDE];
        if (g_ascii_toupper(character) == 'X')
            lunar->marked |= square_bit(square);
        if (g_ascii_isalpha(character))
            lunar->pins |= square_bit(square);
        else if (character == '*')
            *targets |= square_bit(square);
        else if (character != '.')
            return error_set(error, THRONG_INVALID,
                             "cell %s holds '%c'; use X, another letter for a helper, or '.'",
                             cell_print(square_to_cell(square)).text, character);
    }
    return true;
}

static bool read_target(const char *text, uint32_t side, bitboard *targets, throng_error *error)
{
    uint8_t cell = 0;
    const char *rest = cell_read(text, &cell);
    if (!rest || rest[strspn(rest, " \t\r\n")] ||
        !(cell_bit(cell) & bitboard_rectangle(side, side)))
        return error_set(error, THRONG_INVALID, "the target is '@%.10s'; use @a1 to @%s", text,
                         cell_print(THRONG_PUZZLE_CELL(side - 1, side - 1)).text);
    *targets |= cell_bit(cell);
    return true;
}

bool lunar_parse(const char *text, throng_puzzle_board *board, throng_error *error)
{
    g_auto(GStrv) parts = g_strsplit(text, "@", 2);
    throng_puzzle_grid grid;
    if (!throng_puzzle_read_grid(parts[0] ? parts[0] : "", &grid, error))
        return false;
    if (grid.rows != grid.columns || grid.rows < LUNAR_MIN_SIDE || grid.rows > LUNAR_MAX_SIDE)
        return error_set(error, THRONG_INVALID,
                         "the board is %u wide and %u high; lunar takes a square of 3 to 8",
                         grid.columns, grid.rows);

    lunar_board lunar = {.side = grid.rows};
    bitboard targets = 0;
    if (!read_cells(&grid, &lunar, &targets, error) ||
        (parts[1] && !read_target(parts[1], lunar.side, &targets, error)))
        return false;
    if (square_count(targets) > 1)
        return error_set(error, THRONG_INVALID, "the board has several targets; keep one");
    if (!lunar.marked)
        return error_set(error, THRONG_INVALID,
                         "the board has no X; mark the pin that must reach the target");
    lunar.target = targets ? lowest_square(targets) : lunar_default_target(lunar.side);

    bitboard arrived = lunar.marked & square_bit(lunar.target);
    if (arrived && arrived != lunar.marked)
        return error_set(error, THRONG_INVALID,
                         "one of several Xs is on the target, %s, where it would have left the "
                         "board; remove it",
                         cell_print(square_to_cell(lunar.target)).text);
    lunar.pins ^= arrived;
    lunar.marked ^= arrived;
    lunar_pack(lunar, board);
    return true;
}

/* A solved board shows its last X at home. */
static bitboard shown_marked(lunar_board lunar)
{
    return lunar.marked ? lunar.marked : square_bit(lunar.target);
}

void lunar_draw(const throng_puzzle_board *board, throng_puzzle_picture *picture)
{
    lunar_board lunar = lunar_unpack(board);
    picture->grid.rows = lunar.side;
    picture->grid.columns = lunar.side;
    memset(picture->grid.cells, '.', sizeof picture->grid.cells);
    bitboard_paint(lunar.pins, 'o', &picture->grid);
    bitboard_paint(shown_marked(lunar), 'x', &picture->grid);
    picture->target = square_to_cell(lunar.target) + 1;
    picture->marked = 'x';
}

void lunar_print(const throng_puzzle_board *board, throng_puzzle_text *text)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWYZ";
    lunar_board lunar = lunar_unpack(board);
    throng_puzzle_picture picture;
    lunar_draw(board, &picture);
    bitboard_paint(shown_marked(lunar), 'X', &picture.grid);
    uint32_t helper = 0;
    FOR_EACH_SQUARE (square, lunar.pins & ~lunar.marked)
        bitboard_paint(square_bit(square), letters[helper++ % strlen(letters)], &picture.grid);
    throng_puzzle_write_grid(&picture.grid, text);
    if (lunar.target != lunar_default_target(lunar.side)) {
        g_strlcat(text->text, "@", sizeof text->text);
        g_strlcat(text->text, cell_print(square_to_cell(lunar.target)).text, sizeof text->text);
    }
}

/* Boards as rows of characters. */
#include <throng/puzzle.h>

#include "base/error.h"

#include <glib.h>

static bool add_cell(throng_puzzle_grid *grid, uint32_t column, gunichar character,
                     throng_error *error)
{
    if (grid->rows == THRONG_PUZZLE_MAX_SIDE || column == THRONG_PUZZLE_MAX_SIDE)
        return error_set(error, THRONG_INVALID,
                         "the board has over %d rows or columns; join rows with '/'",
                         THRONG_PUZZLE_MAX_SIDE);
    if (character > 0x7f || !g_ascii_isgraph(character))
        return error_set(error, THRONG_INVALID,
                         "row %u has the character U+%04X; use letters, and '.' for an empty cell",
                         grid->rows + 1, character);
    grid->cells[grid->rows][column] = (char)character;
    return true;
}

static bool end_row(throng_puzzle_grid *grid, uint32_t columns, throng_error *error)
{
    if (columns == 0)
        return true;
    if (grid->rows > 0 && columns != grid->columns)
        return error_set(error, THRONG_INVALID,
                         "row %u has %u cells but row 1 has %u; write '.' for each empty cell",
                         grid->rows + 1, columns, grid->columns);
    grid->columns = columns;
    grid->rows++;
    return true;
}

bool throng_puzzle_read_grid(const char *text, throng_puzzle_grid *grid, throng_error *error)
{
    /* Word processors turn three dots into an ellipsis; this turns it back. */
    g_autofree char *plain =
        g_utf8_validate(text, -1, NULL) ? g_utf8_normalize(text, -1, G_NORMALIZE_NFKC) : NULL;
    if (!plain)
        return error_set(error, THRONG_INVALID, "the board is not UTF-8 text");
    *grid = (throng_puzzle_grid){0};
    uint32_t column = 0;
    for (const char *at = plain; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '/' || character == '\n' || character == '\r') {
            if (!end_row(grid, column, error))
                return false;
            column = 0;
        } else if (!g_unichar_isspace(character) && !add_cell(grid, column++, character, error)) {
            return false;
        }
    }
    if (!end_row(grid, column, error))
        return false;
    return grid->rows > 0 || error_set(error, THRONG_INVALID, "the board is empty");
}

void throng_puzzle_write_grid(const throng_puzzle_grid *grid, throng_puzzle_text *text)
{
    char *end = text->text;
    for (uint32_t row = 0; row < grid->rows; row++) {
        if (row > 0)
            *end++ = '/';
        end = mempcpy(end, grid->cells[row], grid->columns);
    }
    *end = '\0';
}

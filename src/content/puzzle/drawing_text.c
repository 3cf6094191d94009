/* Frames side by side, for a terminal. */
#include "content/puzzle/drawing.h"
#include "content/puzzle/notation.h"

enum { LINE_WIDTH = 80, LABEL_WIDTH = 3, MIN_FRAME_WIDTH = 14 };

#define DIM "\033[2m"
#define RED "\033[1;31m"
#define YELLOW "\033[1;33m"
#define RESET "\033[0m"

static bool is_on_path(throng_puzzle_move move, uint8_t cell)
{
    direction way = move_direction(move);
    if (cell == move.to || cell == move.from || way == ASLANT)
        return cell == move.to;
    return move_direction((throng_puzzle_move){.from = move.from, .to = cell}) == way &&
           move_direction((throng_puzzle_move){.from = cell, .to = move.to}) == way;
}

static void append_cell(GString *text, const drawing_frame *frame, uint8_t cell, bool colour)
{
    static const char *const arrows[] = {
        [UP] = "↑", [DOWN] = "↓", [LEFT] = "←", [RIGHT] = "→", [ASLANT] = "+"};
    char piece[] = {frame->picture.grid.cells[cell_row(cell)][cell_column(cell)], '\0'};
    const char *glyph = piece;
    const char *style = piece[0] == frame->picture.marked ? RED : "";
    if (piece[0] == '.' && frame->has_move && is_on_path(frame->move, cell)) {
        glyph = arrows[move_direction(frame->move)];
        style = YELLOW;
    } else if (piece[0] == '.' && frame->picture.target == cell + 1U) {
        glyph = "*";
    } else if (piece[0] == '.') {
        style = DIM;
    }
    g_string_append_printf(text, "%s%s%s ", colour ? style : "", glyph,
                           colour && *style ? RESET : "");
}

static void end_line(GString *text)
{
    while (text->len > 0 && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    g_string_append_c(text, '\n');
}

static void append_strip(GString *text, const drawing_frame *first, const drawing_frame *end,
                         int frame_width, bool colour)
{
    const throng_puzzle_grid *grid = &first->picture.grid;
    int padding = frame_width - 2 * (int)grid->columns;
    g_string_append_printf(text, "%*s", LABEL_WIDTH, "");
    for (const drawing_frame *frame = first; frame < end; frame++)
        g_string_append_printf(text, "%-*s", frame_width, frame->caption);
    end_line(text);
    g_string_append_printf(text, "%*s", LABEL_WIDTH, "");
    for (const drawing_frame *frame = first; frame < end; frame++)
        g_string_append_printf(text, "%-*.*s", frame_width, 2 * (int)grid->columns,
                               "a b c d e f g h i j k l m n o p ");
    end_line(text);
    for (uint32_t row = 0; row < grid->rows; row++) {
        g_string_append_printf(text, "%*u ", LABEL_WIDTH - 1, row + 1);
        for (const drawing_frame *frame = first; frame < end; frame++) {
            for (uint32_t column = 0; column < grid->columns; column++)
                append_cell(text, frame, THRONG_PUZZLE_CELL(row, column), colour);
            g_string_append_printf(text, "%*s", padding, "");
        }
        end_line(text);
    }
    end_line(text);
}

char *drawing_text(const throng_puzzle_kind *kind, const throng_puzzle_report *report, bool colour)
{
    uint32_t count;
    g_autofree drawing_frame *frames = drawing_frames(kind, report, &count);
    int frame_width = MAX(2 * (int)frames->picture.grid.columns + 4, MIN_FRAME_WIDTH);
    uint32_t per_strip = (LINE_WIDTH - LABEL_WIDTH) / frame_width;
    GString *text = g_string_new(NULL);
    for (uint32_t first = 0; first < count; first += per_strip)
        append_strip(text, frames + first, frames + MIN(first + per_strip, count), frame_width,
                     colour);
    return g_string_free(text, FALSE);
}

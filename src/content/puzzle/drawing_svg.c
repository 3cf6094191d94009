/* Frames in rows, as an SVG picture. All lengths are whole pixels, so the locale cannot matter. */
#include "content/puzzle/drawing.h"
#include "content/puzzle/notation.h"

enum { CELL = 30, INSET = 4, LABEL = 18, CAPTION = 26, GAP = 20, MARGIN = 20, MAX_WIDTH = 1200 };

static const char head[] =
    "<style>"
    "text{font:11px system-ui,sans-serif;fill:#7a8494;text-anchor:middle}"
    ".caption{font-size:14px;font-weight:600;fill:#1f2937;text-anchor:start}"
    ".cell{fill:#eef1f5}.wall{fill:#2b3442}.piece{fill:#8496b0}.moved{fill:#2563eb}"
    ".marked{fill:#dc2626}"
    ".target{fill:none;stroke:#dc2626;stroke-width:2;stroke-dasharray:4 2}"
    ".move{stroke:#111827;stroke-width:2.5;stroke-linecap:round;marker-end:url(#tip)}"
    "</style>\n"
    "<marker id=\"tip\" viewBox=\"0 0 6 6\" refX=\"4\" refY=\"3\" markerWidth=\"4\" "
    "markerHeight=\"4\" orient=\"auto\"><path d=\"M0 0L6 3L0 6z\" fill=\"#111827\"/></marker>\n"
    "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";

/* A rectangle of cells. */
typedef struct block {
    uint32_t row, column, rows, columns;
} block;

static void append_block(GString *svg, const char *style, block place, uint32_t inset,
                         uint32_t radius)
{
    g_string_append_printf(
        svg, "<rect class=\"%s\" x=\"%u\" y=\"%u\" width=\"%u\" height=\"%u\" rx=\"%u\"/>\n", style,
        place.column * CELL + inset, place.row * CELL + inset, place.columns * CELL - 2 * inset,
        place.rows * CELL - 2 * inset, radius);
}

/* Takes the piece that starts at a cell out of the grid. */
static block take_piece(throng_puzzle_grid *grid, uint32_t row, uint32_t column)
{
    char letter = grid->cells[row][column];
    block piece = {.row = row, .column = column, .rows = 1, .columns = 1};
    if (!g_ascii_isupper(letter))
        return piece;
    while (column + piece.columns < grid->columns &&
           grid->cells[row][column + piece.columns] == letter)
        piece.columns++;
    while (row + piece.rows < grid->rows && grid->cells[row + piece.rows][column] == letter)
        piece.rows++;
    for (uint32_t below = 0; below < piece.rows; below++)
        memset(&grid->cells[row + below][column], '.', piece.columns);
    return piece;
}

static void append_piece(GString *svg, const drawing_frame *frame, throng_puzzle_grid *grid,
                         uint32_t row, uint32_t column)
{
    char letter = grid->cells[row][column];
    block piece = take_piece(grid, row, column);
    bool moves = frame->has_move && frame->move.from == THRONG_PUZZLE_CELL(row, column);
    bool is_marked = letter == frame->picture.marked;
    if (letter == '#')
        append_block(svg, "wall", piece, 1, 3);
    else
        append_block(svg,
                     is_marked ? "marked"
                     : moves   ? "moved"
                               : "piece",
                     piece, INSET, CELL / 2 - INSET);
}

static void append_background(GString *svg, const drawing_frame *frame)
{
    const throng_puzzle_grid *grid = &frame->picture.grid;
    g_string_append_printf(svg, "<text class=\"caption\" y=\"%d\">%s</text>\n", -LABEL - 6,
                           frame->caption);
    for (uint32_t column = 0; column < grid->columns; column++)
        g_string_append_printf(svg, "<text x=\"%u\" y=\"-5\">%c</text>\n", column * CELL + CELL / 2,
                               'a' + column);
    for (uint32_t row = 0; row < grid->rows; row++) {
        g_string_append_printf(svg, "<text x=\"-9\" y=\"%u\">%u</text>\n",
                               row * CELL + CELL / 2 + 4, row + 1);
        for (uint32_t column = 0; column < grid->columns; column++)
            append_block(svg, "cell",
                         (block){.row = row, .column = column, .rows = 1, .columns = 1}, 1, 3);
    }
    uint32_t target = frame->picture.target;
    if (target)
        append_block(svg, "target",
                     (block){.row = cell_row(target - 1),
                             .column = cell_column(target - 1),
                             .rows = 1,
                             .columns = 1},
                     2, 3);
}

static void append_frame(GString *svg, const drawing_frame *frame)
{
    append_background(svg, frame);
    throng_puzzle_grid grid = frame->picture.grid;
    for (uint32_t row = 0; row < grid.rows; row++) {
        for (uint32_t column = 0; column < grid.columns; column++) {
            if (grid.cells[row][column] != '.')
                append_piece(svg, frame, &grid, row, column);
        }
    }
    throng_puzzle_move move = frame->move;
    if (frame->has_move)
        g_string_append_printf(
            svg, "<line class=\"move\" x1=\"%u\" y1=\"%u\" x2=\"%u\" y2=\"%u\"/>\n",
            cell_column(move.from) * CELL + CELL / 2, cell_row(move.from) * CELL + CELL / 2,
            cell_column(move.to) * CELL + CELL / 2, cell_row(move.to) * CELL + CELL / 2);
}

char *drawing_svg(const throng_puzzle_kind *kind, const throng_puzzle_report *report)
{
    uint32_t count;
    g_autofree drawing_frame *frames = drawing_frames(kind, report, &count);
    uint32_t frame_width = LABEL + frames->picture.grid.columns * CELL + GAP;
    uint32_t frame_height = CAPTION + LABEL + frames->picture.grid.rows * CELL + GAP;
    uint32_t per_row = MIN(count, MAX_WIDTH / frame_width);
    uint32_t width = per_row * frame_width - GAP + 2 * MARGIN;
    uint32_t height = ((count - 1) / per_row + 1) * frame_height - GAP + 2 * MARGIN;

    throng_puzzle_text board;
    kind->print(&report->board, &board);
    g_autofree char *title = g_markup_escape_text(board.text, -1);
    GString *svg = g_string_new(NULL);
    g_string_append_printf(svg,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" "
                           "viewBox=\"0 0 %u %u\">\n<title>%s %s</title>\n%s",
                           width, height, width, height, kind->name, title, head);
    for (uint32_t index = 0; index < count; index++) {
        g_string_append_printf(svg, "<g transform=\"translate(%u %u)\">\n",
                               MARGIN + LABEL + index % per_row * frame_width,
                               MARGIN + CAPTION + LABEL + index / per_row * frame_height);
        append_frame(svg, &frames[index]);
        g_string_append(svg, "</g>\n");
    }
    g_string_append(svg, "</svg>\n");
    return g_string_free(svg, FALSE);
}

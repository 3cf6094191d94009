#include "content/puzzle/notation.h"

#include "base/error.h"

#include <glib.h>

cell_name cell_print(uint8_t cell)
{
    char column = (char)('a' + cell_column(cell));
    uint32_t row = cell_row(cell) + 1;
    char last_digit = (char)('0' + row % 10);
    return row < 10 ? (cell_name){{column, last_digit}} : (cell_name){{column, '1', last_digit}};
}

const char *cell_read(const char *text, uint8_t *cell)
{
    text += strspn(text, " \t");
    if (!g_ascii_isalpha(text[0]) || !g_ascii_isdigit(text[1]))
        return NULL;
    char *rest;
    uint32_t column = g_ascii_tolower(text[0]) - 'a';
    uint64_t row = g_ascii_strtoull(text + 1, &rest, 10) - 1;
    if (column >= THRONG_PUZZLE_MAX_SIDE || row >= THRONG_PUZZLE_MAX_SIDE)
        return NULL;
    *cell = THRONG_PUZZLE_CELL(row, column);
    return rest;
}

direction move_direction(throng_puzzle_move move)
{
    if (cell_column(move.from) == cell_column(move.to))
        return move.to < move.from ? UP : DOWN;
    if (cell_row(move.from) == cell_row(move.to))
        return move.to < move.from ? LEFT : RIGHT;
    return ASLANT;
}

const char *direction_name(direction way)
{
    static const char *const names[] = {"up", "down", "left", "right", "aslant"};
    return names[way];
}

void throng_puzzle_print_move(throng_puzzle_move move, throng_puzzle_text *text)
{
    char *end = stpcpy(text->text, cell_print(move.from).text);
    stpcpy(stpcpy(end, "-"), cell_print(move.to).text);
}

/* `destination` is a cell, a direction, or a direction's first letter. */
static bool leads_to(throng_puzzle_move move, const char *destination)
{
    const char *way = direction_name(move_direction(move));
    return g_ascii_strcasecmp(destination, cell_print(move.to).text) == 0 ||
           g_ascii_strcasecmp(destination, way) == 0 ||
           g_ascii_strcasecmp(destination, (char[]){way[0], '\0'}) == 0;
}

bool move_read(const throng_puzzle_kind *kind, const throng_puzzle_board *board, const char *move,
               throng_puzzle_step *result, throng_error *error)
{
    uint8_t from;
    const char *rest = cell_read(move, &from);
    if (!rest)
        return error_set(error, THRONG_INVALID, "'%.20s' is not a move; write e5-e2 or e5-up",
                         move);
    g_autofree char *destination = g_strchomp(g_strdup(rest + strspn(rest, " -")));

    throng_puzzle_step steps[THRONG_PUZZLE_MAX_MOVES];
    uint32_t count = kind->moves(board, steps);
    const throng_puzzle_step *chosen = NULL;
    uint32_t matches = 0;
    g_autoptr(GString) legal = g_string_new(NULL);
    for (const throng_puzzle_step *step = steps; step < steps + count; step++) {
        if (step->move.from != from)
            continue;
        g_string_append(legal, legal->len ? " or " : "");
        g_string_append(legal, cell_print(step->move.to).text);
        if (leads_to(step->move, destination)) {
            chosen = step;
            matches++;
        }
    }
    if (legal->len == 0)
        return error_set(error, THRONG_INVALID, "'%.20s' is illegal: no piece can move from %s",
                         move, cell_print(from).text);
    if (matches != 1)
        return error_set(error, THRONG_INVALID, "'%.20s' is %s: the piece at %s can go to %s", move,
                         matches ? "ambiguous" : "illegal", cell_print(from).text, legal->str);
    *result = *chosen;
    return true;
}

bool throng_puzzle_play(const throng_puzzle_kind *kind, throng_puzzle_board *board,
                        const char *move, throng_error *error)
{
    throng_puzzle_step step;
    if (!move_read(kind, board, move, &step, error))
        return false;
    memcpy(board->words, step.board.words, kind->word_count * sizeof board->words[0]);
    return true;
}

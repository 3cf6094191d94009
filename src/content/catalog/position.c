#include "content/catalog/position.h"

#include "base/error.h"
#include "base/memory.h"
#include "content/puzzle/notation.h"

#include <glib.h>

enum { CELL_COUNT = THRONG_PUZZLE_MAX_SIDE * THRONG_PUZZLE_MAX_SIDE };

#define SEPARATORS " ,;\t\r\n"

static const struct piece_cap *find_cap(const position *place, uint8_t cell)
{
    for (uint32_t index = 0; index < place->cap_count; index++) {
        if (place->caps[index].cell == cell)
            return &place->caps[index];
    }
    return NULL;
}

static void add_cap(position *place, uint8_t cell, uint8_t left)
{
    uint32_t index = place->cap_count++;
    for (; index > 0 && place->caps[index - 1].cell > cell; index--)
        place->caps[index] = place->caps[index - 1];
    place->caps[index] = (struct piece_cap){.cell = cell, .left = left};
}

void position_drop_cap(position *place, uint8_t cell)
{
    position others = {.board = place->board};
    for (uint32_t index = 0; index < place->cap_count; index++) {
        if (place->caps[index].cell != cell)
            add_cap(&others, place->caps[index].cell, place->caps[index].left);
    }
    *place = others;
}

uint32_t position_pieces(const throng_puzzle_kind *kind, const throng_puzzle_board *board,
                         uint8_t *cells)
{
    throng_puzzle_picture picture = {0};
    if (kind->draw)
        kind->draw(board, &picture);
    uint32_t count = 0;
    bool has_met[UCHAR_MAX + 1] = {0};
    for (uint32_t row = 0; row < picture.grid.rows; row++) {
        for (uint32_t column = 0; column < picture.grid.columns; column++) {
            uint8_t letter = picture.grid.cells[row][column];
            if (g_ascii_islower(letter) || (g_ascii_isupper(letter) && !has_met[letter]))
                cells[count++] = THRONG_PUZZLE_CELL(row, column);
            has_met[letter] = true;
        }
    }
    return count;
}

static bool read_caps(const throng_puzzle_kind *kind, const char *text, position *place,
                      throng_error *error)
{
    uint8_t pieces[CELL_COUNT];
    uint32_t piece_count = position_pieces(kind, &place->board, pieces);
    while (*(text += strspn(text, SEPARATORS))) {
        uint8_t cell = 0;
        const char *rest = cell_read(text, &cell);
        char *end = NULL;
        uint64_t cap = rest && *rest == '=' ? g_ascii_strtoull(rest + 1, &end, 10) : 0;
        if (!end || end == rest + 1 || cap > POSITION_MAX_CAP)
            return error_set(error, THRONG_INVALID,
                             "cannot read the cap '%.12s'; write a cell and 0 to %d, as in c3=2",
                             text, POSITION_MAX_CAP);
        if (!memchr(pieces, cell, piece_count) || find_cap(place, cell))
            return error_set(error, THRONG_INVALID, "the cap on %s needs a piece of its own there",
                             cell_print(cell).text);
        if (place->cap_count == POSITION_MAX_CAPS)
            return error_set(error, THRONG_INVALID, "there are over %d caps", POSITION_MAX_CAPS);
        add_cap(place, cell, cap);
        text = end;
    }
    return true;
}

bool position_read(const throng_puzzle_kind *kind, const char *board, const char *caps,
                   position *place, throng_error *error)
{
    *place = (position){0};
    return throng_puzzle_parse(kind, board, &place->board, error) &&
           (!caps || !*caps || read_caps(kind, caps, place, error));
}

void position_cap_all(const throng_puzzle_kind *kind, position *place, uint32_t cap)
{
    uint8_t pieces[CELL_COUNT];
    uint32_t count = position_pieces(kind, &place->board, pieces);
    for (uint32_t index = 0; index < count && place->cap_count < POSITION_MAX_CAPS; index++) {
        if (!find_cap(place, pieces[index]))
            add_cap(place, pieces[index], cap);
    }
}

throng_puzzle_text position_print_caps(const position *place)
{
    throng_puzzle_text caps = {""};
    char *end = caps.text;
    for (uint32_t index = 0; index < place->cap_count; index++)
        end += g_snprintf(end, 10, "%s%s=%u", index ? " " : "",
                          cell_print(place->caps[index].cell).text, place->caps[index].left);
    return caps;
}

json_t *position_caps_json(const position *place)
{
    json_t *caps = json_object();
    for (uint32_t index = 0; index < place->cap_count; index++)
        json_object_set_new(caps, cell_print(place->caps[index].cell).text,
                            json_integer(place->caps[index].left));
    return caps;
}

int32_t position_follow(const throng_puzzle_kind *kind, const throng_puzzle_board *board,
                        throng_puzzle_move move, uint8_t cell)
{
    if (kind->follow)
        return kind->follow(board, move, cell);
    return cell == move.from ? move.to : cell;
}

bool position_step(const throng_puzzle_kind *kind, const position *place,
                   const throng_puzzle_step *step, position *after)
{
    *after = (position){0};
    memcpy(after->board.words, step->board.words, kind->word_count * sizeof(uint64_t));
    for (uint32_t index = 0; index < place->cap_count; index++) {
        struct piece_cap cap = place->caps[index];
        bool moves = cap.cell == step->move.from;
        if (moves && cap.left == 0)
            return false;
        /* A piece can stop on another's cell only if that one has left the board, as an X does. */
        if (!moves && cap.cell == step->move.to)
            continue;
        int32_t cell = position_follow(kind, &place->board, step->move, cap.cell);
        if (cell >= 0)
            add_cap(after, cell, cap.left - moves);
    }
    return true;
}

bool position_move(const throng_puzzle_kind *kind, position *place, throng_puzzle_move move)
{
    throng_puzzle_step steps[THRONG_PUZZLE_MAX_MOVES];
    uint32_t count = kind->moves(&place->board, steps);
    for (const throng_puzzle_step *step = steps; step < steps + count; step++) {
        position after;
        if (step->move.from == move.from && step->move.to == move.to &&
            position_step(kind, place, step, &after)) {
            *place = after;
            return true;
        }
    }
    return false;
}

static bool play_word(const throng_puzzle_kind *kind, position *place, const char *word,
                      move_line *played, throng_error *error)
{
    throng_puzzle_step step;
    position after;
    if (played->count == LINE_MAX_MOVES)
        return error_set(error, THRONG_INVALID, "send at most %d moves", LINE_MAX_MOVES);
    if (kind->is_goal(&place->board))
        return error_set(error, THRONG_INVALID, "the puzzle is solved before '%.20s'", word);
    if (!move_read(kind, &place->board, word, &step, error))
        return false;
    if (!position_step(kind, place, &step, &after))
        return error_set(error, THRONG_INVALID,
                         "'%.20s' is illegal: the piece at %s has no moves left", word,
                         cell_print(step.move.from).text);
    *place = after;
    played->moves[played->count++] = step.move;
    return true;
}

bool position_replay(const throng_puzzle_kind *kind, position *place, const char *moves,
                     move_line *played, throng_error *error)
{
    played->count = 0;
    while (*(moves += strspn(moves, SEPARATORS))) {
        size_t length = strcspn(moves, SEPARATORS);
        char word[32];
        g_strlcpy(word, moves, MIN(length + 1, sizeof word));
        if (!play_word(kind, place, word, played, error))
            return error_prefix(error, "move %u", played->count + 1);
        moves += length;
    }
    return true;
}

char *move_line_print(const throng_puzzle_move *moves, uint32_t count)
{
    GString *line = g_string_new(NULL);
    for (uint32_t index = 0; index < count; index++) {
        throng_puzzle_text move;
        throng_puzzle_print_move(moves[index], &move);
        g_string_append(index ? g_string_append_c(line, ' ') : line, move.text);
    }
    return g_string_free(line, FALSE);
}

json_t *move_line_json(const char *text)
{
    json_t *moves = json_array();
    for (size_t length; (length = strcspn(text, " ")) > 0; text += length + (text[length] != 0))
        json_array_append_new(moves, json_stringn(text, length));
    return moves;
}

char *move_line_from_json(const json_t *moves)
{
    if (!json_is_array(moves))
        return g_strdup(json_string_value(moves));
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t index = 0; index < json_array_size(moves); index++) {
        const char *word = json_string_value(json_array_get(moves, index));
        if (!word)
            return NULL;
        /* One move may be written "e5 up". */
        g_autofree char *joined = g_strdelimit(g_strstrip(g_strdup(word)), " ", '-');
        g_string_append(g_string_append(line, joined), " ");
    }
    return g_strdup(line->str);
}

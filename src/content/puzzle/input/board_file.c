#include "content/puzzle/input/board_file.h"

#include "base/error.h"
#include "base/sheet.h"

static const char *const board_names[] = {"board", NULL};

typedef struct reader {
    const throng_puzzle_kind *kind;
    const char *path;
    GArray *boards;
    throng_error *error;
} reader;

static bool add_board(reader *file, const throng_puzzle_board *board, const char *name)
{
    if (name && !g_utf8_validate(name, -1, NULL))
        return error_set(file->error, THRONG_INVALID, "the name is not UTF-8; save it as UTF-8");
    if (file->boards->len == SHEET_MAX_ROWS)
        return error_set(file->error, THRONG_INVALID, "over the limit of %d boards",
                         SHEET_MAX_ROWS);
    filed_board filed = {.board = *board, .name = g_strdup(name)};
    g_array_append_val(file->boards, filed);
    return true;
}

static bool read_table(reader *file, const sheet *table)
{
    int board_column = sheet_find_column(&table->header, board_names);
    int name_column = sheet_find_column(&table->header, (const char *[]){"name", NULL});
    for (const sheet_row *row = table->rows; row < table->rows + table->count; row++) {
        const char *text = sheet_text(row, board_column);
        const char *name = sheet_text(row, name_column);
        if (!*text)
            return error_set(file->error, THRONG_INVALID,
                             "%s:%u: this row has nothing under 'board'; fill it in, or remove the "
                             "row",
                             file->path, row->line);
        throng_puzzle_board board;
        if (!throng_puzzle_parse(file->kind, text, &board, file->error) ||
            !add_board(file, &board, *name ? name : NULL))
            return error_prefix(file->error, "%s:%u", file->path, row->line);
    }
    return true;
}

/* Ends every line with a zero, and returns the end of the last. */
static const char *cut_into_lines(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++) {
        at += at[0] == '\r' && at[1] == '\n';
        *out++ = *at == '\r' || *at == '\n' ? '\0' : *at;
    }
    *out = '\0';
    return out;
}

static const char *next_line(const char *line)
{
    return line + strlen(line) + 1;
}

static bool is_empty(const char *line)
{
    line += strspn(line, " \t,;\"");
    return !*line || g_str_has_prefix(line, "```") ||
           (line[0] == '#' && (line[1] == ' ' || !line[1]));
}

/* Only the kind knows how many rows make a board, so lines are added until it accepts them. Returns
   how many it took, or 0 with the error set. */
static uint32_t read_rows(const throng_puzzle_kind *kind, const char *line, const char *end,
                          throng_puzzle_board *board, throng_error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    uint32_t most = line < end && strchr(line, '/') ? 1 : THRONG_PUZZLE_MAX_SIDE;
    for (uint32_t count = 0; count < most; count++, line = next_line(line)) {
        if (line >= end || is_empty(line) || (count > 0 && strchr(line, '/')))
            break;
        g_string_append_printf(text, "%s%s", count ? "\n" : "", line);
        if (throng_puzzle_parse(kind, text->str, board, error))
            return count + 1;
    }
    return 0;
}

static const char *skip_lines(const char *line, uint32_t count)
{
    for (; count > 0; count--)
        line = next_line(line);
    return line;
}

static bool matches(const char *pattern, const char *line)
{
    g_autofree char *start = g_utf8_make_valid(line, (gssize)strnlen(line, 1000));
    return g_regex_match_simple(pattern, start, 0, 0);
}

/* Words, as opposed to a row of cells or a mistyped one. */
static bool is_plainly_title(const char *line)
{
    /* Most lines are boards or rows, and are spared the patterns. */
    if (strstr(line, "..") && !g_str_has_suffix(line, "..."))
        return false;
    const char *word_and_more = "^(?!.*[./].*[./]).*\\pL{3} +\\S";
    const char *label = "^(?!.*[./].*[./]).*: *$";
    /* Boards write pieces as o and x, so those make no word. */
    const char *capitalised = "^[^./]*(\\d[.])?[^./]*\\p{Lu}(?![ox]{3})\\p{Ll}{3}(?!.*\\.\\..*/)";
    return matches(word_and_more, line) || matches(label, line) || matches(capitalised, line);
}

/* Such as "EASY", "12" or "-----": anything short with no empty cell, or with no letter. */
static bool may_be_title(const char *line)
{
    return is_plainly_title(line) || matches("^([^./]{1,16}|[^./\\pL]+|\\W*\\d+\\.[^./]*)$", line);
}

static bool begins_board(const reader *file, const char *line, const char *end)
{
    throng_puzzle_board board;
    return read_rows(file->kind, line, end, &board, NULL) > 0;
}

/* Any letter is a piece, so "Hard" could be the first row of a board four cells wide. It is not, if
   a whole board follows it, and it reads as a word or would leave a row over. */
static bool heads_board(const reader *file, const char *line, uint32_t rows, const char *end)
{
    if (rows == 1 || strstr(line, "..") || !may_be_title(line) ||
        !begins_board(file, next_line(line), end))
        return false;
    const char *after = skip_lines(line, rows);
    return is_plainly_title(line) || (after < end && !is_empty(after) && !may_be_title(after) &&
                                      !begins_board(file, after, end));
}

static bool read_list(reader *file, char *text)
{
    const char *end = cut_into_lines(text);
    uint32_t titles = 0;
    uint32_t first_title = 0;
    uint32_t number = 1;
    for (const char *line = text; line < end;) {
        throng_puzzle_board board;
        uint32_t rows = read_rows(file->kind, line, end, &board, file->error);
        if (rows > 0 && !heads_board(file, line, rows, end)) {
            if (!add_board(file, &board, NULL))
                return error_prefix(file->error, "%s:%u", file->path, number);
            line = skip_lines(line, rows);
            number += rows;
            continue;
        }
        if (!is_empty(line)) {
            if (!may_be_title(line))
                return error_prefix(file->error, "%s:%u", file->path, number);
            first_title = titles ? first_title : number;
            titles++;
        }
        if (titles > 3 * file->boards->len + SHEET_MAX_TITLE_LINES)
            return error_set(file->error, THRONG_INVALID, "%s:%u: over %d titles have no board",
                             file->path, number, SHEET_MAX_TITLE_LINES);
        line = next_line(line);
        number++;
    }
    /* A mistyped board made of letters alone can pass for words. */
    if (titles > 0)
        fprintf(stderr, "throng: %s:%u: took this line for a title (%u in all)\n", file->path,
                first_title, titles);
    return true;
}

static bool read_boards(reader *file, char *text)
{
    if (!sheet_has_header(text, board_names))
        return read_list(file, text);
    sheet *table = sheet_parse(file->path, text, board_names, file->error);
    bool good = table && read_table(file, table);
    sheet_free(table);
    return good;
}

static void clear_board(void *filed)
{
    g_free(((filed_board *)filed)->name);
}

GArray *board_file_read(const throng_puzzle_kind *kind, const char *path, throng_error *error)
{
    g_autofree char *text = sheet_read_text(path, error);
    if (!text)
        return NULL;
    g_autoptr(GArray) boards = g_array_new(FALSE, FALSE, sizeof(filed_board));
    g_array_set_clear_func(boards, clear_board);
    reader file = {.kind = kind, .path = path, .boards = boards, .error = error};
    if (!read_boards(&file, text))
        return NULL;
    if (boards->len == 0) {
        error_set(error, THRONG_INVALID, "%s holds no board", path);
        return NULL;
    }
    return g_steal_pointer(&boards);
}

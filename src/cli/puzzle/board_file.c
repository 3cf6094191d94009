#include "cli/puzzle/board_file.h"

#include "base/error.h"

#include <csv.h>
#include <errno.h>
#include <stdio.h>

enum { MAX_FILE_BYTES = 64 << 20, HEADER_SEARCH_LINES = 50 };

typedef struct reader {
    const throng_puzzle_kind *kind;
    const char *path;
    char **lines;
    GArray *boards;
    throng_error *error;

    /* For a table */
    char separator;
    int board_column, name_column;
} reader;

static char *read_text(const char *path, throng_error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(path, "rbe");
    g_autofree char *bytes = g_malloc(MAX_FILE_BYTES + 1);
    size_t size = file ? fread(bytes, 1, MAX_FILE_BYTES + 1, file) : 0;
    int failure = !file || ferror(file) ? errno : 0;
    if (file && !is_stdin)
        fclose(file);
    if (failure)
        error_set(error, THRONG_INVALID, "%s: %s", path, g_strerror(failure));
    else if (size > MAX_FILE_BYTES)
        error_set(error, THRONG_INVALID, "%s is over %d MB; split it", path, MAX_FILE_BYTES >> 20);
    else if (!g_utf8_validate_len(bytes, size, NULL))
        error_set(error, THRONG_INVALID, "%s is not UTF-8 text; save it as UTF-8", path);
    else
        return g_strndup(bytes, size);
    return NULL;
}

/* Cuts the text in place. Release the array with g_free. */
static char **split_lines(char *text)
{
    GPtrArray *lines = g_ptr_array_new();
    text += g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0;
    while (*text) {
        g_ptr_array_add(lines, text);
        char *end = text + strcspn(text, "\r\n");
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        *end = '\0';
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

static bool is_empty(const char *line)
{
    line += strspn(line, " \t,;\"");
    return !*line || g_str_has_prefix(line, "```") ||
           (line[0] == '#' && (line[1] == ' ' || !line[1]));
}

static void add_board(reader *file, const throng_puzzle_board *board, const char *name)
{
    filed_board filed = {*board, g_strdup(name)};
    g_array_append_val(file->boards, filed);
}

typedef struct row_in_hand {
    GPtrArray *fields;
    bool has_ended;
} row_in_hand;

static void add_field(void *text, size_t size, void *row)
{
    g_ptr_array_add(((row_in_hand *)row)->fields, g_strndup(text ? text : "", size));
}

static void end_row(G_GNUC_UNUSED int terminator, void *row)
{
    ((row_in_hand *)row)->has_ended = true;
}

/* A quoted field may go on over several lines, as a board typed into a spreadsheet's cell does.
   Returns how many lines the row takes. */
static uint32_t read_row(const reader *file, uint32_t first, GPtrArray *fields)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, file->separator);
    row_in_hand row = {.fields = fields};
    uint32_t count = 0;
    for (; !row.has_ended && file->lines[first + count]; count++) {
        const char *line = file->lines[first + count];
        csv_parse(&parser, line, strlen(line), add_field, end_row, &row);
        csv_parse(&parser, "\n", 1, add_field, end_row, &row);
    }
    csv_free(&parser);
    return count;
}

static int find_column(const GPtrArray *fields, const char *name)
{
    for (uint32_t column = 0; column < fields->len; column++) {
        if (g_ascii_strcasecmp(g_strstrip(fields->pdata[column]), name) == 0)
            return (int)column;
    }
    return -1;
}

static bool read_header(reader *file, uint32_t index)
{
    if (!strcasestr(file->lines[index], "board"))
        return false;
    for (const char *separator = ",\t;"; *separator; separator++) {
        g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
        file->separator = *separator;
        read_row(file, index, fields);
        file->board_column = find_column(fields, "board");
        file->name_column = find_column(fields, "name");
        if (file->board_column >= 0)
            return true;
    }
    return false;
}

static const char *field_at(const GPtrArray *fields, int column)
{
    return column >= 0 && column < (int)fields->len ? fields->pdata[column] : NULL;
}

static bool read_table_board(reader *file, const GPtrArray *fields)
{
    const char *text = field_at(fields, file->board_column);
    if (!text || !*text)
        return error_set(file->error, THRONG_INVALID,
                         "this row has nothing under 'board'; fill it in, or remove the row");
    throng_puzzle_board board;
    if (!throng_puzzle_parse(file->kind, text, &board, file->error))
        return false;
    add_board(file, &board, field_at(fields, file->name_column));
    return true;
}

static bool read_table(reader *file, uint32_t header)
{
    for (uint32_t index = header + 1; file->lines[index];) {
        if (is_empty(file->lines[index]) || strcmp(file->lines[index], file->lines[header]) == 0) {
            index++;
            continue;
        }
        g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
        uint32_t taken = read_row(file, index, fields);
        if (!read_table_board(file, fields))
            return error_prefix(file->error, "%s:%u", file->path, index + 1);
        index += taken;
    }
    return true;
}

/* Only the kind knows how many rows make a board, so lines are added until it accepts them. Returns
   how many it took, or 0 with the error set. */
static uint32_t read_rows(reader *file, uint32_t first)
{
    g_autoptr(GString) text = g_string_new(NULL);
    throng_puzzle_board board;
    bool is_one_line = strchr(file->lines[first], '/');
    uint32_t most = is_one_line ? 1 : THRONG_PUZZLE_MAX_SIDE;
    for (uint32_t count = 0; count < most; count++) {
        const char *line = file->lines[first + count];
        if (!line || is_empty(line) || (count > 0 && strchr(line, '/')))
            break;
        g_string_append_printf(text, "%s%s", count ? "\n" : "", line);
        if (throng_puzzle_parse(file->kind, text->str, &board, file->error)) {
            add_board(file, &board, NULL);
            return count + 1;
        }
    }
    return 0;
}

/* Words, as opposed to a row of cells or a mistyped one. */
static bool is_title(const char *line)
{
    return g_regex_match_simple("^(?!.*[./].*[./])(.*\\pL{3,} +\\S|.*: *$)", line, 0, 0);
}

static bool read_boards(reader *file)
{
    for (uint32_t index = 0; file->lines[index] && index < HEADER_SEARCH_LINES; index++) {
        if (read_header(file, index))
            return read_table(file, index);
    }
    uint32_t titles = 0;
    uint32_t first_title = 0;
    for (uint32_t index = 0; file->lines[index];) {
        const char *line = file->lines[index];
        uint32_t taken = is_empty(line) ? 1 : read_rows(file, index);
        if (taken == 0 && !is_title(line))
            return error_prefix(file->error, "%s:%u", file->path, index + 1);
        if (taken == 0 && titles++ == 0)
            first_title = index + 1;
        index += MAX(taken, 1);
    }
    /* A mistyped board made of letters alone can pass for words. */
    if (titles > 0)
        fprintf(stderr, "throng: %s:%u: took this line for a title (%u in all)\n", file->path,
                first_title, titles);
    return true;
}

static void clear_board(void *filed)
{
    g_free(((filed_board *)filed)->name);
}

GArray *board_file_read(const throng_puzzle_kind *kind, const char *path, throng_error *error)
{
    g_autofree char *text = read_text(path, error);
    if (!text)
        return NULL;
    g_autofree char **lines = split_lines(text);
    g_autoptr(GArray) boards = g_array_new(FALSE, FALSE, sizeof(filed_board));
    g_array_set_clear_func(boards, clear_board);
    reader file = {.kind = kind, .path = path, .lines = lines, .boards = boards, .error = error};
    if (!read_boards(&file))
        return NULL;
    if (boards->len == 0) {
        error_set(error, THRONG_INVALID, "%s holds no board", path);
        return NULL;
    }
    return g_steal_pointer(&boards);
}

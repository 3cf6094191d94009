/* Ids. One spells out its board, so it needs no catalog and outlives any change to the engine.

   Of the texts of a board's rotations and mirror images, take the shortest, and of those the first
   in ASCII order. After the kind's name and '-', write a letter as itself, '/' as '-', up to nine
   dots as their count, and any other byte as '_' and two hexadecimal digits:

       ...../..A../...B./.C.../X...D  is  lunar-5-2A2-3B1-1C3-X3D                              */
#include <throng/puzzle.h>

#include "base/error.h"

#include <glib.h>
#include <stdio.h>

enum { MAX_DOTS = 9, LONGEST_CODE = 3, MAX_TEXT = 4096 };

static bool comes_before(const char *first, const char *second)
{
    size_t first_length = strlen(first);
    size_t second_length = strlen(second);
    return first_length != second_length ? first_length < second_length : strcmp(first, second) < 0;
}

static void encode(const char *text, char *code, const char *limit)
{
    while (*text && code + LONGEST_CODE < limit) {
        size_t dots = MIN(strspn(text, "."), MAX_DOTS);
        if (dots > 0)
            *code++ = (char)('0' + dots);
        else if (*text == '/')
            *code++ = '-';
        else if (g_ascii_isalpha(*text))
            *code++ = *text;
        else
            code += sprintf(code, "_%02x", (uint8_t)*text);
        text += MAX(dots, 1);
    }
    *code = '\0';
}

static char *decode(const char *code)
{
    GString *text = g_string_new(NULL);
    for (; *code; code++) {
        if (g_ascii_isdigit(*code)) {
            g_string_append_len(text, ".........", *code - '0');
        } else if (*code == '_' && g_ascii_isxdigit(code[1]) && g_ascii_isxdigit(code[2])) {
            int byte = g_ascii_xdigit_value(code[1]) * 16 + g_ascii_xdigit_value(code[2]);
            g_string_append_c(text, (char)byte);
            code += 2;
        } else {
            g_string_append_c(text, *code == '-' ? '/' : *code);
        }
    }
    return g_string_free(text, FALSE);
}

void throng_puzzle_id(const throng_puzzle_kind *kind, const throng_puzzle_board *board,
                      throng_puzzle_text *id)
{
    throng_puzzle_text least;
    kind->print(board, &least);
    for (uint32_t symmetry = 1; symmetry < kind->symmetry_count; symmetry++) {
        throng_puzzle_board image = *board;
        throng_puzzle_text text;
        kind->transform(symmetry, &image);
        kind->print(&image, &text);
        if (comes_before(text.text, least.text))
            g_strlcpy(least.text, text.text, sizeof least.text);
    }
    char *code = stpcpy(stpcpy(id->text, kind->name), "-");
    encode(least.text, code, id->text + sizeof id->text);
}

bool throng_puzzle_parse(const throng_puzzle_kind *kind, const char *text,
                         throng_puzzle_board *board, throng_error *error)
{
    if (strnlen(text, MAX_TEXT + 1) > MAX_TEXT)
        return error_set(error, THRONG_INVALID, "the board is over %d bytes long", MAX_TEXT);
    *board = (throng_puzzle_board){0};
    text += strspn(text, " \t\r\n");
    size_t name_length = strlen(kind->name);
    if (g_ascii_strncasecmp(text, kind->name, name_length) != 0 || text[name_length] != '-')
        return kind->parse(text, board, error);
    g_autofree char *decoded = decode(text + name_length + 1);
    return kind->parse(decoded, board, error);
}

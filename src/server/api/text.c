#include "server/api/text.h"

#include <glib.h>

bool text_is_plain(const char *text, size_t most_bytes)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return false;
    }
    return *text && strlen(text) <= most_bytes;
}

/* The line and paragraph separators, and the embeddings, overrides and isolates of direction. */
static bool reaches_beyond(gunichar character)
{
    return (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static bool shows(gunichar character)
{
    /* Drawn as nothing, though they are no spaces, marks or format characters: Hangul's fillers,
       blank Braille, the null notehead, and what Unicode keeps for more that are to be ignored. */
    static const gunichar blanks[][2] = {{0x115f, 0x1160},   {0x2065, 0x2065},  {0x2800, 0x2800},
                                         {0x3164, 0x3164},   {0xffa0, 0xffa0},  {0xfff0, 0xfffc},
                                         {0x1d159, 0x1d159}, {0xe0000, 0xe0fff}};
    for (size_t index = 0; index < G_N_ELEMENTS(blanks); index++) {
        if (character >= blanks[index][0] && character <= blanks[index][1])
            return false;
    }
    return !g_unichar_isspace(character) && !g_unichar_ismark(character) &&
           g_unichar_type(character) != G_UNICODE_FORMAT;
}

bool text_is_legible(const char *text)
{
    bool does_show = false;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (reaches_beyond(character))
            return false;
        does_show |= shows(character);
    }
    return does_show;
}

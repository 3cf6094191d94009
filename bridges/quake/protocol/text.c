#include "quake/protocol/text.h"

char *q3_clean_text(char *text)
{
    for (char *at = text; *at; at++) {
        if (*at == '%' || (uint8_t)*at > 127)
            *at = '.';
    }
    return text;
}

GStrv q3_split(const char *command)
{
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = command; *at;) {
        const char *end = at + 1;
        if (*at == '"') {
            end = strchrnul(end, '"');
            g_ptr_array_add(words, g_strndup(at + 1, end - at - 1));
            end += *end != 0;
        } else if ((uint8_t)*at > ' ') {
            while ((uint8_t)*end > ' ' && *end != '"')
                end++;
            g_ptr_array_add(words, g_strndup(at, end - at));
        }
        at = end;
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

const char *q3_word(GStrv words, int index)
{
    return (guint)index < g_strv_length(words) ? words[index] : "";
}

bool q3_parse_number(const char *text, int64_t low, int64_t high, int32_t *number)
{
    gint64 parsed;
    if (!g_ascii_string_to_signed(text, 10, low, high, &parsed, NULL))
        return false;
    *number = (int32_t)parsed;
    return true;
}

/* Keys and values by turns. */
static GStrv split_info(const char *info)
{
    return g_strsplit(info + (*info == '\\'), "\\", -1);
}

char *q3_info_text(const char *info, const char *key)
{
    g_auto(GStrv) parts = split_info(info);
    for (char **pair = parts; pair[0] && pair[1]; pair += 2) {
        if (g_ascii_strcasecmp(pair[0], key) == 0)
            return g_strdup(pair[1]);
    }
    return g_strdup("");
}

int32_t q3_info_number(const char *info, const char *key, int32_t absent)
{
    g_autofree char *text = q3_info_text(info, key);
    q3_parse_number(text, INT32_MIN, INT32_MAX, &absent);
    return absent;
}

static char *q3_info_without(const char *info, const char *key)
{
    g_auto(GStrv) parts = split_info(info);
    GString *rest = g_string_new(NULL);
    for (char **pair = parts; pair[0] && pair[1]; pair += 2) {
        if (g_ascii_strcasecmp(pair[0], key) != 0)
            g_string_append_printf(rest, "\\%s\\%s", pair[0], pair[1]);
    }
    return g_string_free(rest, FALSE);
}

char *q3_info_with(const char *info, const char *key, const char *value)
{
    g_autofree char *rest = q3_info_without(info, key);
    return g_strconcat("\\", key, "\\", value, rest, NULL);
}

bool q3_names_player(const char *typed, int slot, const char *name)
{
    int32_t number;
    if (q3_parse_number(typed, 0, Q3_SLOTS - 1, &number))
        return number == slot;
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (at[0] == '^' && g_ascii_isalnum(at[1]))
            at++;
        else
            g_string_append_c(plain, *at);
    }
    return g_ascii_strcasecmp(typed, name) == 0 || g_ascii_strcasecmp(typed, plain->str) == 0;
}

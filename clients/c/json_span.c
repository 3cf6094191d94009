#include "c/json_span.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_among(uint8_t byte, const char *set)
{
    return byte && strchr(set, byte);
}

static void skip_among(cursor *in, const char *set)
{
    while (in->left && is_among(*in->at, set))
        take_u8(in);
}

static void skip_rest_of_string(cursor *in)
{
    for (uint8_t byte = take_u8(in); byte != '"' && !in->failed; byte = take_u8(in)) {
        if (byte == '\\')
            take_u8(in);
    }
}

static cursor take_value(cursor *in)
{
    skip_among(in, " \t\r\n");
    cursor rest = *in;
    size_t depth = 0;
    while (rest.left && (depth || !is_among(*rest.at, ",:]} \t\r\n"))) {
        uint8_t byte = take_u8(&rest);
        if (byte == '"')
            skip_rest_of_string(&rest);
        depth += is_among(byte, "[{");
        depth -= is_among(byte, "]}");
    }
    if (rest.failed || depth || rest.left == in->left)
        cursor_fail(in);
    return take_span(in, in->failed ? 0 : in->left - rest.left);
}

cursor json_span_members(cursor value)
{
    cursor object = take_value(&value);
    if (take_u8(&object) != '{')
        cursor_fail(&object);
    return object;
}

bool json_span_next(cursor *members, cursor *key, cursor *value)
{
    skip_among(members, ", \t\r\n");
    if (!members->left || *members->at == '}')
        return false;
    *key = take_value(members);
    skip_among(members, " \t\r\n");
    if (take_u8(members) != ':')
        cursor_fail(members);
    *value = take_value(members);
    return !members->failed;
}

bool json_span_is_key(cursor key, const char *name)
{
    size_t length = strlen(name);
    return key.left == length + 2 && memcmp(key.at + 1, name, length) == 0;
}

cursor json_span_get(cursor object, const char *key)
{
    cursor members = json_span_members(object);
    cursor name;
    cursor value;
    while (json_span_next(&members, &name, &value)) {
        if (json_span_is_key(name, key))
            return value;
    }
    return (cursor){0};
}

/* A server writes all but control characters as UTF-8, so no \u goes beyond ASCII. */
static char take_escape(cursor *in)
{
    static const char letters[] = "bfnrt";
    char letter = (char)take_u8(in);
    if (is_among((uint8_t)letter, letters))
        return "\b\f\n\r\t"[strchr(letters, letter) - letters];
    if (letter != 'u')
        return letter;
    char digits[5] = "";
    take_bytes(in, digits, 4);
    unsigned long point = strtoul(digits, NULL, 16);
    return (char)(point && point < 0x80 ? point : '?');
}

bool json_span_text(cursor value, char *text, size_t capacity)
{
    size_t length = 0;
    bool is_string = take_u8(&value) == '"';
    while (is_string && value.left > 1 && length + 1 < capacity) {
        char letter = (char)take_u8(&value);
        if (letter == '\\')
            letter = take_escape(&value);
        text[length++] = letter;
    }
    text[length] = 0;
    return is_string && value.left == 1;
}

uint32_t json_span_count(cursor value)
{
    uint32_t count = 0;
    while (value.left && is_among(*value.at, "0123456789"))
        count = count * 10 + (take_u8(&value) - '0');
    return count;
}

void json_span_quote(const char *text, char *quoted)
{
    *quoted++ = '"';
    for (; *text; text++) {
        if ((uint8_t)*text < ' ' || *text == '"' || *text == '\\')
            quoted += snprintf(quoted, sizeof "\\u0000", "\\u%04x", (unsigned)*text);
        else
            *quoted++ = *text;
    }
    memcpy(quoted, "\"", sizeof "\"");
}

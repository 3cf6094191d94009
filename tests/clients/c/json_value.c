#include "json_value.h"

#include "test.h"

#include <glib.h>

enum { MAX_BYTES = 2048 };

size_t bytes_from_hex(const char *hex, uint8_t *bytes)
{
    size_t size = strlen(hex) / 2;
    for (size_t index = 0; index < size; index++, hex += 2)
        bytes[index] = g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]);
    return size;
}

void assert_bytes_match(const uint8_t *bytes, size_t size, json_t *hex)
{
    uint8_t wanted[MAX_BYTES];
    assert_int_equal(size, bytes_from_hex(json_string_value(hex), wanted));
    if (size)
        assert_memory_equal(bytes, wanted, size);
}

static bool is_class(throng_value value, const char *path, const char *name)
{
    return strcmp(throng_value_class(value, path), name) == 0;
}

static bool is_wide(throng_value value, const char *path)
{
    return is_class(value, path, "entity") || is_class(value, path, "int64");
}

static double number_of(json_t *content)
{
    return json_is_boolean(content) ? json_is_true(content) : json_number_value(content);
}

void assert_value_matches(throng_value value, const char *path, json_t *wanted)
{
    const char *key;
    size_t index;
    json_t *part;
    json_object_foreach (wanted, key, part) {
        g_autofree char *inner = g_strconcat(path, *path ? "." : "", key, NULL);
        assert_value_matches(value, inner, part);
    }
    json_array_foreach(wanted, index, part)
    {
        g_autofree char *inner = g_strdup_printf("%s.%zu", path, index);
        assert_value_matches(value, inner, part);
    }
    const char *text = json_string_value(wanted);
    if (is_class(value, path, ""))
        fail_msg("there is no %s", path);
    else if (json_is_array(wanted))
        assert_int_equal(throng_value_count(value, path), json_array_size(wanted));
    else if (is_class(value, path, "bytes"))
        assert_bytes_match(throng_value_bytes(value, path), throng_value_count(value, path),
                           wanted);
    else if (text && is_wide(value, path))
        assert_int_equal(throng_value_id(value, path), strtoull(text, NULL, 10));
    else if (text)
        assert_string_equal(throng_value_text(value, path), text);
    else if (!json_is_object(wanted) &&
             fabs(throng_value_number(value, path) - number_of(wanted)) > 1e-9)
        fail_msg("%s is %g, not %g", path, throng_value_number(value, path), number_of(wanted));
}

bool value_fill(throng_value value, const char *path, json_t *content)
{
    const char *text = json_string_value(content);
    uint8_t bytes[MAX_BYTES];
    if (text && is_class(value, path, "bytes"))
        return throng_value_set_bytes(value, path, bytes, bytes_from_hex(text, bytes));
    if (text && is_wide(value, path))
        return throng_value_set_id(value, path, strtoull(text, NULL, 10));
    if (text)
        return throng_value_set_text(value, path, text);
    if (json_is_number(content) || json_is_boolean(content))
        return throng_value_set_number(value, path, number_of(content));

    bool fits = !json_is_array(content) ||
                throng_value_count(value, path) == json_array_size(content) ||
                throng_value_set_count(value, path, json_array_size(content));
    const char *key;
    size_t index;
    json_t *part;
    json_object_foreach (content, key, part) {
        g_autofree char *inner = g_strconcat(path, *path ? "." : "", key, NULL);
        fits = fits && value_fill(value, inner, part);
    }
    json_array_foreach(content, index, part)
    {
        g_autofree char *inner = g_strdup_printf("%s.%zu", path, index);
        fits = fits && value_fill(value, inner, part);
    }
    return fits;
}

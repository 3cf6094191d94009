/* Reads typed values out of the tree, and words the complaints. */
#include "base/yaml.h"

#include "base/error.h"
#include "base/suggest.h"

#include <glib.h>
#include <math.h>

const yaml_value *yaml_find(const yaml_value *map, const char *key)
{
    for (uint32_t index = 0; map && map->kind == YAML_MAP && index < map->count; index++) {
        if (strcmp(map->items[index]->key, key) == 0)
            return map->items[index];
    }
    return NULL;
}

bool yaml_fail(const yaml_value *at, throng_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(error, THRONG_INVALID, "%s:%u: %s", at->file, at->line, message);
}

bool yaml_expect(const yaml_value *value, yaml_kind kind, throng_error *error)
{
    static const char *const names[] = {"blank", "a single value", "a list", "'key: value' pairs"};
    if (!value || value->kind == kind || (value->kind == YAML_BLANK && kind != YAML_TEXT))
        return true;
    if (value->kind == YAML_BLANK)
        return yaml_fail(
            value, error,
            "%s is blank or null; write a value, leave it out, or quote the word 'null'",
            value->key);
    if (value->kind == YAML_TEXT)
        return yaml_fail(value, error, "%s is '%s'; write %s", value->key, value->text,
                         names[kind]);
    return yaml_fail(value, error, "%s is %s; write %s", value->key, names[value->kind],
                     names[kind]);
}

bool yaml_expect_keys(const yaml_value *map, const char *const *known, throng_error *error)
{
    if (!yaml_expect(map, YAML_MAP, error))
        return false;
    for (uint32_t index = 0; map && index < map->count; index++) {
        const yaml_value *item = map->items[index];
        if (!g_strv_contains(known, item->key))
            return yaml_fail(item, error, "unknown key '%s' in %s; %s", item->key, map->key,
                             suggest(item->key, known).text);
    }
    return true;
}

bool yaml_to_text(const yaml_value *value, const char **result, throng_error *error)
{
    if (!yaml_expect(value, YAML_TEXT, error))
        return false;
    if (value)
        *result = value->text;
    return true;
}

bool yaml_to_choice(const yaml_value *value, const char *const *choices, int *result,
                    throng_error *error)
{
    if (!value || !yaml_expect(value, YAML_TEXT, error))
        return !value;
    for (int index = 0; choices[index]; index++) {
        if (g_ascii_strcasecmp(value->text, choices[index]) == 0) {
            *result = index;
            return true;
        }
    }
    return yaml_fail(value, error, "%s is '%s'; %s", value->key, value->text,
                     suggest(value->text, choices).text);
}

bool yaml_to_bool(const yaml_value *value, bool *result, throng_error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    int index = *result;
    if (!yaml_to_choice(value, words, &index, error))
        return false;
    *result = index % 2;
    return true;
}

bool yaml_to_number(const yaml_value *value, double low, double high, double *result,
                    throng_error *error)
{
    if (!value || !yaml_expect(value, YAML_TEXT, error))
        return !value;
    char *end;
    double number = g_ascii_strtod(value->text, &end);
    if (end == value->text || *end)
        return yaml_fail(value, error, "%s is '%s'; write a plain number, such as 1500 or 2.5",
                         value->key, value->text);
    if (!(number >= low && number <= high))
        return yaml_fail(value, error, "%s is %s; use %.10g to %.10g", value->key, value->text, low,
                         high);
    *result = number;
    return true;
}

bool yaml_to_count(const yaml_value *value, uint32_t low, uint32_t high, uint32_t *result,
                   throng_error *error)
{
    double number = *result;
    if (!yaml_to_number(value, low, high, &number, error))
        return false;
    if (value && number != floor(number))
        return yaml_fail(value, error, "%s is %s; use a whole number", value->key, value->text);
    *result = (uint32_t)number;
    return true;
}

bool yaml_expect_version(const yaml_value *root, uint32_t latest, throng_error *error)
{
    const yaml_value *given = yaml_find(root, "version");
    uint32_t version = latest;
    return yaml_to_count(given, 1, UINT32_MAX, &version, error) &&
           (version <= latest ||
            yaml_fail(given, error, "version is %u, and this release reads %u; upgrade Throng",
                      version, latest));
}

bool yaml_to_numbers(const yaml_value *value, uint32_t count, double low, double high,
                     double *results, throng_error *error)
{
    if (!value || !yaml_expect(value, YAML_LIST, error))
        return !value;
    if (value->count != count)
        return yaml_fail(value, error, "%s has %u numbers; give %u", value->key, value->count,
                         count);
    for (uint32_t index = 0; index < count; index++) {
        if (!yaml_to_number(value->items[index], low, high, &results[index], error))
            return false;
    }
    return true;
}

/* `default:`, the value that a field has in a new entity, and in data from before there was one. */
#include "model/schema/parser.h"

#include "base/suggest.h"
#include "model/schema/quantise.h"

#include <float.h>
#include <math.h>

static bool read_value(parser *in, const yaml_value *given, const schema_field *field,
                       uint32_t *words);

static bool read_number(parser *in, const yaml_value *given, const schema_field *field,
                        uint32_t *word)
{
    bool is_angle = field->kind == FIELD_ANGLE;
    double number = 0;
    if (!yaml_to_number(given, is_angle ? -FLT_MAX : field->min, is_angle ? FLT_MAX : field->max,
                        &number, in->error))
        return false;
    bool is_whole = field->kind < FIELD_FLOAT;
    *word = is_whole ? (uint32_t)(int64_t)number : word_from_float((float)number);
    return !is_whole || number == floor(number) ||
           yaml_fail(given, in->error, "%s is %s; give a whole number", given->key, given->text);
}

static bool read_wide(parser *in, const yaml_value *given, const schema_field *field,
                      uint32_t *words)
{
    guint64 bits = 0;
    bool ok = field->kind == FIELD_U64
                  ? g_ascii_string_to_unsigned(given->text, 10, 0, UINT64_MAX, &bits, NULL)
                  : g_ascii_string_to_signed(given->text, 10, INT64_MIN, INT64_MAX, (gint64 *)&bits,
                                             NULL);
    memcpy(words, &bits, sizeof bits);
    return ok || yaml_fail(given, in->error, "%s is '%s'; give a whole number that fits %s",
                           given->key, given->text, builtin_type_names[field->kind]);
}

static bool read_axes(parser *in, const yaml_value *given, const schema_field *field,
                      uint32_t *words)
{
    double parts[4] = {0};
    if (!yaml_to_numbers(given, field->words, field->min, field->max, parts, in->error))
        return false;
    for (uint32_t axis = 0; axis < field->words; axis++)
        words[axis] = word_from_float((float)parts[axis]);
    return true;
}

static bool read_text(parser *in, const yaml_value *given, const schema_field *field,
                      uint32_t *words)
{
    size_t size = strlen(given->text);
    if (given->count || size > field->capacity)
        return yaml_fail(given, in->error, "%s must be text of at most %u bytes", given->key,
                         field->capacity);
    if (field->kind == FIELD_BYTES)
        *words++ = size;
    memcpy(words, given->text, size);
    return true;
}

static const schema_field *find_named(parser *in, const yaml_value *at, const schema_field *parent,
                                      const char *name)
{
    g_autofree const char **names = g_new0(const char *, parent->children.count + 1);
    for (uint32_t index = 0; index < parent->children.count; index++)
        names[index] = parent->children.items[index].name;
    const schema_field *found = schema_find_child(parent, name, strlen(name));
    if (!found)
        yaml_fail(at, in->error, "%s has no '%s'; %s", parent->type_name, name,
                  suggest(name, names).text);
    return found;
}

static bool read_members(parser *in, const yaml_value *given, const schema_field *field,
                         uint32_t *words)
{
    if (field->initial)
        memcpy(words, field->initial, field->words * sizeof *words);
    bool ok = yaml_expect(given, YAML_MAP, in->error);
    for (uint32_t index = 0; ok && index < given->count; index++) {
        const yaml_value *item = given->items[index];
        const schema_field *child = find_named(in, item, field, item->key);
        ok = child && read_value(in, item, child, words + child->offset);
    }
    return ok;
}

static bool read_items(parser *in, const yaml_value *given, const schema_field *field,
                       uint32_t *words)
{
    bool is_map = field->kind == FIELD_MAP;
    if (!yaml_expect(given, is_map ? YAML_MAP : YAML_LIST, in->error))
        return false;
    if (given->count > field->capacity)
        return yaml_fail(given, in->error, "%s has %u items, and only %u fit", given->key,
                         given->count, field->capacity);
    if (field->kind != FIELD_ARRAY)
        *words = given->count;
    const schema_field *value = &field->children.items[is_map];
    bool ok = true;
    for (uint32_t index = 0; ok && index < given->count; index++) {
        const yaml_value *item = given->items[index];
        const yaml_value key = {YAML_TEXT, item->file, item->line, "its key", item->key};
        uint32_t *at = words + schema_item_offset(field, index);
        ok = (!is_map || read_value(in, &key, field->children.items, at)) &&
             read_value(in, item, value, at + value->offset);
    }
    return ok;
}

static bool read_value(parser *in, const yaml_value *given, const schema_field *field,
                       uint32_t *words)
{
    if (field->kind == FIELD_STRUCT)
        return read_members(in, given, field, words);
    memset(words, 0, field->words * sizeof *words);
    switch (field->kind) {
    case FIELD_BOOL: {
        bool is_set = false;
        bool ok = yaml_to_bool(given, &is_set, in->error);
        *words = is_set;
        return ok;
    }
    case FIELD_U64:
    case FIELD_I64:
        return read_wide(in, given, field, words);
    case FIELD_POSITION ... FIELD_QUATERNION:
        return read_axes(in, given, field, words);
    case FIELD_ENTITY:
        return yaml_fail(given, in->error, "an entity has no default; set it in the game's code");
    case FIELD_STRING:
    case FIELD_BYTES:
        return read_text(in, given, field, words);
    case FIELD_ARRAY ... FIELD_MAP:
        return read_items(in, given, field, words);
    case FIELD_ENUM: {
        const schema_field *named = find_named(in, given, field, given->text);
        *words = named ? named - field->children.items : 0;
        return named;
    }
    default:
        return read_number(in, given, field, words);
    }
}

static uint32_t *initial_of(schema_field *field)
{
    if (!field->initial)
        field->initial = memory_new(field->words + 1, sizeof(uint32_t));
    return field->initial;
}

bool parse_default(parser *in, const yaml_value *given, schema_field *field)
{
    uint32_t copies = field->kind == FIELD_ARRAY ? field->capacity : field->kind == FIELD_STRUCT;
    for (uint32_t index = 0; index < field->children.count; index++) {
        const schema_field *child = &field->children.items[index];
        for (uint32_t copy = 0; child->initial && copy < copies; copy++)
            memcpy(initial_of(field) + child->offset + copy * child->words, child->initial,
                   child->words * sizeof(uint32_t));
    }
    if (!given)
        return true;
    uint32_t *words = memory_new(field->words + 1, sizeof *words);
    bool ok = read_value(in, given, field, words);
    free(field->initial);
    field->initial = words;
    return ok;
}

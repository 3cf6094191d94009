#include "model/schema/json.h"

#include "base/error.h"
#include "base/suggest.h"
#include "model/schema/payload.h"
#include "model/schema/quantise.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <sodium.h>

static const char *const axes[] = {"x", "y", "z", "w"};

static uint64_t wide_at(const uint32_t *words)
{
    return (uint64_t)words[1] << 32 | words[0];
}

json_t *id_to_json(uint64_t id)
{
    return id ? json_sprintf("%" G_GUINT64_FORMAT, id) : json_null();
}

bool id_from_json(const json_t *value, uint64_t *id)
{
    *id = json_integer_value(value);
    return json_is_string(value)
               ? g_ascii_string_to_unsigned(json_string_value(value), 10, 0, UINT64_MAX, id, NULL)
               : json_is_integer(value) && json_integer_value(value) >= 0;
}

/* With no more digits than a float needs, so that 0.1 reads as 0.1. */
static json_t *float_to_json(uint32_t word)
{
    float value = word_to_float(word);
    for (int digits = 6; isfinite(value); digits++) {
        char text[32];
        g_snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value)
            return json_real(strtod(text, NULL));
    }
    return json_null();
}

static json_t *text_to_json(const uint32_t *words, uint32_t capacity)
{
    const char *text = (const char *)words;
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, capacity));
    return json_string(valid);
}

static json_t *items_to_json(const schema_field *field, const uint32_t *words)
{
    const schema_field *first = field->children.items;
    json_t *items = field->kind == FIELD_MAP ? json_object() : json_array();
    for (uint32_t index = 0; index < schema_item_count(field, words); index++) {
        const uint32_t *item = words + schema_item_offset(field, index);
        json_t *value = value_to_json(first, item + first->offset);
        if (field->kind != FIELD_MAP) {
            json_array_append_new(items, value);
            continue;
        }
        g_autofree char *key = json_is_string(value) ? g_strdup(json_string_value(value))
                               : json_is_boolean(value)
                                   ? json_dumps(value, JSON_ENCODE_ANY)
                                   : g_strdup_printf("%lld", json_integer_value(value));
        json_object_set_new(items, key, value_to_json(&first[1], item + first[1].offset));
        json_decref(value);
    }
    return items;
}

static json_t *members_to_json(const schema_field *field, const uint32_t *words)
{
    json_t *members = json_object();
    for (uint32_t axis = 0; field->kind != FIELD_STRUCT && axis < field->words; axis++)
        json_object_set_new(members, axes[axis % 4], float_to_json(words[axis]));
    for (uint32_t index = 0; index < field->children.count; index++) {
        const schema_field *child = &field->children.items[index];
        json_object_set_new(members, child->name, value_to_json(child, words + child->offset));
    }
    return members;
}

json_t *value_to_json(const schema_field *field, const uint32_t *words)
{
    switch (field->kind) {
    case FIELD_BOOL:
        return json_boolean(*words);
    case FIELD_U8 ... FIELD_U32:
        return json_integer(*words);
    case FIELD_I8 ... FIELD_I32:
        return json_integer((int32_t)*words);
    case FIELD_U64:
        return json_sprintf("%" G_GUINT64_FORMAT, wide_at(words));
    case FIELD_I64:
        return json_sprintf("%" G_GINT64_FORMAT, (int64_t)wide_at(words));
    case FIELD_ENTITY:
        return id_to_json(wide_at(words));
    case FIELD_FLOAT:
    case FIELD_ANGLE:
        return float_to_json(*words);
    case FIELD_ENUM:
        return *words < field->children.count ? json_string(field->children.items[*words].name)
                                              : json_integer(*words);
    case FIELD_STRING:
        return text_to_json(words, field->capacity);
    case FIELD_BYTES: {
        g_autofree char *text = g_base64_encode((void *)(words + 1), MIN(*words, field->capacity));
        return json_string(text);
    }
    default:
        return schema_is_collection(field) ? items_to_json(field, words)
                                           : members_to_json(field, words);
    }
}

static bool unknown_name(const schema_field *field, const char *name, const char *path,
                         throng_error *error)
{
    g_autofree const char **names =
        g_new0(const char *, field->children.count + COUNT_OF(axes) + 1);
    for (uint32_t index = 0; index < field->children.count; index++)
        names[index] = field->children.items[index].name;
    if (field->kind >= FIELD_POSITION && field->kind <= FIELD_QUATERNION)
        memcpy(names, axes, field->words * sizeof *axes);
    return error_set(error, THRONG_INVALID, "%s has no '%.60s'; %s", path, name,
                     suggest(name, names).text);
}

static bool number_from_json(const schema_field *field, const json_t *value, uint32_t *word,
                             const char *path, throng_error *error)
{
    bool whole = field->kind < FIELD_FLOAT;
    double low = field->kind == FIELD_ANGLE ? -FLT_MAX : field->min;
    double high = field->kind == FIELD_ANGLE ? FLT_MAX : field->max;
    double number = json_number_value(value);
    if (!json_is_number(value) || number < low || number > high ||
        (whole && number != floor(number)))
        return error_set(error, THRONG_INVALID, "%s must be a %snumber from %.10g to %.10g", path,
                         whole ? "whole " : "", low, high);
    *word = whole ? (uint32_t)(int64_t)number : word_from_float((float)number);
    return true;
}

static bool wide_from_json(const schema_field *field, const json_t *value, uint32_t *words,
                           const char *path, throng_error *error)
{
    uint64_t bits = json_integer_value(value);
    const char *text = json_string_value(value);
    bool ok = field->kind != FIELD_I64 ? id_from_json(value, &bits)
              : text
                  ? g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, (gint64 *)&bits, NULL)
                  : json_is_integer(value);
    memcpy(words, &bits, sizeof bits);
    return ok || error_set(error, THRONG_INVALID,
                           "%s must be a whole number that fits 64 bits, or one in a string", path);
}

static bool text_from_json(const schema_field *field, const json_t *value, uint32_t *words,
                           const char *path, throng_error *error)
{
    const char *text = json_string_value(value);
    size_t size = json_string_length(value);
    if (!text)
        return error_set(error, THRONG_INVALID, "%s must be a string", path);
    if (field->kind == FIELD_ENUM) {
        const schema_field *named = schema_find_child(field, text, size);
        *words = named ? named - field->children.items : 0;
        return named || unknown_name(field, text, path, error);
    }
    if (field->kind == FIELD_BYTES) {
        bool ok = !sodium_base642bin((uint8_t *)(words + 1), field->capacity, text, size, NULL,
                                     &size, NULL, sodium_base64_VARIANT_ORIGINAL);
        *words = size;
        return ok || error_set(error, THRONG_INVALID, "%s must be at most %u bytes, in base64",
                               path, field->capacity);
    }
    if (size > field->capacity)
        return error_set(error, THRONG_INVALID, "%s is %zu bytes; keep to %u", path, size,
                         field->capacity);
    memcpy(words, text, size + 1);
    return true;
}

static bool list_from_json(const schema_field *field, const json_t *value, uint32_t *words,
                           const char *path, throng_error *error)
{
    if (!json_is_array(value) || json_array_size(value) > field->capacity)
        return error_set(error, THRONG_INVALID, "%s must be an array of at most %u items", path,
                         field->capacity);
    if (field->kind == FIELD_LIST)
        *words = json_array_size(value);
    for (uint32_t index = 0; index < json_array_size(value); index++) {
        g_autofree char *inner = g_strdup_printf("%s[%u]", path, index);
        if (!value_from_json(field->children.items, json_array_get(value, index),
                             words + schema_item_offset(field, index), inner, error))
            return false;
    }
    return true;
}

static bool entry_from_json(const schema_field *map, const char *name, const json_t *value,
                            uint32_t *words, const char *path, throng_error *error)
{
    const schema_field *key = map->children.items;
    if (*words == map->capacity)
        return error_set(error, THRONG_INVALID, "%s is more than the %u entries that fit", path,
                         map->capacity);
    uint32_t *item = words + schema_item_offset(map, (*words)++);
    json_t *parsed = key->kind <= FIELD_I32 ? json_loads(name, JSON_DECODE_ANY, NULL) : NULL;
    parsed = parsed ? parsed : json_string(name);
    bool ok = value_from_json(key, parsed, item, path, error) &&
              value_from_json(&key[1], value, item + key[1].offset, path, error);
    json_decref(parsed);
    return ok;
}

static bool member_from_json(const schema_field *field, const char *name, const json_t *value,
                             uint32_t *words, const char *path, throng_error *error)
{
    g_autofree char *inner = g_strdup_printf("%s.%.60s", path, name);
    if (field->kind == FIELD_MAP)
        return entry_from_json(field, name, value, words, inner, error);
    for (uint32_t axis = 0; field->kind != FIELD_STRUCT && axis < field->words; axis++) {
        if (strcmp(name, axes[axis % 4]) == 0)
            return number_from_json(field, value, words + axis, inner, error);
    }
    const schema_field *child = schema_find_child(field, name, strlen(name));
    return child ? value_from_json(child, value, words + child->offset, inner, error)
                 : unknown_name(field, name, path, error);
}

bool value_from_json(const schema_field *field, const json_t *value, uint32_t *words,
                     const char *path, throng_error *error)
{
    field_kind kind = field->kind;
    if (!value || json_is_null(value))
        return true;
    if (kind == FIELD_BOOL) {
        *words = json_is_true(value);
        return json_is_boolean(value) ||
               error_set(error, THRONG_INVALID, "%s must be true or false", path);
    }
    if (kind == FIELD_U64 || kind == FIELD_I64 || kind == FIELD_ENTITY)
        return wide_from_json(field, value, words, path, error);
    if (kind <= FIELD_ANGLE)
        return number_from_json(field, value, words, path, error);
    if (kind == FIELD_STRING || kind == FIELD_BYTES || kind == FIELD_ENUM)
        return text_from_json(field, value, words, path, error);
    if (kind == FIELD_ARRAY || kind == FIELD_LIST)
        return list_from_json(field, value, words, path, error);
    if (!json_is_object(value))
        return error_set(error, THRONG_INVALID, "%s must be an object", path);
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)value, name, member) {
        if (!member_from_json(field, name, member, words, path, error))
            return false;
    }
    return true;
}

json_t *payload_to_json(const schema *described, cursor payload)
{
    word_list words = {0};
    const schema_type *type = payload_read(described, &payload, &words, NULL);
    json_t *event = type ? json_pack("{ss so}", "type", type->root.name, "fields",
                                     value_to_json(&type->root, words.items))
                         : NULL;
    free(words.items);
    return event;
}

bool payload_from_json(const schema *described, const json_t *event, buffer *out,
                       throng_error *error)
{
    const char *name = json_string_value(json_object_get(event, "type"));
    if (!name)
        return error_set(error, THRONG_INVALID, "'type' must name an event of the schema");
    const schema_type *type = schema_type_named(described, name, ROLE_EVENT, error);
    if (!type)
        return false;
    g_autofree uint32_t *words = g_new0(uint32_t, type->root.words + 1);
    if (!value_from_json(&type->root, json_object_get(event, "fields"), words, name, error))
        return false;
    payload_write(type, words, out);
    return true;
}

const schema_type *schema_type_named(const schema *described, const char *name, type_role role,
                                     throng_error *error)
{
    const schema_type *type = schema_find_type(described, name);
    if (type && type->role == role)
        return type;
    g_autofree const char **names = g_new0(const char *, described->types.count + 1);
    for (uint32_t index = 0, count = 0; index < described->types.count; index++) {
        if (described->types.items[index].role == role)
            names[count++] = described->types.items[index].root.name;
    }
    error_set(error, THRONG_INVALID, "the schema has no %s '%.60s'; %s",
              role == ROLE_EVENT ? "event" : "entity type", name, suggest(name, names).text);
    return NULL;
}

#include "values.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_class(throng_value value, const char *name)
{
    return strcmp(throng_value_class(value, ""), name) == 0;
}

static bool is_wide(throng_value value)
{
    return is_class(value, "entity") || is_class(value, "int64");
}

static variant collection_to_variant(throng_value value)
{
    bool is_list = is_class(value, "list");
    bool is_map = is_class(value, "map");
    variant whole = variant_empty(is_list ? VARIANT_ARRAY : VARIANT_DICTIONARY);
    for (uint32_t index = 0; index < throng_value_count(value, ""); index++) {
        throng_value item = throng_value_item(value, index);
        variant content = value_to_variant(item);
        if (is_list)
            variant_append(&whole, content);
        else if (is_map)
            variant_put(&whole, value_to_variant(throng_value_key(value, index)), content);
        else
            variant_put(&whole, variant_of_text(throng_value_name(item)), content);
    }
    return whole;
}

variant value_to_variant(throng_value value)
{
    if (!value.field)
        return (variant){0};
    if (throng_value_is_integer(value, ""))
        return variant_of_int((int64_t)throng_value_number(value, ""));
    if (is_class(value, "number"))
        return variant_of_float(throng_value_number(value, ""));
    if (is_class(value, "bool"))
        return variant_of_bool(throng_value_number(value, "") != 0);
    if (is_wide(value))
        return variant_of_int((int64_t)throng_value_id(value, ""));
    if (is_class(value, "text") || is_class(value, "enum"))
        return variant_of_text(throng_value_text(value, ""));
    if (is_class(value, "bytes"))
        return variant_of_bytes(throng_value_bytes(value, ""), throng_value_count(value, ""));
    throng_vec3 vector = throng_value_vector(value, "");
    if (is_class(value, "vector"))
        return variant_of(VARIANT_VECTOR3, &vector);
    if (!is_class(value, "quaternion"))
        return collection_to_variant(value);
    throng_quat turn = {vector.x, vector.y, vector.z, (float)throng_value_number(value, "w")};
    return variant_of(VARIANT_QUATERNION, &turn);
}

static bool refuse(throng_value value, const variant *content, throng_error *error)
{
    char *text = variant_text(content);
    error_set(error, THRONG_INVALID, "%s: %.80s does not fit this %s", throng_value_name(value),
              text ? text : "", throng_value_class(value, ""));
    free(text);
    return false;
}

/* Takes the content. */
static bool fill_part(throng_value whole, throng_value part, variant content, throng_error *error)
{
    bool fits = value_fill(part, &content, error);
    godot.variant_destroy(&content);
    return fits || error_prefix(error, "%s", throng_value_name(whole));
}

static bool fill_entry(throng_value value, uint32_t index, const variant *key, variant content,
                       throng_error *error)
{
    if (is_class(value, "map"))
        return fill_part(value, throng_value_item(value, index), content, error) &&
               value_fill(throng_value_key(value, index), key, error);
    char *name = variant_text(key);
    throng_value field = name && *name ? throng_value_at(value, name) : (throng_value){0};
    if (!field.field) {
        error_set(error, THRONG_INVALID, "%s has no field '%s'", throng_value_name(value),
                  name ? name : "");
        godot.variant_destroy(&content);
    }
    free(name);
    return field.field && fill_part(value, field, content, error);
}

static bool fill_from_dictionary(throng_value value, const variant *content, throng_error *error)
{
    uint32_t count = (uint32_t)variant_size(content);
    if (!is_class(value, "struct") &&
        !(is_class(value, "map") && throng_value_set_count(value, "", count)))
        return refuse(value, content, error);
    variant keys = variant_call(content, "keys", NULL);
    bool fits = true;
    for (uint32_t index = 0; fits && index < count; index++) {
        variant key = variant_at(&keys, index);
        fits = fill_entry(value, index, &key, variant_get(content, &key), error);
        godot.variant_destroy(&key);
    }
    godot.variant_destroy(&keys);
    return fits;
}

static variant property_of(const variant *object, const char *field, const char *suffix)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s", field, suffix);
    variant key = variant_of_text(name);
    variant content = variant_get(object, &key);
    godot.variant_destroy(&key);
    return content;
}

/* A generated class puts "_" after a name that GDScript has taken. */
static bool fill_from_object(throng_value value, const variant *object, throng_error *error)
{
    if (!is_class(value, "struct"))
        return refuse(value, object, error);
    for (uint32_t index = 0; index < throng_value_count(value, ""); index++) {
        throng_value field = throng_value_item(value, index);
        variant content = property_of(object, throng_value_name(field), "_");
        if (variant_type_of(&content) == VARIANT_NIL)
            content = property_of(object, throng_value_name(field), "");
        if (!fill_part(value, field, content, error))
            return false;
    }
    return true;
}

static bool fill_from_array(throng_value value, const variant *array, throng_error *error)
{
    uint32_t count = (uint32_t)variant_size(array);
    throng_value_set_count(value, "", count);
    if (!is_class(value, "list") || count > throng_value_count(value, ""))
        return refuse(value, array, error);
    for (uint32_t index = 0; index < count; index++) {
        if (!fill_part(value, throng_value_item(value, index), variant_at(array, index), error))
            return false;
    }
    return true;
}

static bool set_text(throng_value value, const variant *content)
{
    char *text = variant_text(content);
    bool fits = text && throng_value_set_text(value, "", text);
    free(text);
    return fits;
}

static bool set_floats(throng_value value, const float *floats, int count)
{
    throng_vec3 vector = {floats[0], floats[1], count > 2 ? floats[2] : 0};
    return is_class(value, count == 4 ? "quaternion" : "vector") &&
           throng_value_set_vector(value, "", vector) &&
           (count < 4 || throng_value_set_number(value, "w", floats[3]));
}

static bool set_plain(throng_value value, const variant *content)
{
    const void *held = variant_content(content);
    switch (variant_type_of(content)) {
    case VARIANT_BOOL:
        return throng_value_set_number(value, "", *(const bool *)held);
    case VARIANT_INT:
        return is_wide(value) ? throng_value_set_id(value, "", *(const uint64_t *)held)
                              : throng_value_set_number(value, "", variant_number(content));
    case VARIANT_FLOAT:
        return throng_value_set_number(value, "", variant_number(content));
    case VARIANT_VECTOR2:
        return set_floats(value, held, 2);
    case VARIANT_VECTOR3:
        return set_floats(value, held, 3);
    case VARIANT_QUATERNION:
        return set_floats(value, held, 4);
    case VARIANT_BYTES:
        return throng_value_set_bytes(value, "", variant_items(content),
                                      (uint32_t)variant_size(content));
    default:
        return variant_is_text(content) && set_text(value, content);
    }
}

bool value_fill(throng_value value, const variant *content, throng_error *error)
{
    switch (variant_type_of(content)) {
    case VARIANT_NIL:
        return true;
    case VARIANT_DICTIONARY:
        return fill_from_dictionary(value, content, error);
    case VARIANT_OBJECT:
        return fill_from_object(value, content, error);
    case VARIANT_ARRAY:
        return fill_from_array(value, content, error);
    default:
        return set_plain(value, content) || refuse(value, content, error);
    }
}

#include "variant.h"

#include <stdlib.h>
#include <string.h>

godot_string godot_name(const char *text)
{
    godot_string name;
    godot.string_name_new_with_utf8_chars(&name, text);
    return name;
}

void godot_name_free(godot_string name)
{
    godot.variant_get_ptr_destructor(VARIANT_STRING_NAME)(&name);
}

variant variant_of(variant_type type, const void *value)
{
    variant made;
    godot.get_variant_from_type_constructor(type)(&made, value);
    return made;
}

variant variant_of_bool(bool value)
{
    return variant_of(VARIANT_BOOL, &value);
}

variant variant_of_int(int64_t value)
{
    return variant_of(VARIANT_INT, &value);
}

variant variant_of_float(double value)
{
    return variant_of(VARIANT_FLOAT, &value);
}

variant variant_of_text(const char *text)
{
    godot_string string;
    godot.string_new_with_utf8_chars(&string, text);
    variant made = variant_of(VARIANT_STRING, &string);
    godot.variant_get_ptr_destructor(VARIANT_STRING)(&string);
    return made;
}

variant variant_of_bytes(const uint8_t *bytes, size_t size)
{
    variant made = variant_packed(VARIANT_BYTES, size);
    void *items = variant_items(&made);
    if (items)
        memcpy(items, bytes, size);
    return made;
}

variant variant_empty(variant_type type)
{
    variant made;
    godot.variant_construct(type, &made, NULL, 0, &(godot_call_error){0});
    return made;
}

variant variant_packed(variant_type type, size_t count)
{
    variant made = variant_empty(type);
    variant size = variant_of_int((int64_t)count);
    variant_call(&made, "resize", &size);
    return made;
}

void variant_append(variant *array, variant item)
{
    variant_call(array, "append", &item);
    godot.variant_destroy(&item);
}

void variant_put(variant *holder, variant key, variant item)
{
    godot.variant_set(holder, &key, &item, &(bool){false});
    godot.variant_destroy(&key);
    godot.variant_destroy(&item);
}

variant variant_get(const variant *holder, const variant *key)
{
    variant item;
    godot.variant_get(holder, key, &item, &(bool){false});
    return item;
}

variant variant_at(const variant *array, int64_t index)
{
    variant key = variant_of_int(index);
    return variant_get(array, &key);
}

variant variant_call(const variant *holder, const char *method, const variant *argument)
{
    godot_string name = godot_name(method);
    variant result;
    godot.variant_call(holder, &name, &argument, argument != NULL, &result, &(godot_call_error){0});
    godot_name_free(name);
    return result;
}

variant_type variant_type_of(const variant *value)
{
    return godot.variant_get_type(value);
}

bool variant_is_text(const variant *value)
{
    variant_type type = variant_type_of(value);
    return type == VARIANT_STRING || type == VARIANT_STRING_NAME;
}

void *variant_content(const variant *value)
{
    return godot.variant_get_ptr_internal_getter(variant_type_of(value))(value);
}

size_t variant_size(const variant *value)
{
    variant size = variant_call(value, "size", NULL);
    return (size_t)variant_number(&size);
}

void *variant_items(const variant *packed)
{
    if (!variant_size(packed))
        return NULL;
    void *array = variant_content(packed);
    switch (variant_type_of(packed)) {
    case VARIANT_INT64S:
        return godot.packed_int64_array_operator_index(array, 0);
    case VARIANT_VECTOR4S:
        return godot.packed_vector4_array_operator_index(array, 0);
    default:
        return godot.packed_byte_array_operator_index(array, 0);
    }
}

double variant_number(const variant *value)
{
    const void *content = variant_content(value);
    return variant_type_of(value) == VARIANT_INT ? (double)*(const int64_t *)content
                                                 : *(const double *)content;
}

char *variant_text(const variant *value)
{
    godot_string string;
    godot.variant_stringify(value, &string);
    int64_t length = godot.string_to_utf8_chars(&string, NULL, 0);
    char *text = calloc((size_t)length + 1, 1);
    if (text)
        godot.string_to_utf8_chars(&string, text, length);
    godot.variant_get_ptr_destructor(VARIANT_STRING)(&string);
    return text;
}

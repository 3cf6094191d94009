/* Making and reading Godot's variants. One that is returned is the caller's, to destroy or to hand
   on. One that is passed by value is taken. */
#pragma once

#include "godot.h"

#include <throng/geometry.h>

godot_string godot_name(const char *text);
void godot_name_free(godot_string name);

/* From a bool, an int64_t, a double, or the floats of a vector or quaternion. */
variant variant_of(variant_type type, const void *value);
variant variant_of_bool(bool value);
variant variant_of_int(int64_t value);
variant variant_of_float(double value);
variant variant_of_text(const char *text);
variant variant_of_bytes(const uint8_t *bytes, size_t size);
variant variant_empty(variant_type type);
/* A packed array of that many items. */
variant variant_packed(variant_type type, size_t count);

void variant_append(variant *array, variant item);
void variant_put(variant *holder, variant key, variant item);
/* Null if there is no such item or property. */
variant variant_get(const variant *holder, const variant *key);
variant variant_at(const variant *array, int64_t index);
/* `argument` may be NULL. */
variant variant_call(const variant *holder, const char *method, const variant *argument);

variant_type variant_type_of(const variant *value);
bool variant_is_text(const variant *value);
/* Where its content lies, as variant_of would take it. */
void *variant_content(const variant *value);
/* Of an array or dictionary. */
size_t variant_size(const variant *value);
/* Of a packed array; NULL if it is empty. */
void *variant_items(const variant *packed);
/* Of an int or a float. */
double variant_number(const variant *value);
/* Release with free(). NULL if there is no memory. */
char *variant_text(const variant *value);

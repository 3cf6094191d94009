/* Between Throng's values and Godot's. docs/godot.md has the table. */
#pragma once

#include "variant.h"

#include <throng/client.h>

/* Null if there is no such value. */
variant value_to_variant(throng_value value);

/* A struct is filled from a dictionary, or from an object's properties. Null leaves a value as it
   is. The error names the field that is missing, or that the content does not fit. */
bool value_fill(throng_value value, const variant *content, throng_error *error);

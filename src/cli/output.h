/* A command's result on standard output. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Prints an object as one JSON document, or for people: a line for each key, and a table for each
   array of objects. Takes the reference. */
void output_result(json_t *result, bool as_json);

/* As much JSON as joining needs, read where it lies. The library links no parser, and a value is
   only a span of the text. What is malformed reads as absent. */
#pragma once

#include "base/bytes.h"

/* The inside of an object, for json_span_next; `failed` if the value is none. */
cursor json_span_members(cursor value);
/* Takes the next member. Its key keeps its quotes. */
bool json_span_next(cursor *members, cursor *key, cursor *value);
/* Empty if the object has no such member. */
cursor json_span_get(cursor object, const char *key);
bool json_span_is_key(cursor key, const char *name);

/* Copies a string without its escapes. False if it is none, or had to be cut short. */
bool json_span_text(cursor value, char *text, size_t capacity);
/* 0 unless the value begins with a digit. Only the whole part is read. */
uint32_t json_span_count(cursor value);

/* Writes text as a JSON string, which takes at most six bytes for each, and three more. */
void json_span_quote(const char *text, char *quoted);

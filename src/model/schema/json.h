/* Exact words as JSON, for a studio's backend and tools. docs/backend.md gives the forms. */
#pragma once

#include "model/schema/schema.h"

#include <jansson.h>

json_t *value_to_json(const schema_field *field, const uint32_t *words);

/* Fills in zeroed words. What is absent or null stays zero. `path` names the value in errors. */
bool value_from_json(const schema_field *field, const json_t *value, uint32_t *words,
                     const char *path, throng_error *error);

/* Ids are strings, since JavaScript's numbers hold only 53 bits; 0 is null. */
json_t *id_to_json(uint64_t id);
/* From a string or a whole number. */
bool id_from_json(const json_t *value, uint64_t *id);

/* A payload as {"type": …, "fields": {…}}, or NULL if it is malformed. */
json_t *payload_to_json(const schema *described, cursor payload);
/* Appends the payload of an event, from an object with those two keys. */
bool payload_from_json(const schema *described, const json_t *event, buffer *out,
                       throng_error *error);

/* The event or entity type that a request names; or NULL, with a suggestion. */
const schema_type *schema_type_named(const schema *described, const char *name, type_role role,
                                     throng_error *error);

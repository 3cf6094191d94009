/* What parse.c and parse_field.c share. */
#pragma once

#include "model/schema/tools.h"

typedef struct parser {
    schema *result;
    const yaml_value *enums, *structs;
    const yaml_value *rate; /* Among an input's fields, the entry that is no field. */
    uint32_t field_count;
    throng_error *error;
    GPtrArray *copies, *documents; /* Of YAML that parse_declare_rows made. */
} parser;

/* The names of the field kinds up to, and not including, struct. Ends with NULL. */
extern const char *const builtin_type_names[];

/* Checks that a name can stand in C and TypeScript, and copies it. */
bool parse_name(parser *in, const yaml_value *at, const char *name, char *result);

/* These fill in a zeroed field, which the caller frees even on failure. */
bool parse_named_type(parser *in, const yaml_value *at, const char *name, schema_field *field,
                      int depth);
/* Lays the fields out from `parent->words` on. Only an entity's may say who sees them. */
bool parse_fields(parser *in, const yaml_value *fields, schema_field *parent, bool of_entity,
                  int depth);

/* Gives a field that is laid out its `initial`: from its parts, and from `given` unless NULL. */
bool parse_default(parser *in, const yaml_value *given, schema_field *field);

/* The file, with the types that its tables and sheets stand for. NULL on failure. */
const yaml_value *parse_declare_rows(parser *in, const yaml_value *file);
/* Call these once the types are known. */
bool parse_rows(parser *in, const yaml_value *tables, const yaml_value *sheets);
bool parse_changes(parser *in, const yaml_value *renamed, const yaml_value *dropped);

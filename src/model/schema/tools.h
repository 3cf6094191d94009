/* From a schema file to descriptors, and from those to code. */
#pragma once

#include "base/yaml.h"
#include "model/schema/schema.h"

#include <glib.h>

/* Return NULL on failure. */
schema *schema_parse(const yaml_value *root, throng_error *error);
schema *schema_load(const char *path, throng_error *error);

/* A header of typed accessors. NULL if two of them would have one name. `file` is for that error.
 */
char *schema_emit_c(const schema *described, const char *file, throng_error *error);
/* A module of types for the TypeScript SDK. */
char *schema_emit_typescript(const schema *described);
/* A typed client for the C# package, and one for the Godot addon. */
char *schema_emit_csharp(const schema *described);
char *schema_emit_gdscript(const schema *described);

/* What a client built on this schema expects of a server: a line of "path:class" words for each
   type. Free with g_strfreev. */
char **schema_expectations(const schema *described);

/* What the files that write C share. */
#pragma once

#include "model/schema/tools.h"

typedef struct emitter {
    GString *out;
    const char *prefix;
    int indent;
    GPtrArray *strings;   /* Freed at the end. */
    GHashTable *declared; /* The line of the schema that each C name comes from. */
    const char *file;
    throng_error *error;
    bool failed;
    GString *macros; /* Those of an entity's accessors, which must follow all of its functions. */
} emitter;

/* A string that lasts as long as the emitter. */
__attribute__((format(printf, 2, 3))) char *text(emitter *code, const char *format, ...);

const char *capitals(emitter *code, const char *name);
/* Gives the C name for these words, and notes a clash, as of fields `bag_count` and `bag`. */
const char *declare(emitter *code, uint32_t line, const char *name, bool constant);

/* Writes lines of code, and indents them by their braces. */
__attribute__((format(printf, 2, 3))) void emit(emitter *code, const char *format, ...);

/* The C type of a field that is no collection, ready to stand before a name: "float ", "T *". */
const char *emit_type(emitter *code, const schema_field *field);

/* The members of a C struct for these fields. */
void emit_members(emitter *code, const schema_field *parent);

/* Statements that copy a field's value to or from its words. Both are C expressions. */
void emit_pack(emitter *code, const schema_field *field, const char *value, const char *words);
void emit_unpack(emitter *code, const schema_field *field, const char *value, const char *words);

/* The same for every field of a struct; `value` ends with its "." or "->". */
void emit_copy_members(emitter *code, const schema_field *parent, bool packing, const char *value,
                       const char *words);

void emit_table(emitter *code, const schema *described, const schema_table *table);
void emit_sheet(emitter *code, const schema *described, const schema_sheet *sheet);

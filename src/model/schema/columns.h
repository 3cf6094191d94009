/* A struct laid out flat, as SQL and spreadsheets want it: `item.kind` is the column item_kind, and
   a vector has one for each axis. A collection stays whole. */
#pragma once

#include "model/schema/schema.h"

enum { MOST_COLUMNS = 64, MAX_COLUMN_NAME = 63 };

typedef struct row_column {
    char name[MAX_COLUMN_NAME + 2]; /* In lower case. One that fills this was too long. */
    const schema_field *field;
    uint32_t offset; /* In words, from the start of the row. */
} row_column;

typedef ARRAY(row_column) row_columns;

/* Release with free(columns.items). */
row_columns columns_of(const schema_field *row);
/* Takes `item.kind` too. NULL if there is none. */
const row_column *columns_find(const row_columns *columns, const char *name);

static inline bool field_is_real(const schema_field *field)
{
    return field->kind >= FIELD_FLOAT && field->kind <= FIELD_QUATERNION;
}

/* The words of one column of this field. */
static inline uint32_t column_words(const schema_field *field)
{
    return field_is_real(field) ? 1 : field->words;
}

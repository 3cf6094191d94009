/* Carrying words from the schema that wrote them to a later one. Types, fields and enum values are
   matched by name. Whatever would be lost is an error, unless the later schema drops it. */
#pragma once

#include "model/schema/schema.h"

#include <glib.h>

typedef struct conversion {
    const schema *from, *to;
    throng_error error; /* The first loss that was not meant. Its code is 0 until then. */
    /* May be NULL. Counts what befalls values, under keys such as "hero.mana dropped". */
    GHashTable *tally;
} conversion;

/* What a type has become; NULL if it is gone. */
const schema_type *convert_type(conversion *change, const schema_type *old);

/* Fills in the zeroed words of `type`, which convert_type gave for `old`. */
void convert_words(conversion *change, const schema_type *old, const uint32_t *old_words,
                   const schema_type *type, uint32_t *words);

/* Whether two fields hold their values in the same words, under the same names. */
bool convert_is_needless(const schema_field *old, const schema_field *field);
/* Of a field up to FIELD_ANGLE. A long double holds every 64-bit integer exactly. */
long double convert_read_number(const schema_field *field, const uint32_t *words);

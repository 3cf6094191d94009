/* Carrying saved words from the schema that wrote them to a later one. Types, fields and enum
   values are matched by name. Whatever would be lost is an error, unless the later schema drops it.
 */
#pragma once

#include "model/schema/schema.h"

typedef struct conversion {
    const schema *from, *to;
    throng_error error; /* The first loss that was not meant. Its code is 0 until then. */
} conversion;

/* What a type has become; NULL if it is gone. */
const schema_type *convert_type(conversion *change, const schema_type *old);

/* Fills in the zeroed words of `type`, which convert_type gave for `old`. */
void convert_words(conversion *change, const schema_type *old, const uint32_t *old_words,
                   const schema_type *type, uint32_t *words);

/* A world's lineage: every schema that it has had, each a generation. The number of a type names
   its generation, and begins every payload and entity. So bytes are never rewritten for a new
   schema. Whoever reads them converts them, through each generation since.

     lineage    := generation+
     generation := schema, u8 flags, blob (varint game version, varint tick length, changes,
                   each field's type name and default)

   A bare schema is a lineage too. */
#pragma once

#include "model/schema/schema.h"

enum { MOST_GENERATIONS = 65536 };

/* The schema and all before it. */
void lineage_write(const schema *present, buffer *out);
/* The last, which owns the rest; or NULL if it is malformed. A bare schema has ticks of `tick_us`.
 */
schema *lineage_read(cursor in, uint32_t tick_us);

/* Makes `present` go on from `known`, which it takes: in its place if they are alike, and otherwise
   as the next generation. With NULL, it is the first. False if there would be too many. */
bool lineage_follow(schema *present, schema *known);
/* Whether the lineage of `present` begins with that of `known`. */
bool lineage_includes(const schema *present, const schema *known);

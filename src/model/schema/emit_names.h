/* Names for what the generators write. */
#pragma once

#include <glib.h>

/* "item_kind" as "ItemKind". */
char *emit_pascal_case(const char *name);

/* A scope in which each name is given out once. `reserved` is words with spaces between. */
GHashTable *emit_scope_new(const char *reserved);
/* Takes the name, and adds "_" until it is free. The result belongs to the scope. */
const char *emit_scope_claim(GHashTable *scope, char *name);

#include "model/schema/emit_names.h"

char *emit_pascal_case(const char *name)
{
    GString *out = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (*at != '_')
            g_string_append_c(out, at == name || at[-1] == '_' ? g_ascii_toupper(*at) : *at);
    }
    return g_string_free(out, FALSE);
}

GHashTable *emit_scope_new(const char *reserved)
{
    GHashTable *scope = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char **words = g_strsplit(reserved, " ", -1);
    for (char **word = words; *word; word++)
        g_hash_table_add(scope, *word);
    return scope;
}

const char *emit_scope_claim(GHashTable *scope, char *name)
{
    GString *claimed = g_string_new(name);
    g_free(name);
    while (g_hash_table_contains(scope, claimed->str))
        g_string_append_c(claimed, '_');
    char *kept = g_string_free(claimed, FALSE);
    g_hash_table_add(scope, kept);
    return kept;
}

/* The sections of a schema file. docs/schema.md describes them. */
#include "model/schema/parser.h"

static const char *const section_names[] = {"enums", "structs", "entities", "inputs", "events"};

/* Generated code writes some names in capitals, and others with no underscores. */
static char *fold_name(const char *name)
{
    GString *folded = g_string_ascii_down(g_string_new(name));
    g_string_replace(folded, "_", "", 0);
    return g_string_free(folded, FALSE);
}

/* All sections share one namespace. */
static bool check_names(parser *in, const yaml_value *root)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t which = 0; which < COUNT_OF(section_names); which++) {
        const yaml_value *section = yaml_find(root, section_names[which]);
        if (!yaml_expect(section, YAML_MAP, in->error))
            return false;
        for (uint32_t index = 0; section && index < section->count; index++) {
            const yaml_value *item = section->items[index];
            char name[SCHEMA_MAX_NAME + 1];
            if (!parse_name(in, item, item->key, name))
                return false;
            char *lower = fold_name(name);
            const yaml_value *earlier = g_hash_table_lookup(seen, lower);
            bool builtin = g_strv_contains(builtin_type_names, lower);
            g_hash_table_replace(seen, lower, (yaml_value *)item);
            if (earlier)
                return yaml_fail(item, in->error, "'%s' is also declared on line %u; rename one",
                                 name, earlier->line);
            if (builtin)
                return yaml_fail(item, in->error, "'%s' is a built-in type; rename yours", name);
            if (g_hash_table_size(seen) > SCHEMA_MAX_TYPES)
                return yaml_fail(item, in->error, "more than %d types", SCHEMA_MAX_TYPES);
        }
    }
    return true;
}

static int nesting(const schema_field *field)
{
    int deepest = 0;
    for (uint32_t index = 0; index < field->children.count; index++) {
        int depth = nesting(&field->children.items[index]) + 1;
        deepest = MAX(deepest, depth);
    }
    return deepest;
}

static int compare_nesting(const void *first, const void *second, void *unused)
{
    (void)unused;
    return nesting(first) - nesting(second);
}

static bool parse_named(parser *in, const yaml_value *section)
{
    for (uint32_t index = 0; section && index < section->count; index++) {
        const yaml_value *item = section->items[index];
        schema_field *field = ARRAY_PUSH(in->result->named);
        field->line = item->line;
        if (!parse_named_type(in, item, item->key, field, 0))
            return false;
    }
    return true;
}

static bool parse_scope(parser *in, const yaml_value *scope, schema_type *type)
{
    if (!scope || g_ascii_strcasecmp(scope->text, "world") == 0)
        return true;
    if (g_ascii_strcasecmp(scope->text, "members") != 0)
        return yaml_fail(scope, in->error, "scope is '%s'; use world or members", scope->text);
    for (uint32_t index = 0; index < type->root.children.count; index++) {
        if (type->root.children.items[index].offset == HEAD_POSITION)
            return yaml_fail(scope, in->error,
                             "%s has a position, so whoever is near it has it; remove one of them",
                             type->root.name);
    }
    type->is_scoped = true;
    return true;
}

static bool parse_entity(parser *in, const yaml_value *item, schema_type *type)
{
    static const char *const keys[] = {"fields", "radius", "view_radius", "scope", NULL};
    double radius = 0;
    double view_radius = 0;
    type->root.words = HEAD_WORDS;
    if (!yaml_expect_keys(item, keys, in->error) ||
        !yaml_to_number(yaml_find(item, "radius"), 0, 1000, &radius, in->error) ||
        !yaml_to_number(yaml_find(item, "view_radius"), 0.01, 1e6, &view_radius, in->error))
        return false;
    type->radius = (float)radius;
    type->view_radius = (float)view_radius;
    return parse_fields(in, yaml_find(item, "fields"), &type->root, true, 0) &&
           parse_scope(in, yaml_find(item, "scope"), type);
}

/* A type's name begins with a letter, so a field may still be called `rate`. */
static bool parse_message(parser *in, const yaml_value *item, schema_type *type)
{
    const yaml_value *given = yaml_find(item, "rate");
    in->rate = given && *given->text && !g_ascii_isalpha(*given->text) ? given : NULL;
    if (in->rate && type->role != ROLE_INPUT)
        return yaml_fail(given, in->error, "only an input has a rate, and %s is an event",
                         item->key);
    double rate = 0;
    if (!yaml_to_number(in->rate, 0.1, 5000, &rate, in->error))
        return false;
    type->rate = (float)rate;
    return parse_fields(in, item, &type->root, false, 0);
}

static bool parse_types(parser *in, const yaml_value *section, type_role role)
{
    for (uint32_t index = 0; section && index < section->count; index++) {
        const yaml_value *item = section->items[index];
        schema_type *type = ARRAY_PUSH(in->result->types);
        type->role = role;
        type->root.line = item->line;
        g_strlcpy(type->root.name, item->key, sizeof type->root.name);
        g_strlcpy(type->root.type_name, item->key, sizeof type->root.type_name);
        if (!(role == ROLE_ENTITY ? parse_entity(in, item, type) : parse_message(in, item, type)))
            return false;
        if (role == ROLE_INPUT && type->root.words > SCHEMA_MAX_INPUT_WORDS)
            return yaml_fail(item, in->error,
                             "input %s can take %u bytes; keep to %d, so that it fits a datagram",
                             item->key, type->root.words * 4, SCHEMA_MAX_INPUT_WORDS * 4);
    }
    return true;
}

static bool parse_root(parser *in, const yaml_value *root)
{
    static const char *const keys[] = {"version",  "name",   "enums",  "structs",
                                       "entities", "inputs", "events", "renamed",
                                       "dropped",  "tables", "sheets", NULL};
    if (!yaml_expect_version(root, 1, in->error) || !yaml_expect_keys(root, keys, in->error))
        return false;
    const yaml_value *name = yaml_find(root, "name");
    if (!name)
        return yaml_fail(root, in->error,
                         "the schema has no name; add 'name: mygame', which prefixes its C code");
    if (g_ascii_strcasecmp(name->text, "throng") == 0)
        return yaml_fail(name, in->error, "Throng's own C names begin with this; choose another");
    root = parse_declare_rows(in, root);
    if (!root)
        return false;
    in->enums = yaml_find(root, "enums");
    in->structs = yaml_find(root, "structs");
    if (!parse_name(in, name, name->text, in->result->name) || !check_names(in, root) ||
        !parse_named(in, in->enums) || !parse_named(in, in->structs))
        return false;
    if (in->result->named.count)
        g_qsort_with_data(in->result->named.items, (int)in->result->named.count,
                          sizeof(schema_field), compare_nesting, NULL);
    return parse_types(in, yaml_find(root, "entities"), ROLE_ENTITY) &&
           parse_types(in, yaml_find(root, "inputs"), ROLE_INPUT) &&
           parse_types(in, yaml_find(root, "events"), ROLE_EVENT) &&
           parse_rows(in, yaml_find(root, "tables"), yaml_find(root, "sheets")) &&
           parse_changes(in, yaml_find(root, "renamed"), yaml_find(root, "dropped"));
}

schema *schema_parse(const yaml_value *root, throng_error *error)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) documents = g_ptr_array_new_with_free_func((GDestroyNotify)yaml_free);
    parser in = {.result = memory_new(1, sizeof(schema)),
                 .error = error,
                 .copies = copies,
                 .documents = documents};
    if (!parse_root(&in, root)) {
        schema_free(in.result);
        return NULL;
    }
    schema_finish(in.result);
    return in.result;
}

schema *schema_load(const char *path, throng_error *error)
{
    yaml_value *root = yaml_read_file(path, error);
    schema *described = root ? schema_parse(root, error) : NULL;
    yaml_free(root);
    return described;
}

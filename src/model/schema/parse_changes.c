/* `renamed` and `dropped`, which say what became of things that a saved world may still hold. */
#include "model/schema/parser.h"

static const schema_field *find_owner(const schema *described, const char *name)
{
    const schema_type *type = schema_find_type(described, name);
    for (uint32_t index = 0; index < described->named.count; index++) {
        if (strcmp(described->named.items[index].type_name, name) == 0)
            return &described->named.items[index];
    }
    return type ? &type->root : NULL;
}

static bool is_table(const schema *described, const char *name)
{
    for (uint32_t index = 0; index < described->tables.count; index++) {
        if (strcmp(described->tables.items[index].name, name) == 0)
            return true;
    }
    return false;
}

/* What is said of a table holds for its two events. */
static void extend_to_events(schema *described, const char *name, const char *new_name)
{
    static const char *const endings[] = {"answer", "page"};
    for (size_t index = 0; index < COUNT_OF(endings); index++) {
        schema_change *change = ARRAY_PUSH(described->changes);
        g_snprintf(change->name, sizeof change->name, "%s_%s", name, endings[index]);
        if (new_name)
            g_snprintf(change->new_name, sizeof change->new_name, "%s_%s", new_name,
                       endings[index]);
        change->is_of_table = true;
    }
}

static bool parse_change(parser *in, const yaml_value *at, const char *path, const char *new_name)
{
    schema_change *change = ARRAY_PUSH(in->result->changes);
    g_auto(GStrv) parts = g_strsplit(path, ".", 2);
    bool is_member = parts[0] && parts[1];
    if (!parse_name(in, at, is_member ? parts[1] : path, change->name) ||
        (is_member && !parse_name(in, at, parts[0], change->owner)))
        return false;
    const schema_field *owner = find_owner(in->result, change->owner);
    if (!is_member && (!new_name || is_table(in->result, new_name))) {
        g_strlcpy(change->new_name, new_name ? new_name : "", sizeof change->new_name);
        extend_to_events(in->result, path, new_name);
        return true;
    }
    if (!new_name)
        return true;
    /* `hero.hp: hero.health` means what `hero.hp: health` does. */
    if (is_member && g_str_has_prefix(new_name, parts[0]) && new_name[strlen(parts[0])] == '.')
        new_name += strlen(parts[0]) + 1;
    bool exists = is_member ? owner && schema_find_child(owner, new_name, strlen(new_name))
                            : schema_find_type(in->result, new_name) != NULL;
    if (!exists)
        return yaml_fail(at, in->error,
                         "%s is renamed to '%s', but there is no %s%s%s; write OLD_TYPE: TYPE, or "
                         "TYPE.OLD_FIELD: FIELD",
                         path, new_name, change->owner, is_member ? "." : "", new_name);
    return parse_name(in, at, new_name, change->new_name);
}

bool parse_changes(parser *in, const yaml_value *renamed, const yaml_value *dropped)
{
    bool ok =
        yaml_expect(renamed, YAML_MAP, in->error) && yaml_expect(dropped, YAML_LIST, in->error);
    for (uint32_t index = 0; ok && renamed && index < renamed->count; index++) {
        const yaml_value *item = renamed->items[index];
        ok = parse_change(in, item, item->key, item->text);
    }
    for (uint32_t index = 0; ok && dropped && index < dropped->count; index++)
        ok = parse_change(in, dropped->items[index], dropped->items[index]->text, NULL);
    return ok;
}

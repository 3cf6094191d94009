#include "model/schema/tools.h"

static void add_children(GString *line, const char *path, const schema_field *field)
{
    for (uint32_t index = 0; field->kind != FIELD_ENUM && index < field->children.count; index++) {
        const schema_field *child = &field->children.items[index];
        if (child->access == ACCESS_SERVER)
            continue;
        g_autofree char *child_path = g_strconcat(path, ".", child->name, NULL);
        g_string_append_printf(line, " %s:%s", child_path, schema_field_class(child));
        add_children(line, child_path, child);
    }
}

char **schema_expectations(const schema *described)
{
    char **lines = g_new0(char *, described->types.count + 1);
    for (uint32_t index = 0, count = 0; index < described->types.count; index++) {
        /* Or else a change to a table would refuse every older client. */
        if (schema_table_of(described, index))
            continue;
        const schema_field *root = &described->types.items[index].root;
        GString *line = g_string_new(root->name);
        g_string_append(line, ":struct");
        add_children(line, root->name, root);
        lines[count++] = g_string_free(line, FALSE);
    }
    return lines;
}

#include "model/schema/columns.h"

#include <glib.h>

static void add_column(row_columns *columns, const char *name, const schema_field *field,
                       uint32_t offset)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    row_column *column = ARRAY_PUSH(*columns);
    *column = (row_column){.field = field, .offset = offset};
    g_strlcpy(column->name, lower, sizeof column->name);
}

static void add_columns(row_columns *columns, const char *name, const schema_field *field,
                        uint32_t offset)
{
    static const char axes[] = "xyzw";
    if (field->kind == FIELD_STRUCT) {
        for (uint32_t index = 0; index < field->children.count; index++) {
            const schema_field *child = &field->children.items[index];
            g_autofree char *inner = g_strconcat(name, *name ? "_" : "", child->name, NULL);
            add_columns(columns, inner, child, offset + child->offset);
        }
    } else if (field_is_real(field) && field->words > 1) {
        for (uint32_t axis = 0; axis < field->words; axis++) {
            g_autofree char *inner = g_strdup_printf("%s_%c", name, axes[axis % 4]);
            add_column(columns, inner, field, offset + axis);
        }
    } else {
        add_column(columns, name, field, offset);
    }
}

row_columns columns_of(const schema_field *row)
{
    row_columns columns = {0};
    add_columns(&columns, "", row, 0);
    return columns;
}

const row_column *columns_find(const row_columns *columns, const char *name)
{
    g_autofree char *flat = g_strdelimit(g_ascii_strdown(name, -1), ".", '_');
    for (uint32_t index = 0; index < columns->count; index++) {
        if (strcmp(columns->items[index].name, flat) == 0)
            return &columns->items[index];
    }
    return NULL;
}

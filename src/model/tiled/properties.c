/* Classes and custom properties. */
#include "model/tiled/reader.h"

typedef struct gathered {
    GArray *properties;
    GHashTable *names;
} gathered;

/* Tiled 1.9 alone calls it "class". */
const char *properties_class(const yaml_value *element, const char *fallback)
{
    const char *name = reader_text(element, "class", reader_text(element, "type", ""));
    return *name ? name : fallback;
}

bool properties_say(const yaml_value *list, const char *name, bool fallback)
{
    for (uint32_t index = 0; list && index < list->count; index++) {
        if (g_ascii_strcasecmp(reader_text(list->items[index], "name", ""), name) == 0)
            yaml_to_bool(yaml_find(list->items[index], "value"), &fallback, NULL);
    }
    return fallback;
}

bool properties_say_solid(const char *class_name, const yaml_value *list, bool fallback)
{
    return properties_say(list, "collision",
                          fallback || g_ascii_strcasecmp(class_name, "collision") == 0);
}

static uint32_t type_named(const char *name)
{
    static const char *const types[] = {
        [THRONG_PROPERTY_INT] = "int",   [THRONG_PROPERTY_FLOAT] = "float",
        [THRONG_PROPERTY_BOOL] = "bool", [THRONG_PROPERTY_COLOR] = "color",
        [THRONG_PROPERTY_FILE] = "file", [THRONG_PROPERTY_OBJECT] = "object"};
    for (uint32_t type = THRONG_PROPERTY_INT; type < COUNT_OF(types); type++) {
        if (g_str_equal(name, types[type]))
            return type;
    }
    return THRONG_PROPERTY_STRING;
}

static double read_number(tiled_reader *in, const yaml_value *element, const throng_property *of)
{
    const yaml_value value = {YAML_TEXT, element->file, element->line, of->name, of->text};
    if (!*of->text || of->type == THRONG_PROPERTY_STRING || of->type == THRONG_PROPERTY_FILE)
        return 0;
    if (of->type == THRONG_PROPERTY_COLOR) {
        const char *digits = of->text + (*of->text == '#');
        uint32_t opaque = strlen(digits) == 6 ? 0xff000000U : 0;
        return (uint32_t)g_ascii_strtoull(digits, NULL, 16) | opaque;
    }
    bool truth = false;
    double number = 0;
    if (of->type == THRONG_PROPERTY_BOOL)
        yaml_to_bool(&value, &truth, reader_error(in));
    else
        yaml_to_number(&value, -G_MAXDOUBLE, G_MAXDOUBLE, &number, reader_error(in));
    return truth ? 1 : number;
}

static void gather(tiled_reader *in, const yaml_value *list, const char *prefix, gathered *all)
{
    for (uint32_t index = 0; list && index < list->count; index++) {
        const yaml_value *element = list->items[index];
        g_autofree char *name = g_strconcat(prefix, reader_text(element, "name", ""), NULL);
        const char *type = reader_text(element, "type", "");
        const char *text = reader_text(element, "value", element->text);
        /* Long text counts for more, since each use of a template reads it again. */
        if (!reader_spend(in, element, 1 + element->count / 8 + (strlen(name) + strlen(text)) / 64))
            return;
        if (g_str_equal(type, "class")) {
            g_autofree char *inner = g_strconcat(name, ".", NULL);
            gather(in, yaml_find(element, "properties"), inner, all);
        } else if (element->kind == YAML_MAP && !g_hash_table_contains(all->names, name)) {
            throng_property property = {g_string_chunk_insert_const(in->map->texts, name),
                                        g_string_chunk_insert_const(in->map->texts, text),
                                        .type = type_named(type)};
            property.number = read_number(in, element, &property);
            g_hash_table_add(all->names, (char *)property.name);
            g_array_append_val(all->properties, property);
        }
    }
}

void properties_read(tiled_reader *in, const yaml_value *const *lists, uint32_t count,
                     throng_object *object)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    gathered all = {g_array_new(FALSE, FALSE, sizeof(throng_property)), names};
    for (uint32_t index = 0; index < count; index++)
        gather(in, lists[index], "", &all);
    object->property_count = all.properties->len;
    object->properties = (throng_property *)g_array_free(all.properties, FALSE);
}

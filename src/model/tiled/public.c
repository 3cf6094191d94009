#include "model/tiled/public.h"

#include "base/file.h"
#include "model/tiled/reader.h"

#include <jansson.h>

typedef enum exposure {
    WITHHELD,
    DRAWN,  /* Without its properties and objects. */
    PUBLIC, /* With them. */
} exposure;

/* What an element says of itself. */
typedef struct element_facts {
    const char *tag; /* Or in JSON, the key that holds it. */
    bool is_hidden, is_marked, is_marked_false;
} element_facts;

typedef struct named_document {
    char *path;
    exposure around;
} named_document;

typedef struct publisher {
    const tiled_map *map;
    GHashTable *files;
    const char *path; /* Of the document in hand. */
    ARRAY(named_document) named;
} publisher;

static exposure judge(element_facts element, exposure around)
{
    static const char *const layers[] = {"layer",      "layers", "objectgroup",
                                         "imagelayer", "group",  NULL};
    bool is_object = g_str_equal(element.tag, "object") || g_str_equal(element.tag, "objects");
    if (element.is_marked)
        return PUBLIC;
    if (is_object || g_strv_contains(layers, element.tag)) {
        bool is_shown = !element.is_hidden && !element.is_marked_false;
        return is_shown && (!is_object || around == PUBLIC) ? around : WITHHELD;
    }
    return element.is_marked_false || g_str_has_prefix(element.tag, "tileset") ? DRAWN : around;
}

/* Takes note of the file that an attribute names, if it names one of the map's. */
static void follow(publisher *self, const char *key, const char *name)
{
    bool is_template = g_str_equal(key, "template");
    if (!is_template && !g_str_equal(key, "source") && !g_str_equal(key, "image"))
        return;
    g_autofree char *folder = g_path_get_dirname(self->path);
    g_autofree char *path = g_canonicalize_filename(name, folder);
    if (g_hash_table_contains(self->files, path))
        return;
    if (g_hash_table_contains(self->map->documents, path))
        *ARRAY_PUSH(self->named) = (named_document){g_strdup(path), is_template ? PUBLIC : DRAWN};
    else if (!g_hash_table_contains(self->map->images, path))
        return;
    g_hash_table_insert(self->files, g_steal_pointer(&path), NULL);
}

/* XML ----------------------------------------------------------------------------------------- */

static void append_escaped(GString *out, const char *text, bool is_attribute)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    for (const char *at = escaped; *at; at++) {
        /* A reader would take these for spaces. */
        if (is_attribute && strchr("\t\r\n", *at))
            g_string_append_printf(out, "&#%d;", *at);
        else
            g_string_append_c(out, *at);
    }
}

static void append_attributes(publisher *self, const yaml_value *element, GString *out)
{
    for (uint32_t index = 0; index < element->count; index++) {
        const yaml_value *attribute = element->items[index];
        if (attribute->kind != YAML_TEXT)
            continue;
        follow(self, attribute->key, attribute->text);
        g_string_append_printf(out, " %s=\"", attribute->key);
        append_escaped(out, attribute->text, true);
        g_string_append_c(out, '"');
    }
    /* The tree holds tiles that were listed one by one as text with commas. */
    if (is_element(element, "data") && !yaml_find(element, "encoding"))
        g_string_append(out, " encoding=\"csv\"");
}

static void append_content(const yaml_value *element, GString *out)
{
    g_autofree char *text = g_strdup(element->text);
    bool has_tiles = is_element(element, "data") || is_element(element, "chunk");
    if (has_tiles && g_str_has_suffix(g_strchomp(text), ","))
        text[strlen(text) - 1] = '\0';
    append_escaped(out, text, false);
}

static void append_element(publisher *self, const yaml_value *element, exposure around,
                           GString *out)
{
    const yaml_value *properties = yaml_find(element, "properties");
    const element_facts facts = {element->key,
                                 .is_hidden = g_str_equal(reader_text(element, "visible", ""), "0"),
                                 .is_marked = properties_say(properties, "public", false),
                                 .is_marked_false = !properties_say(properties, "public", true)};
    exposure own = judge(facts, around);
    if (own == WITHHELD || (around != PUBLIC && is_element(element, "properties")))
        return;
    g_string_append_printf(out, "<%s", element->key);
    append_attributes(self, element, out);
    g_string_append_c(out, '>');
    bool has_children = false;
    for (uint32_t index = 0; index < element->count; index++) {
        if (element->items[index]->kind == YAML_MAP) {
            append_element(self, element->items[index], own, out);
            has_children = true;
        }
    }
    if (!has_children)
        append_content(element, out);
    g_string_append_printf(out, "</%s>", element->key);
}

static GBytes *publish_xml(publisher *self, const char *text, size_t size, exposure around)
{
    yaml_value *root = document_parse(self->path, text, size, NULL);
    if (!root)
        return NULL;
    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    append_element(self, root, around, out);
    document_free(root);
    return g_string_free_to_bytes(out);
}

/* JSON ---------------------------------------------------------------------------------------- */

static element_facts read_facts(const char *tag, const json_t *object)
{
    element_facts facts = {tag, .is_hidden = json_is_false(json_object_get(object, "visible"))};
    const json_t *properties = json_object_get(object, "properties");
    for (size_t index = 0; index < json_array_size(properties); index++) {
        const json_t *property = json_array_get(properties, index);
        const char *name = json_string_value(json_object_get(property, "name"));
        if (!name || g_ascii_strcasecmp(name, "public") != 0)
            continue;
        const json_t *value = json_object_get(property, "value");
        const char *word = json_string_value(value);
        facts.is_marked = json_is_true(value) || (word && g_ascii_strcasecmp(word, "true") == 0);
        facts.is_marked_false = !facts.is_marked;
    }
    return facts;
}

/* Gives a new reference, or NULL for a value that is withheld. */
static json_t *copy_public(publisher *self, const char *key, json_t *value, exposure around)
{
    if (g_str_equal(key, "properties"))
        return around == PUBLIC ? json_incref(value) : NULL;
    if (json_is_string(value))
        follow(self, key, json_string_value(value));
    if (json_is_array(value) && !g_str_equal(key, "data")) {
        json_t *items = json_array();
        for (size_t index = 0; index < json_array_size(value); index++)
            json_array_append_new(items,
                                  copy_public(self, key, json_array_get(value, index), around));
        return items;
    }
    if (!json_is_object(value))
        return json_incref(value);
    exposure own = judge(read_facts(key, value), around);
    if (own == WITHHELD)
        return NULL;
    json_t *members = json_object();
    const char *name;
    json_t *member;
    json_object_foreach (value, name, member)
        json_object_set_new(members, name, copy_public(self, name, member, own));
    return members;
}

static GBytes *publish_json(publisher *self, const char *text, exposure around)
{
    json_auto_t *whole = json_loads(text, 0, NULL);
    json_auto_t *part = whole ? copy_public(self, "", whole, around) : NULL;
    char *out = json_dumps(part, JSON_COMPACT | JSON_REAL_PRECISION(15));
    return out ? g_bytes_new_take(out, strlen(out)) : NULL;
}

static GBytes *publish(publisher *self, named_document document)
{
    size_t size = 0;
    g_autofree char *text = file_read(document.path, TILED_MAX_BYTES, &size, NULL);
    if (!text)
        return NULL;
    self->path = document.path;
    const char *json = document_find_json(text);
    return json ? publish_json(self, json, document.around)
                : publish_xml(self, text, size, document.around);
}

void tiled_publish(const tiled_map *map, const char *path, GHashTable *files)
{
    publisher self = {map, files};
    *ARRAY_PUSH(self.named) = (named_document){g_strdup(path), DRAWN};
    g_hash_table_insert(files, g_strdup(path), NULL);
    for (uint32_t index = 0; index < self.named.count; index++) {
        named_document next = self.named.items[index];
        GBytes *bytes = publish(&self, next);
        if (bytes)
            g_hash_table_insert(files, g_strdup(next.path), bytes);
        else
            g_hash_table_remove(files, next.path);
        g_free(next.path);
    }
    free(self.named.items);
}

#include "model/tiled/document.h"

#include "base/error.h"
#include "model/tiled/tiled.h"

#include <expat.h>
#include <jansson.h>

typedef struct document {
    yaml_value root; /* First, so that a pointer to the root is one to the document. */
    GStringChunk *texts;
    uint32_t value_count;
} document;

static yaml_value *add(document *tree, yaml_value *parent, const char *key, const char *text,
                       uint32_t line)
{
    /* The room doubles whenever the count is a power of two. */
    if ((parent->count & (parent->count - 1)) == 0)
        parent->items = g_renew(yaml_value *, parent->items, MAX(1, parent->count * 2));
    yaml_value *added = g_new(yaml_value, 1);
    *added = (yaml_value){text ? YAML_TEXT : YAML_MAP, parent->file, line,
                          g_string_chunk_insert_const(tree->texts, key),
                          text ? g_string_chunk_insert(tree->texts, text) : ""};
    parent->items[parent->count++] = added;
    tree->value_count++;
    return added;
}

static bool check_limits(const document *tree, uint32_t line, int depth, throng_error *error)
{
    return (depth < TILED_MAX_DEPTH && tree->value_count <= TILED_MAX_VALUES) ||
           error_set(error, THRONG_INVALID, "%s:%u: nested over %d deep, or more than %d values",
                     tree->root.file, line, TILED_MAX_DEPTH, TILED_MAX_VALUES);
}

/* XML ----------------------------------------------------------------------------------------- */

typedef struct xml_reader {
    document *tree;
    XML_Parser parser;
    yaml_value *open[TILED_MAX_DEPTH]; /* NULL for a tile of a layer. */
    GString *content;                  /* Since the last element began or ended. */
    int depth;
    bool is_stopped;
    throng_error *error;
} xml_reader;

static void begin_element(void *context, const char *tag, const char **attributes)
{
    xml_reader *in = context;
    uint32_t line = XML_GetCurrentLineNumber(in->parser);
    if (in->is_stopped || !check_limits(in->tree, line, in->depth, in->error)) {
        in->is_stopped = true;
        XML_StopParser(in->parser, XML_FALSE);
        return;
    }
    yaml_value *parent = in->depth ? in->open[in->depth - 1] : NULL;
    yaml_value *element = in->depth ? NULL : &in->tree->root;
    if (element) {
        element->key = g_string_chunk_insert(in->tree->texts, tag);
        element->line = line;
    } else if (parent && g_str_equal(tag, "tile") &&
               (g_str_equal(parent->key, "data") || g_str_equal(parent->key, "chunk"))) {
        bool has_gid = attributes[0] && g_str_equal(attributes[0], "gid");
        g_string_append(in->content, has_gid ? attributes[1] : "0");
        g_string_append_c(in->content, ',');
    } else if (parent) {
        element = add(in->tree, parent, tag, NULL, line);
        g_string_truncate(in->content, 0);
    }
    for (; element && *attributes; attributes += 2)
        add(in->tree, element, attributes[0], attributes[1], line);
    in->open[in->depth++] = element;
}

static void end_element(void *context, const char *tag)
{
    (void)tag;
    xml_reader *in = context;
    yaml_value *element = in->is_stopped ? NULL : in->open[--in->depth];
    if (!element)
        return;
    element->text = g_string_chunk_insert(in->tree->texts, in->content->str);
    g_string_truncate(in->content, 0);
}

static void take_content(void *context, const char *text, int size)
{
    g_string_append_len(((xml_reader *)context)->content, text, size);
}

static bool parse_xml(document *tree, const char *text, size_t size, throng_error *error)
{
    g_autoptr(GString) content = g_string_new(NULL);
    xml_reader in = {tree, XML_ParserCreate(NULL), .content = content, .error = error};
    XML_SetUserData(in.parser, &in);
    XML_SetElementHandler(in.parser, begin_element, end_element);
    XML_SetCharacterDataHandler(in.parser, take_content);
    bool ok = XML_Parse(in.parser, text, (int)size, XML_TRUE) == XML_STATUS_OK;
    if (!ok && !in.is_stopped)
        error_set(error, THRONG_INVALID, "%s:%lu: this is not whole XML: %s", tree->root.file,
                  XML_GetCurrentLineNumber(in.parser),
                  XML_ErrorString(XML_GetErrorCode(in.parser)));
    XML_ParserFree(in.parser);
    return ok;
}

/* JSON ---------------------------------------------------------------------------------------- */

typedef struct json_reader {
    document *tree;
    const char *at;
    uint32_t line;
    throng_error *error;
} json_reader;

/* Jansson keeps no lines, but it keeps order: the next object begins at the next brace. */
static uint32_t find_next_object(json_reader *in)
{
    for (bool is_quoted = false; *in->at;) {
        char letter = *in->at++;
        in->line += letter == '\n';
        in->at += letter == '\\';
        is_quoted ^= letter == '"';
        if (letter == '{' && !is_quoted)
            break;
    }
    return in->line;
}

static void append_scalar(GString *text, const json_t *value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (json_is_integer(value))
        g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        g_string_append(text,
                        g_ascii_formatd(digits, sizeof digits, "%.15g", json_real_value(value)));
    else if (json_is_boolean(value))
        g_string_append(text, json_is_true(value) ? "true" : "false");
    else if (json_is_string(value))
        g_string_append(text, json_string_value(value));
}

/* The tag of an array's items, if XML has them directly in their parent. */
static const char *tag_of_item(const char *array, const json_t *item)
{
    static const char *const tags[][2] = {
        {"tilesets", "tileset"}, {"tiles", "tile"}, {"objects", "object"}, {"chunks", "chunk"}};
    for (size_t index = 0; index < COUNT_OF(tags); index++) {
        if (g_str_equal(array, tags[index][0]))
            return tags[index][1];
    }
    if (!g_str_equal(array, "layers"))
        return NULL;
    const char *type = json_string_value(json_object_get(item, "type"));
    return !type || g_str_equal(type, "tilelayer") ? "layer" : type;
}

static bool convert(json_reader *in, yaml_value *parent, const char *key, json_t *value, int depth);

/* The members of a class are bare values in JSON, and properties in XML. */
static bool convert_member(json_reader *in, yaml_value *list, const char *name, json_t *value,
                           int depth)
{
    yaml_value *property = add(in->tree, list, "property", NULL, list->line);
    const char *type = json_is_object(value)    ? "class"
                       : json_is_boolean(value) ? "bool"
                       : json_is_integer(value) ? "int"
                       : json_is_real(value)    ? "float"
                                                : "string";
    add(in->tree, property, "name", name, list->line);
    add(in->tree, property, "type", type, list->line);
    return convert(in, property, "value", value, depth);
}

static bool convert_object(json_reader *in, yaml_value *element, json_t *object, int depth)
{
    element->line = find_next_object(in);
    bool has_members = g_str_equal(element->key, "properties");
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (!(has_members ? convert_member : convert)(in, element, key, value, depth + 1))
            return false;
    }
    return true;
}

static bool convert(json_reader *in, yaml_value *parent, const char *key, json_t *value, int depth)
{
    if (!check_limits(in->tree, parent->line, depth, in->error))
        return false;
    if (json_is_object(value)) {
        const char *tag = g_str_equal(key, "value") ? "properties" : key;
        return convert_object(in, add(in->tree, parent, tag, NULL, 0), value, depth);
    }
    if (!json_is_array(value) || g_str_equal(key, "data")) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_scalar(text, value);
        for (size_t index = 0; index < json_array_size(value); index++) {
            append_scalar(text, json_array_get(value, index));
            g_string_append_c(text, ',');
        }
        add(in->tree, parent, key, text->str, parent->line);
        return true;
    }
    if (!tag_of_item(key, NULL))
        parent = add(in->tree, parent, key, NULL, parent->line);
    for (size_t index = 0; index < json_array_size(value); index++) {
        json_t *item = json_array_get(value, index);
        const char *tag = tag_of_item(key, item);
        if (!convert(in, parent, tag ? tag : "item", item, depth + 1))
            return false;
    }
    return true;
}

static bool parse_json(document *tree, const char *text, size_t size, throng_error *error)
{
    json_error_t problem;
    json_auto_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return error_set(error, THRONG_INVALID, "%s:%d: this is not whole JSON: %s",
                         tree->root.file, problem.line, problem.text);
    return convert_object(&(json_reader){tree, text, 1, error}, &tree->root, root, 0);
}

static size_t mark_size(const char *text)
{
    return strncmp(text, "\ufeff", 3) == 0 ? 3 : 0;
}

const char *document_find_json(const char *text)
{
    text += mark_size(text);
    return text[strspn(text, " \t\r\n")] == '{' ? text : NULL;
}

yaml_value *document_parse(const char *file, const char *text, size_t size, throng_error *error)
{
    document *tree = g_new(document, 1);
    *tree = (document){{YAML_MAP, file, 1, "", ""}, g_string_chunk_new(4096)};
    size_t mark = mark_size(text);
    if ((document_find_json(text) ? parse_json : parse_xml)(tree, text + mark, size - mark, error))
        return &tree->root;
    document_free(&tree->root);
    return NULL;
}

static void free_value(yaml_value *value)
{
    for (uint32_t index = 0; index < value->count; index++)
        free_value(value->items[index]);
    g_free(value->items);
    g_free(value);
}

void document_free(yaml_value *root)
{
    g_string_chunk_free(((document *)root)->texts);
    free_value(root);
}

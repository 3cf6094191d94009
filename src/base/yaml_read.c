/* Builds the tree from libyaml's events, within limits of size and depth. */
#include "base/yaml.h"

#include "base/error.h"
#include "base/file.h"

#include <glib.h>
#include <yaml.h>

typedef struct document {
    yaml_value root; /* First, so that a pointer to the root is one to the document. */
    GPtrArray *allocations;
} document;

typedef struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    document *document;
    GHashTable *anchors;
    const char *file;
    const char *text;
    size_t size;
    uint32_t value_count;
    size_t expanded_bytes;
    throng_error *error;
} reader;

static void *keep(reader *in, void *allocation)
{
    g_ptr_array_add(in->document->allocations, allocation);
    return allocation;
}

static bool line_holds(const reader *in, size_t line, const char *wanted)
{
    const char *end = in->text + in->size;
    const char *start = in->text;
    for (; line > 0 && start < end; start++)
        line -= *start == '\n';
    const char *stop = memchr(start, '\n', end - start);
    return memmem(start, (stop ? stop : end) - start, wanted, strlen(wanted));
}

/* Names tabs and no-break spaces, which an editor does not show. libyaml may report the line after
   the one that has them. */
static bool report_syntax(const reader *in)
{
    size_t line = in->parser.problem_mark.line;
    for (size_t at = line - (line > 0); at <= line; at++) {
        if (line_holds(in, at, "\u00a0"))
            return error_set(in->error, THRONG_INVALID,
                             "%s:%zu: %s; replace this line's no-break spaces with plain ones",
                             in->file, at + 1, in->parser.problem);
    }
    return error_set(in->error, THRONG_INVALID, "%s:%zu: %s; %s", in->file, line + 1,
                     in->parser.problem,
                     line_holds(in, line, "\t")
                         ? "replace this line's tabs with spaces"
                         : "indent with spaces, close brackets, and quote text that holds ': ' or "
                           "begins with a symbol");
}

static bool advance(reader *in)
{
    yaml_event_delete(&in->event);
    if (yaml_parser_parse(&in->parser, &in->event))
        return true;
    const yaml_parser_t *parser = &in->parser;
    if (parser->error == YAML_READER_ERROR)
        return error_set(in->error, THRONG_INVALID, "%s: byte %zu: %s; save the file as UTF-8",
                         in->file, parser->problem_offset, parser->problem);
    return report_syntax(in);
}

static bool within_limits(reader *in, const yaml_value *value, int depth)
{
    if (depth > YAML_MAX_DEPTH)
        return yaml_fail(value, in->error, "nested more than %d deep", YAML_MAX_DEPTH);
    if (++in->value_count > YAML_MAX_VALUES)
        return yaml_fail(value, in->error, "more than %d values, counting each use of an alias",
                         YAML_MAX_VALUES);
    return true;
}

/* An alias shares its anchor's items, but whoever walks the tree meets them each time. */
static bool count_alias(reader *in, const yaml_value *value, int depth)
{
    in->expanded_bytes += strlen(value->key) + strlen(value->text);
    if (in->expanded_bytes > YAML_MAX_EXPANDED_BYTES)
        return yaml_fail(value, in->error, "aliases expand to more than %d MiB of text",
                         YAML_MAX_EXPANDED_BYTES >> 20);
    for (uint32_t index = 0; index < value->count; index++) {
        if (!within_limits(in, value->items[index], depth + 1) ||
            !count_alias(in, value->items[index], depth + 1))
            return false;
    }
    return true;
}

static bool read_value(reader *in, yaml_value *value, int depth);

static bool read_key(reader *in, yaml_value *item, GHashTable *seen)
{
    item->line = (uint32_t)in->event.start_mark.line + 1;
    if (in->event.type != YAML_SCALAR_EVENT)
        return yaml_fail(item, in->error, "a key must be plain text");
    item->key = keep(in, g_strdup((const char *)in->event.data.scalar.value));
    if (strcmp(item->key, "<<") == 0)
        return yaml_fail(item, in->error, "'<<' does not merge here; write the keys out");
    const yaml_value *earlier = g_hash_table_lookup(seen, item->key);
    if (earlier)
        return yaml_fail(item, in->error, "'%s' is already on line %u; keep one of them", item->key,
                         earlier->line);
    g_hash_table_insert(seen, (char *)item->key, item);
    return advance(in);
}

static bool read_items(reader *in, yaml_value *parent, yaml_kind kind, int depth)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    while (advance(in)) {
        if (in->event.type == YAML_MAPPING_END_EVENT || in->event.type == YAML_SEQUENCE_END_EVENT) {
            parent->kind = kind;
            parent->count = items->len;
            parent->items = keep(in, g_ptr_array_steal(items, NULL));
            return true;
        }
        yaml_value *item = keep(in, g_new(yaml_value, 1));
        *item = (yaml_value){.file = in->file, .key = parent->key, .text = ""};
        if ((kind == YAML_MAP && !read_key(in, item, seen)) || !read_value(in, item, depth + 1))
            return false;
        g_ptr_array_add(items, item);
    }
    return false;
}

static bool read_alias(reader *in, yaml_value *value, int depth)
{
    const char *name = (const char *)in->event.data.alias.anchor;
    const yaml_value *anchored = g_hash_table_lookup(in->anchors, name);
    if (!anchored)
        return yaml_fail(value, in->error, "no anchor '&%s' is complete before this alias", name);
    value->kind = anchored->kind;
    value->text = anchored->text;
    value->count = anchored->count;
    value->items = anchored->items;
    return count_alias(in, value, depth);
}

/* As YAML's core schema has it. Quotes, or a tag such as !!str, make the same letters text. */
static bool is_null(const yaml_event_t *scalar)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL", NULL};
    const char *tag = (const char *)scalar->data.scalar.tag;
    if (tag)
        return strcmp(tag, YAML_NULL_TAG) == 0;
    return scalar->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           g_strv_contains(spellings, (const char *)scalar->data.scalar.value);
}

static bool read_value(reader *in, yaml_value *value, int depth)
{
    const yaml_event_t *event = &in->event;
    if (!value->line)
        value->line = (uint32_t)event->start_mark.line + 1;
    if (!within_limits(in, value, depth))
        return false;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(in, value, depth);

    g_autofree char *anchor = NULL;
    bool ok = true;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = g_strdup((const char *)event->data.scalar.anchor);
        value->kind = is_null(event) ? YAML_BLANK : YAML_TEXT;
        if (value->kind == YAML_TEXT)
            value->text = keep(in, g_strdup((const char *)event->data.scalar.value));
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = g_strdup((const char *)event->data.sequence_start.anchor);
        ok = read_items(in, value, YAML_LIST, depth);
    } else {
        anchor = g_strdup((const char *)event->data.mapping_start.anchor);
        ok = read_items(in, value, YAML_MAP, depth);
    }
    if (anchor)
        g_hash_table_insert(in->anchors, g_steal_pointer(&anchor), value);
    return ok;
}

static bool read_stream(reader *in, yaml_value *root)
{
    while (advance(in)) {
        if (in->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (in->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        yaml_value *next = keep(in, g_new(yaml_value, 1));
        *next = (yaml_value){.file = in->file, .key = root->key, .text = ""};
        if (!advance(in) || !read_value(in, next, 0))
            return false;
        if (root->kind == YAML_BLANK)
            *root = *next;
        else if (next->kind != YAML_BLANK)
            return yaml_fail(next, in->error, "a second document starts here; remove the '---'");
    }
    return false;
}

yaml_value *yaml_read_text(const char *file, const char *text, size_t size, throng_error *error)
{
    if (size > YAML_MAX_BYTES) {
        error_set(error, THRONG_INVALID, "%s is over the limit of %d MiB", file,
                  YAML_MAX_BYTES >> 20);
        return NULL;
    }
    reader in = {.document = g_new0(document, 1), .text = text, .size = size, .error = error};
    in.document->allocations = g_ptr_array_new_with_free_func(g_free);
    in.anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    in.file = keep(&in, g_strdup(file));
    yaml_value *root = &in.document->root;
    *root = (yaml_value){.file = in.file, .line = 1, .key = "the file", .text = ""};

    yaml_parser_initialize(&in.parser);
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)text, size);
    bool ok = read_stream(&in, root);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    g_hash_table_unref(in.anchors);
    if (ok)
        return root;
    yaml_free(root);
    return NULL;
}

yaml_value *yaml_read_file(const char *path, throng_error *error)
{
    size_t size;
    g_autofree char *text = file_read(path, YAML_MAX_BYTES, &size, error);
    return text ? yaml_read_text(path, text, size, error) : NULL;
}

void yaml_free(yaml_value *root)
{
    if (!root)
        return;
    g_ptr_array_unref(((document *)root)->allocations);
    g_free(root);
}

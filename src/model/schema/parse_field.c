/* One field of a schema file: `health: u8`, or `bag: {type: list, of: item, max: 20}`. */
#include "base/suggest.h"
#include "model/schema/parser.h"

#include <math.h>

const char *const builtin_type_names[] = {
    "bool",   "u8",     "u16",   "u32",   "u64",      "i8",     "i16",
    "i32",    "i64",    "float", "angle", "position", "vector", "quaternion",
    "entity", "string", "bytes", "array", "list",     "map",    NULL,
};

static bool parse_field(parser *in, const yaml_value *spec, schema_field *field, bool of_entity,
                        int depth);

bool parse_name(parser *in, const yaml_value *at, const char *name, char *result)
{
    static const char *const pattern = "^[a-z][a-z0-9]*(_[a-z0-9]+)*$";
    if (strlen(name) > SCHEMA_MAX_NAME)
        return yaml_fail(at, in->error, "'%s' is too long; use at most %d letters", name,
                         SCHEMA_MAX_NAME);
    if (!g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0))
        return yaml_fail(at, in->error,
                         "'%s' cannot be a name; use letters, digits and single underscores, and "
                         "begin with a letter",
                         name);
    g_strlcpy(result, name, SCHEMA_MAX_NAME + 1);
    return true;
}

static bool is_c_keyword(const char *name)
{
    g_autofree char *spaced = g_strdup_printf(" %s ", name);
    return strstr(" auto bool break case char const continue default do double else enum extern "
                  "false float for goto if inline int linux long register restrict return short "
                  "signed sizeof static struct switch true typedef union unix unsigned void "
                  "volatile while asm errno typeof EOF INFINITY NAN NULL ",
                  spaced);
}

static schema_field *add_child(parser *in, const yaml_value *at, schema_field *parent)
{
    if (++in->field_count > SCHEMA_MAX_FIELDS) {
        yaml_fail(at, in->error, "more than %d fields, counting each use of a struct or an enum",
                  SCHEMA_MAX_FIELDS);
        return NULL;
    }
    schema_field *child = ARRAY_PUSH(parent->children);
    child->line = at->line;
    return child;
}

static bool check_size(parser *in, const yaml_value *at, uint64_t words)
{
    return words <= SCHEMA_MAX_WORDS ||
           yaml_fail(at, in->error, "'%s' makes its type larger than %d KiB; lower a max or length",
                     at->key, SCHEMA_MAX_WORDS / 256);
}

static bool place_field(parser *in, const yaml_value *spec, schema_field *parent,
                        schema_field *field, bool of_entity)
{
    if (of_entity && strcmp(field->name, "position") == 0) {
        field->offset = HEAD_POSITION;
        if (field->initial)
            return yaml_fail(spec, in->error, "position has no default; it is given at each spawn");
        return (field->kind == FIELD_POSITION && field->access == ACCESS_ALL) ||
               yaml_fail(spec, in->error,
                         "the field named position says where an entity is, so it must have the "
                         "type position and be visible to all");
    }
    field->offset = parent->words;
    parent->words += field->words;
    return check_size(in, spec, parent->words);
}

bool parse_fields(parser *in, const yaml_value *fields, schema_field *parent, bool of_entity,
                  int depth)
{
    parent->kind = FIELD_STRUCT;
    if (!yaml_expect(fields, YAML_MAP, in->error))
        return false;
    for (uint32_t index = 0; fields && index < fields->count; index++) {
        const yaml_value *spec = fields->items[index];
        if (spec == in->rate)
            continue;
        schema_field *field = add_child(in, spec, parent);
        if (!field || !parse_name(in, spec, spec->key, field->name))
            return false;
        if (!of_entity && is_c_keyword(field->name))
            return yaml_fail(spec, in->error, "'%s' is reserved in C; rename the field", spec->key);
        if (!parse_field(in, spec, field, of_entity, depth + 1) ||
            !place_field(in, spec, parent, field, of_entity))
            return false;
    }
    return parse_default(in, NULL, parent);
}

static bool parse_enum(parser *in, const yaml_value *values, schema_field *field)
{
    field->kind = FIELD_ENUM;
    field->words = 1;
    if (!yaml_expect(values, YAML_LIST, in->error))
        return false;
    if (values->count == 0 || values->count > 4096)
        return yaml_fail(values, in->error, "enum %s needs from 1 to 4096 values", values->key);
    for (uint32_t index = 0; index < values->count; index++) {
        const yaml_value *value = values->items[index];
        if (schema_find_child(field, value->text, strlen(value->text)))
            return yaml_fail(value, in->error, "%s has '%s' twice", values->key, value->text);
        schema_field *child = add_child(in, value, field);
        if (!child || !parse_name(in, value, value->text, child->name))
            return false;
    }
    return true;
}

static bool unknown_type(parser *in, const yaml_value *at, const char *name)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const yaml_value *sections[] = {in->enums, in->structs};
    for (size_t section = 0; section < COUNT_OF(sections); section++) {
        for (uint32_t index = 0; sections[section] && index < sections[section]->count; index++)
            g_strv_builder_add(builder, sections[section]->items[index]->key);
    }
    g_strv_builder_addv(builder, (const char **)builtin_type_names);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    return yaml_fail(at, in->error, "unknown type '%s'; %s", name,
                     suggest(name, (const char *const *)known).text);
}

bool parse_named_type(parser *in, const yaml_value *at, const char *name, schema_field *field,
                      int depth)
{
    g_strlcpy(field->type_name, name, sizeof field->type_name);
    if (yaml_find(in->enums, name))
        return parse_enum(in, yaml_find(in->enums, name), field);
    const yaml_value *fields = yaml_find(in->structs, name);
    if (!fields)
        return unknown_type(in, at, name);
    if (fields->kind != YAML_TEXT && fields->count == 0)
        return yaml_fail(fields, in->error, "struct %s needs at least one field", name);
    return parse_fields(in, fields, field, false, depth);
}

static bool parse_item(parser *in, const yaml_value *spec, const char *key, const char *name,
                       schema_field *collection, int depth)
{
    const yaml_value *item_spec = yaml_find(spec, key);
    if (!item_spec)
        return yaml_fail(spec, in->error, "%s needs '%s', as in {type: %s, %s: u8, ...}", spec->key,
                         key, builtin_type_names[collection->kind], key);
    uint32_t offset = schema_item_words(collection);
    schema_field *item = add_child(in, item_spec, collection);
    if (!item || !parse_field(in, item_spec, item, false, depth + 1))
        return false;
    g_strlcpy(item->name, name, sizeof item->name);
    item->offset = offset;
    if (schema_is_collection(item))
        return yaml_fail(item_spec, in->error,
                         "an item cannot be a collection; put it in a struct");
    bool exact = item->kind <= FIELD_I64 || item->kind == FIELD_ENTITY ||
                 item->kind == FIELD_STRING || item->kind == FIELD_ENUM;
    return exact || strcmp(key, "key") != 0 ||
           yaml_fail(item_spec, in->error, "a key must be an integer, enum, entity or string");
}

static bool parse_capacity(parser *in, const yaml_value *spec, schema_field *field)
{
    const char *key = field->kind == FIELD_ARRAY ? "length" : "max";
    if (!yaml_find(spec, key))
        return yaml_fail(spec, in->error, "%s needs a bound, as in {type: %s, %s: 32}", spec->key,
                         builtin_type_names[field->kind], key);
    return yaml_to_count(yaml_find(spec, key), 1, SCHEMA_MAX_WORDS * 4, &field->capacity,
                         in->error);
}

static bool parse_range(parser *in, const yaml_value *spec, schema_field *field, double low,
                        double high)
{
    field->min = low;
    field->max = high;
    return yaml_to_number(yaml_find(spec, "min"), low, high, &field->min, in->error) &&
           yaml_to_number(yaml_find(spec, "max"), field->min, high, &field->max, in->error);
}

static bool parse_whole_range(parser *in, const yaml_value *spec, schema_field *field,
                              const double *range)
{
    return parse_range(in, spec, field, range[0], range[1]) &&
           ((field->min == floor(field->min) && field->max == floor(field->max)) ||
            yaml_fail(spec, in->error, "%s is an integer; give whole numbers for min and max",
                      spec->key));
}

static bool parse_real(parser *in, const yaml_value *spec, schema_field *field, double precision)
{
    if (!yaml_to_number(yaml_find(spec, "precision"), 1e-9, 1e9, &precision, in->error))
        return false;
    field->scale = 1 / precision;
    double most = field->kind == FIELD_QUATERNION ? 1 : INT32_MAX * precision;
    return parse_range(in, spec, field, -most, most);
}

static bool parse_angle(parser *in, const yaml_value *spec, schema_field *field)
{
    uint32_t bits = 10;
    if (!yaml_to_count(yaml_find(spec, "bits"), 2, 16, &bits, in->error))
        return false;
    field->scale = 1 << bits;
    field->max = 2 * M_PI;
    return true;
}

static bool parse_options(parser *in, const yaml_value *spec, schema_field *field, int depth)
{
    static const double ranges[][2] = {
        [FIELD_BOOL] = {0, 1},
        [FIELD_U8] = {0, UINT8_MAX},
        [FIELD_U16] = {0, UINT16_MAX},
        [FIELD_U32] = {0, UINT32_MAX},
        [FIELD_I8] = {INT8_MIN, INT8_MAX},
        [FIELD_I16] = {INT16_MIN, INT16_MAX},
        [FIELD_I32] = {INT32_MIN, INT32_MAX},
    };
    switch (field->kind) {
    case FIELD_FLOAT:
    case FIELD_VECTOR:
        return parse_real(in, spec, field, 0.001);
    case FIELD_POSITION:
        return parse_real(in, spec, field, 1.0 / 64);
    case FIELD_QUATERNION:
        return parse_real(in, spec, field, 1.0 / 4096);
    case FIELD_ANGLE:
        return parse_angle(in, spec, field);
    case FIELD_STRING:
    case FIELD_BYTES:
        return parse_capacity(in, spec, field);
    case FIELD_ARRAY:
    case FIELD_LIST:
        return parse_capacity(in, spec, field) && parse_item(in, spec, "of", "item", field, depth);
    case FIELD_MAP:
        return parse_capacity(in, spec, field) &&
               parse_item(in, spec, "key", "key", field, depth) &&
               parse_item(in, spec, "of", "value", field, depth);
    default:
        return field->kind >= COUNT_OF(ranges) ||
               parse_whole_range(in, spec, field, ranges[field->kind]);
    }
}

static bool check_keys(parser *in, const yaml_value *spec, field_kind kind, bool of_entity)
{
    static const char *const options[FIELD_KIND_COUNT][3] = {
        [FIELD_U8] = {"min", "max"},
        [FIELD_U16] = {"min", "max"},
        [FIELD_U32] = {"min", "max"},
        [FIELD_I8] = {"min", "max"},
        [FIELD_I16] = {"min", "max"},
        [FIELD_I32] = {"min", "max"},
        [FIELD_FLOAT] = {"min", "max", "precision"},
        [FIELD_ANGLE] = {"bits"},
        [FIELD_POSITION] = {"precision"},
        [FIELD_VECTOR] = {"min", "max", "precision"},
        [FIELD_QUATERNION] = {"precision"},
        [FIELD_STRING] = {"max"},
        [FIELD_BYTES] = {"max"},
        [FIELD_ARRAY] = {"of", "length"},
        [FIELD_LIST] = {"of", "max"},
        [FIELD_MAP] = {"key", "of", "max"},
    };
    const char *known[] = {"visible",        "type",           "default", options[kind][0],
                           options[kind][1], options[kind][2], NULL};
    return spec->kind != YAML_MAP || yaml_expect_keys(spec, known + !of_entity, in->error);
}

static bool parse_field(parser *in, const yaml_value *spec, schema_field *field, bool of_entity,
                        int depth)
{
    const yaml_value *type = spec->kind == YAML_MAP ? yaml_find(spec, "type") : spec;
    if (!type || type->kind != YAML_TEXT)
        return yaml_fail(spec, in->error, "%s needs a type, as in '%s: u8' or '%s: {type: u8}'",
                         spec->key, spec->key, spec->key);
    if (depth > SCHEMA_MAX_DEPTH)
        return yaml_fail(spec, in->error,
                         "%s is nested more than %d deep; does a struct hold itself?", spec->key,
                         SCHEMA_MAX_DEPTH);
    int kind = 0;
    if (yaml_to_choice(type, builtin_type_names, &kind, NULL))
        field->kind = kind;
    else if (!parse_named_type(in, type, type->text, field, depth))
        return false;

    static const char *const accesses[] = {"all", "group", "owner", "server", NULL};
    int access = ACCESS_ALL;
    if (!check_keys(in, spec, field->kind, of_entity) || !parse_options(in, spec, field, depth) ||
        !yaml_to_choice(yaml_find(spec, "visible"), accesses, &access, in->error) ||
        !check_size(in, spec, schema_field_words(field)))
        return false;
    field->access = access;
    field->words = schema_field_words(field);
    return parse_default(in, yaml_find(spec, "default"), field);
}

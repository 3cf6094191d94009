/* Reading and writing wire words by path. Counts come from the network, so each is checked. */
#include "c/state.h"
#include "model/schema/quantise.h"

#include <stdlib.h>

/* A value, or something inside one that has no field of its own. */
typedef struct target {
    const schema_field *field;
    uint32_t *words;
    bool component; /* One number of a vector or quaternion. */
    bool entry;     /* One key and value of a map. */
} target;

static uint32_t count_of(target at)
{
    const schema_field *field = at.field;
    if (!field || at.component)
        return 0;
    if (field->kind == FIELD_STRUCT || at.entry)
        return field->children.count;
    if (field->kind == FIELD_ARRAY)
        return field->capacity;
    if (field->kind == FIELD_LIST || field->kind == FIELD_MAP || field->kind == FIELD_BYTES)
        return at.words[0] < field->capacity ? at.words[0] : field->capacity;
    return 0;
}

static bool has_components(const schema_field *field)
{
    return field->kind >= FIELD_POSITION && field->kind <= FIELD_QUATERNION;
}

static target into_child(target at, const schema_field *child)
{
    return child ? (target){.field = child, .words = at.words + child->offset} : (target){0};
}

static target step(target at, const char *name, size_t length)
{
    const schema_field *field = at.field;
    bool numbered = *name >= '0' && *name <= '9';
    unsigned long index = numbered ? strtoul(name, NULL, 10) : 0;
    if (has_components(field) && !at.component) {
        static const char axes[] = "xyzw";
        const char *axis = length == 1 ? memchr(axes, *name, field->words) : NULL;
        return axis ? (target){.field = field, .words = at.words + (axis - axes), .component = true}
                    : (target){0};
    }
    if (numbered && index >= count_of(at))
        return (target){0};
    if (field->kind == FIELD_STRUCT || at.entry)
        return into_child(at, numbered ? &field->children.items[index]
                                       : schema_find_child(field, name, length));
    if (!numbered || !schema_is_collection(field))
        return (target){0};
    at.words += schema_item_offset(field, index);
    at.entry = field->kind == FIELD_MAP;
    return at.entry ? at : into_child(at, field->children.items);
}

static target follow(throng_value value, const char *path)
{
    target at = {.field = value.field, .words = value.words};
    while (at.field && path && *path) {
        size_t length = strcspn(path, ".");
        at = step(at, path, length);
        path += length + (path[length] == '.');
    }
    return at;
}

static bool is_kind(target at, field_kind kind)
{
    return at.field && at.field->kind == kind && !at.entry;
}

static bool is_wide(target at)
{
    return is_kind(at, FIELD_U64) || is_kind(at, FIELD_I64) || is_kind(at, FIELD_ENTITY);
}

static bool is_narrow(target at)
{
    return at.field && !is_wide(at) &&
           (at.field->kind <= FIELD_ANGLE || at.field->kind == FIELD_ENUM || at.component);
}

static bool is_exact(const schema_field *field)
{
    return field->scale == EXACT_SCALE && field->kind >= FIELD_FLOAT &&
           field->kind <= FIELD_QUATERNION;
}

static double number_from(const schema_field *field, uint32_t word)
{
    return is_exact(field) ? word_to_float(word) : dequantise_number(field, word);
}

static uint32_t word_from(const schema_field *field, double number)
{
    return is_exact(field) ? word_from_float((float)number) : quantise_number(field, number);
}

throng_value throng_value_at(throng_value value, const char *path)
{
    target at = follow(value, path);
    return at.component || at.entry ? (throng_value){0}
                                    : (throng_value){.field = at.field, .words = at.words};
}

static throng_value part_of_item(throng_value value, uint32_t index, uint32_t part)
{
    const schema_field *field = value.field;
    const schema_field *child = &field->children.items[part];
    return (throng_value){.field = child,
                          .words = value.words + schema_item_offset(field, index) + child->offset};
}

throng_value throng_value_item(throng_value value, uint32_t index)
{
    const schema_field *field = value.field;
    if (index >= throng_value_count(value, "") || field->kind == FIELD_BYTES)
        return (throng_value){0};
    if (field->kind != FIELD_STRUCT)
        return part_of_item(value, index, field->kind == FIELD_MAP);
    const schema_field *child = &field->children.items[index];
    return (throng_value){.field = child, .words = value.words + child->offset};
}

throng_value throng_value_key(throng_value value, uint32_t index)
{
    const schema_field *field = value.field;
    bool is_entry = index < throng_value_count(value, "") && field->kind == FIELD_MAP;
    return is_entry ? part_of_item(value, index, 0) : (throng_value){0};
}

const char *throng_value_name(throng_value value)
{
    return value.field ? ((const schema_field *)value.field)->name : "";
}

const char *throng_value_class(throng_value value, const char *path)
{
    target at = follow(value, path);
    if (!at.field)
        return "";
    if (at.component)
        return "number";
    return at.entry ? "struct" : schema_field_class(at.field);
}

uint32_t throng_value_count(throng_value value, const char *path)
{
    return count_of(follow(value, path));
}

static uint64_t wide_bits(target at)
{
    return is_wide(at) ? (uint64_t)at.words[1] << 32 | at.words[0] : 0;
}

double throng_value_number(throng_value value, const char *path)
{
    target at = follow(value, path);
    if (is_narrow(at))
        return number_from(at.field, at.words[0]);
    return is_kind(at, FIELD_I64) ? (double)(int64_t)wide_bits(at) : (double)wide_bits(at);
}

bool throng_value_is_integer(throng_value value, const char *path)
{
    target at = follow(value, path);
    return is_narrow(at) && at.field->kind >= FIELD_U8 && at.field->kind <= FIELD_I32;
}

uint64_t throng_value_id(throng_value value, const char *path)
{
    return wide_bits(follow(value, path));
}

const char *throng_value_text(throng_value value, const char *path)
{
    target at = follow(value, path);
    if (is_kind(at, FIELD_ENUM) && at.words[0] < at.field->children.count)
        return at.field->children.items[at.words[0]].name;
    if (is_kind(at, FIELD_STRING) && memchr(at.words, 0, at.field->capacity + 1))
        return (const char *)at.words;
    return "";
}

const uint8_t *throng_value_bytes(throng_value value, const char *path)
{
    target at = follow(value, path);
    return is_kind(at, FIELD_BYTES) ? (const uint8_t *)(at.words + 1) : NULL;
}

throng_vec3 throng_value_vector(throng_value value, const char *path)
{
    target at = follow(value, path);
    if (!at.field || at.component || !has_components(at.field))
        return (throng_vec3){0};
    return (throng_vec3){(float)number_from(at.field, at.words[0]),
                         (float)number_from(at.field, at.words[1]),
                         (float)number_from(at.field, at.words[2])};
}

static bool set_wide_number(target at, double number)
{
    bool is_signed = is_kind(at, FIELD_I64);
    number = round(number);
    if (!(number >= (is_signed ? -0x1p63 : 0) && number < (is_signed ? 0x1p63 : 0x1p64)))
        return false;
    uint64_t bits = is_signed ? (uint64_t)(int64_t)number : (uint64_t)number;
    memcpy(at.words, &bits, sizeof bits);
    return true;
}

bool throng_value_set_number(throng_value value, const char *path, double number)
{
    target at = follow(value, path);
    /* Not an id, which a double would round to another. */
    if (is_kind(at, FIELD_U64) || is_kind(at, FIELD_I64))
        return set_wide_number(at, number);
    if (!is_narrow(at) ||
        (is_kind(at, FIELD_ENUM) && !(number >= 0 && number <= at.field->children.count - 1)))
        return false;
    at.words[0] = word_from(at.field, number);
    return true;
}

bool throng_value_set_vector(throng_value value, const char *path, throng_vec3 vector)
{
    target at = follow(value, path);
    if (!at.field || at.component || !has_components(at.field))
        return false;
    at.words[0] = word_from(at.field, vector.x);
    at.words[1] = word_from(at.field, vector.y);
    at.words[2] = word_from(at.field, vector.z);
    return true;
}

bool throng_value_set_id(throng_value value, const char *path, uint64_t id)
{
    target at = follow(value, path);
    if (is_wide(at))
        memcpy(at.words, &id, sizeof id);
    return is_wide(at);
}

bool throng_value_set_text(throng_value value, const char *path, const char *text)
{
    target at = follow(value, path);
    size_t length = strlen(text);
    if (is_kind(at, FIELD_ENUM)) {
        const schema_field *named = schema_find_child(at.field, text, length);
        if (named)
            at.words[0] = (uint32_t)(named - at.field->children.items);
        return named;
    }
    if (!is_kind(at, FIELD_STRING) || length > at.field->capacity || !text_is_utf8(text))
        return false;
    memset(at.words, 0, at.field->words * sizeof *at.words);
    memcpy(at.words, text, length + 1);
    return true;
}

bool throng_value_set_bytes(throng_value value, const char *path, const void *bytes, uint32_t size)
{
    target at = follow(value, path);
    if (!is_kind(at, FIELD_BYTES) || size > at.field->capacity)
        return false;
    memset(at.words, 0, at.field->words * sizeof *at.words);
    at.words[0] = size;
    if (size)
        memcpy(at.words + 1, bytes, size);
    return true;
}

bool throng_value_set_count(throng_value value, const char *path, uint32_t count)
{
    target at = follow(value, path);
    if (!(is_kind(at, FIELD_LIST) || is_kind(at, FIELD_MAP)) || count > at.field->capacity)
        return false;
    at.words[0] = count;
    return true;
}

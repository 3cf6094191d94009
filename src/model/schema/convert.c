#include "model/schema/convert.h"

#include "base/error.h"
#include "model/schema/quantise.h"

#include <glib.h>
#include <math.h>

/* A value being carried over. */
typedef struct passage {
    const schema_field *old, *field;
    const uint32_t *old_words;
    uint32_t *words;
} passage;

/* Returns why some of the value did not fit, or NULL. */
static const char *convert_value(conversion *change, passage value);

static const schema_change *find_change(const conversion *change, const char *owner,
                                        const char *name)
{
    for (uint32_t index = 0; index < change->to->changes.count; index++) {
        const schema_change *said = &change->to->changes.items[index];
        if (strcmp(said->owner, owner) != 0 || strcmp(said->name, name) != 0)
            continue;
        const schema_type *old = said->is_of_table ? schema_find_type(change->from, name) : NULL;
        if (!said->is_of_table || (old && schema_table_of(change->from, old->index)))
            return said;
    }
    return NULL;
}

static void lose(conversion *change, const char *owner, const char *name, const char *why)
{
    const schema_change *said = find_change(change, owner, name);
    g_autofree char *path = g_strconcat(owner, *owner ? "." : "", name, NULL);
    if (!change->error.code && !(said && !*said->new_name))
        error_set(&change->error, THRONG_INVALID,
                  "the saved world has %s, %s. In the schema, say 'renamed: {%s: NEW_NAME}' if it "
                  "has another name now, or 'dropped: [%s]' if that loss is meant",
                  path, why, path, path);
}

/* A rename may stay in the schema: it counts only while the save lacks the new name. */
static const schema_field *successor(const conversion *change, const schema_field *old_parent,
                                     const schema_field *parent, const char *name)
{
    const schema_change *said = find_change(change, parent->type_name, name);
    if (said && *said->new_name &&
        !schema_find_child(old_parent, said->new_name, strlen(said->new_name)))
        name = said->new_name;
    return schema_find_child(parent, name, strlen(name));
}

const schema_type *convert_type(conversion *change, const schema_type *old)
{
    if (old == &change->from->builtin)
        return &change->to->builtin;
    const schema_change *said = find_change(change, "", old->root.name);
    bool renamed = said && *said->new_name && !schema_find_type(change->from, said->new_name);
    const schema_type *type =
        schema_find_type(change->to, renamed ? said->new_name : old->root.name);
    if (type && (type->role == ROLE_ENTITY) == (old->role == ROLE_ENTITY))
        return type;
    lose(change, "", old->root.name, "which the schema lacks");
    return NULL;
}

static void convert_members(conversion *change, passage value)
{
    for (uint32_t index = 0; index < value.old->children.count; index++) {
        const schema_field *old = &value.old->children.items[index];
        const schema_field *field = successor(change, value.old, value.field, old->name);
        const char *why =
            !field ? "which the schema lacks"
                   : convert_value(change, (passage){old, field, value.old_words + old->offset,
                                                     value.words + field->offset});
        if (why)
            lose(change, value.field->type_name, field ? field->name : old->name, why);
    }
}

/* False if the value is gone, and has become the first. */
static bool convert_enum(conversion *change, passage value)
{
    if (*value.old_words >= value.old->children.count)
        return false;
    const char *name = value.old->children.items[*value.old_words].name;
    const schema_field *named = successor(change, value.old, value.field, name);
    if (named)
        *value.words = named - value.field->children.items;
    else
        lose(change, value.field->type_name, name, "which the schema lacks");
    return named;
}

/* A long double holds every 64-bit integer exactly. */
static long double read_number(const schema_field *field, const uint32_t *words)
{
    uint64_t wide = field->words == 2 ? (uint64_t)words[1] << 32 | words[0] : words[0];
    if (field->kind >= FIELD_FLOAT)
        return word_to_float(*words);
    if (field->kind <= FIELD_U64)
        return wide;
    return field->kind == FIELD_I64 ? (int64_t)wide : (int32_t)wide;
}

static const char *convert_number(passage value)
{
    static const long double ranges[][2] = {{0, 1},
                                            {0, UINT8_MAX},
                                            {0, UINT16_MAX},
                                            {0, UINT32_MAX},
                                            {0, UINT64_MAX},
                                            {INT8_MIN, INT8_MAX},
                                            {INT16_MIN, INT16_MAX},
                                            {INT32_MIN, INT32_MAX},
                                            {INT64_MIN, INT64_MAX}};
    field_kind kind = value.field->kind;
    long double number = read_number(value.old, value.old_words);
    if (kind >= FIELD_FLOAT) {
        *value.words = word_from_float((float)number);
    } else {
        long double kept = fminl(fmaxl(roundl(number), ranges[kind][0]), ranges[kind][1]);
        uint64_t bits = kept < 0 ? (uint64_t)(int64_t)kept : (uint64_t)kept;
        memcpy(value.words, &bits, value.field->words * sizeof(uint32_t));
    }
    bool same =
        read_number(value.field, value.words) == number || (isnan(number) && kind >= FIELD_FLOAT);
    return same ? NULL : "with a number that its new type cannot hold";
}

static const char *convert_text(passage value)
{
    bool counted = value.old->kind == FIELD_BYTES;
    const char *text = (const char *)(value.old_words + counted);
    size_t size =
        counted ? MIN(*value.old_words, value.old->capacity) : strnlen(text, value.old->capacity);
    size_t kept = MIN(size, value.field->capacity);
    while (!counted && kept && kept < size && (text[kept] & 0xc0) == 0x80)
        kept--;
    *value.words = counted ? kept : 0;
    memcpy(value.words + counted, text, kept);
    return kept == size ? NULL : "with a value that is longer than its new max";
}

static bool is_zero(const uint32_t *words, uint32_t count)
{
    while (count && !words[count - 1])
        count--;
    return !count;
}

static const char *convert_items(conversion *change, passage value)
{
    const schema_field *old = value.old->children.items;
    const schema_field *field = value.field->children.items;
    bool is_map = value.field->kind == FIELD_MAP;
    const char *why = NULL;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < schema_item_count(value.old, value.old_words); index++) {
        const uint32_t *from = value.old_words + schema_item_offset(value.old, index);
        uint32_t *to = value.words + schema_item_offset(value.field, kept);
        if (kept == value.field->capacity) {
            if (value.old->kind != FIELD_ARRAY || !is_zero(from, old->words))
                why = "with more items than now fit";
            continue;
        }
        passage first = {old, field, from, to};
        bool by_enum = is_map && old->kind == FIELD_ENUM && field->kind == FIELD_ENUM;
        const char *lost = by_enum ? NULL : convert_value(change, first);
        why = lost ? lost : why;
        /* An entry goes with its key, which might otherwise become another's. */
        if (by_enum ? !convert_enum(change, first) : is_map && lost) {
            memset(to, 0, field->words * sizeof *to);
            continue;
        }
        lost = is_map ? convert_value(change, (passage){&old[1], &field[1], from + old[1].offset,
                                                        to + field[1].offset})
                      : NULL;
        why = lost ? lost : why;
        kept++;
    }
    if (value.field->kind != FIELD_ARRAY)
        *value.words = kept;
    return why;
}

static const char *convert_value(conversion *change, passage value)
{
    field_kind kind = value.field->kind;
    if (value.old->kind <= FIELD_ANGLE && kind <= FIELD_ANGLE)
        return convert_number(value);
    if (strcmp(schema_field_class(value.old), schema_field_class(value.field)) != 0)
        return "whose values its new type cannot hold";
    if (kind == FIELD_STRING || kind == FIELD_BYTES)
        return convert_text(value);
    if (schema_is_collection(value.field))
        return convert_items(change, value);
    if (kind == FIELD_STRUCT)
        convert_members(change, value);
    else if (kind == FIELD_ENUM)
        convert_enum(change, value);
    else
        memcpy(value.words, value.old_words, value.field->words * sizeof(uint32_t));
    return NULL;
}

void convert_words(conversion *change, const schema_type *old, const uint32_t *old_words,
                   const schema_type *type, uint32_t *words)
{
    if (old->role == ROLE_ENTITY)
        memcpy(words, old_words, HEAD_WORDS * sizeof *words);
    convert_members(change, (passage){&old->root, &type->root, old_words, words});
}

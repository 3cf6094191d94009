#include "model/schema/convert.h"

#include "base/error.h"
#include "model/schema/quantise.h"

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

static void count(conversion *change, const char *owner, const char *name, const char *fate)
{
    if (!change->tally)
        return;
    char *key = g_strconcat(owner, *owner ? "." : "", name, " ", fate, NULL);
    size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(change->tally, key));
    g_hash_table_replace(change->tally, key, GSIZE_TO_POINTER(earlier + 1));
}

static void lose(conversion *change, const char *owner, const char *name, const char *why)
{
    const schema_change *said = find_change(change, owner, name);
    bool is_meant = change->to->drops_all || (said && !*said->new_name);
    count(change, owner, name, is_meant ? "dropped" : "refused");
    if (is_meant || change->error.code)
        return;
    g_autofree char *path = g_strconcat(owner, *owner ? "." : "", name, NULL);
    if (change->to->undoes)
        error_set(&change->error, THRONG_INVALID, "going back would lose %s, %s", path, why);
    else
        error_set(&change->error, THRONG_INVALID,
                  "the saved world has %s, %s. In the schema, say 'renamed: {%s: NEW_NAME}' if it "
                  "has another name now, or 'dropped: [%s]' if that loss is meant",
                  path, why, path, path);
}

/* A rollback reads the renames of what it undoes backwards. NULL past the last. */
static const schema_change *next_undone(const conversion *change, const schema_change *after,
                                        const char *owner, const char *name)
{
    const schema *undone = change->from;
    uint32_t index = after ? (uint32_t)(after - undone->changes.items) + 1 : 0;
    for (; change->to->undoes && index < undone->changes.count; index++) {
        const schema_change *said = &undone->changes.items[index];
        if (strcmp(said->owner, owner) == 0 && strcmp(said->new_name, name) == 0)
            return said;
    }
    return NULL;
}

static const schema_field *child_named(const schema_field *parent, const char *name)
{
    return schema_find_child(parent, name, strlen(name));
}

/* A rename may stay in the schema: it counts only while the save lacks the new name. */
static const schema_field *successor(const conversion *change, const schema_field *old_parent,
                                     const schema_field *parent, const char *name)
{
    const schema_change *said = find_change(change, parent->type_name, name);
    if (said && *said->new_name && !child_named(old_parent, said->new_name))
        return child_named(parent, said->new_name);
    const schema_field *found = child_named(parent, name);
    for (said = NULL; !found && (said = next_undone(change, said, old_parent->type_name, name));)
        found = child_named(old_parent, said->name) ? NULL : child_named(parent, said->name);
    return found;
}

const schema_type *convert_type(conversion *change, const schema_type *old)
{
    if (old == &change->from->builtin)
        return &change->to->builtin;
    const char *name = old->root.name;
    const schema_change *said = find_change(change, "", name);
    bool renamed = said && *said->new_name && !schema_find_type(change->from, said->new_name);
    const schema_type *type = schema_find_type(change->to, renamed ? said->new_name : name);
    for (said = NULL; !type && (said = next_undone(change, said, "", name));)
        type = schema_find_type(change->to, said->name);
    if (type && (type->role == ROLE_ENTITY) == (old->role == ROLE_ENTITY))
        return type;
    lose(change, "", name, "which the schema lacks");
    return NULL;
}

static bool is_zero(const uint32_t *words, uint32_t count)
{
    while (count && !words[count - 1])
        count--;
    return !count;
}

static bool is_initial(const schema_field *field, const uint32_t *words)
{
    return field->initial ? memcmp(words, field->initial, field->words * sizeof *words) == 0
                          : is_zero(words, field->words);
}

static void count_members(conversion *change, passage value)
{
    g_autofree bool *is_filled = g_new0(bool, value.field->children.count + 1);
    const char *owner = value.field->type_name;
    for (uint32_t index = 0; index < value.old->children.count; index++) {
        const schema_field *old = &value.old->children.items[index];
        const schema_field *field = successor(change, value.old, value.field, old->name);
        if (!field)
            continue;
        is_filled[field - value.field->children.items] = true;
        if (strcmp(old->name, field->name) != 0)
            count(change, owner, field->name, "renamed");
        if (!convert_is_needless(old, field))
            count(change, owner, field->name, "converted");
    }
    for (uint32_t index = 0; index < value.field->children.count; index++) {
        if (!is_filled[index])
            count(change, owner, value.field->children.items[index].name, "defaulted");
    }
}

static bool is_convertible(const schema_field *old, const schema_field *field)
{
    return old->kind == field->kind || (old->kind <= FIELD_ANGLE && field->kind <= FIELD_ANGLE) ||
           strcmp(schema_field_class(old), schema_field_class(field)) == 0;
}

static void convert_members(conversion *change, passage value)
{
    if (change->tally)
        count_members(change, value);
    if (value.field->initial)
        memcpy(value.words, value.field->initial, value.field->words * sizeof(uint32_t));
    for (uint32_t index = 0; index < value.old->children.count; index++) {
        const schema_field *old = &value.old->children.items[index];
        const uint32_t *old_words = value.old_words + old->offset;
        const schema_field *field = successor(change, value.old, value.field, old->name);
        const char *why =
            field ? "whose values its new type cannot hold" : "which the schema lacks";
        if (field && is_convertible(old, field)) {
            uint32_t *words = memset(value.words + field->offset, 0, field->words * sizeof *words);
            why = convert_value(change, (passage){old, field, old_words, words});
        }
        /* What a release has added, and nothing has changed, is no loss to its rollback. */
        if (why && (field || !change->to->undoes || !is_initial(old, old_words)))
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

long double convert_read_number(const schema_field *field, const uint32_t *words)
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
    long double number = convert_read_number(value.old, value.old_words);
    if (kind >= FIELD_FLOAT) {
        *value.words = word_from_float((float)number);
    } else {
        long double kept = fminl(fmaxl(roundl(number), ranges[kind][0]), ranges[kind][1]);
        uint64_t bits = kept < 0 ? (uint64_t)(int64_t)kept : (uint64_t)kept;
        memcpy(value.words, &bits, value.field->words * sizeof(uint32_t));
    }
    bool same = convert_read_number(value.field, value.words) == number ||
                (isnan(number) && kind >= FIELD_FLOAT);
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
    uint32_t used = schema_item_offset(value.field, kept);
    if (value.field->kind != FIELD_ARRAY)
        *value.words = kept;
    else if (value.field->initial)
        memcpy(value.words + used, value.field->initial + used,
               (value.field->words - used) * sizeof(uint32_t));
    return why;
}

static const char *convert_value(conversion *change, passage value)
{
    field_kind kind = value.field->kind;
    if (!is_convertible(value.old, value.field))
        return "whose values its new type cannot hold";
    if (kind <= FIELD_ANGLE && kind != value.old->kind)
        return convert_number(value);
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
    if (strcmp(old->root.name, type->root.name) != 0)
        count(change, "", type->root.name, "renamed");
    convert_members(change, (passage){&old->root, &type->root, old_words, words});
    if (old->role == ROLE_ENTITY)
        memcpy(words, old_words, HEAD_WORDS * sizeof *words);
}

bool convert_is_needless(const schema_field *old, const schema_field *field)
{
    bool is_same = old->kind == field->kind && old->words == field->words &&
                   old->capacity == field->capacity && old->children.count == field->children.count;
    for (uint32_t index = 0; is_same && index < old->children.count; index++) {
        const schema_field *before = &old->children.items[index];
        const schema_field *child = &field->children.items[index];
        is_same = strcmp(before->name, child->name) == 0 && before->offset == child->offset &&
                  convert_is_needless(before, child);
    }
    return is_same;
}

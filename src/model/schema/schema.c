#include "model/schema/schema.h"

#include "base/random.h"

#include <stdlib.h>

bool schema_is_collection(const schema_field *field)
{
    return field->kind == FIELD_ARRAY || field->kind == FIELD_LIST || field->kind == FIELD_MAP;
}

uint32_t schema_item_words(const schema_field *collection)
{
    uint32_t end = 0;
    for (uint32_t index = 0; index < collection->children.count; index++) {
        const schema_field *child = &collection->children.items[index];
        if (child->offset + child->words > end)
            end = child->offset + child->words;
    }
    return end;
}

uint32_t schema_item_offset(const schema_field *collection, uint32_t index)
{
    return (collection->kind != FIELD_ARRAY) + index * schema_item_words(collection);
}

uint32_t schema_item_count(const schema_field *collection, const uint32_t *words)
{
    bool is_full = collection->kind == FIELD_ARRAY || *words > collection->capacity;
    return is_full ? collection->capacity : *words;
}

uint64_t schema_field_words(const schema_field *field)
{
    switch (field->kind) {
    case FIELD_U64:
    case FIELD_I64:
    case FIELD_ENTITY:
        return 2;
    case FIELD_POSITION:
    case FIELD_VECTOR:
        return 3;
    case FIELD_QUATERNION:
        return 4;
    case FIELD_STRING:
        return field->capacity / 4 + 1;
    case FIELD_BYTES:
        return 1 + (field->capacity + 3) / 4;
    case FIELD_ARRAY:
    case FIELD_LIST:
    case FIELD_MAP:
        return (field->kind != FIELD_ARRAY) + (uint64_t)field->capacity * schema_item_words(field);
    case FIELD_STRUCT:
        return schema_item_words(field);
    default:
        return 1;
    }
}

const char *schema_field_class(const schema_field *field)
{
    static const char *const classes[FIELD_KIND_COUNT] = {
        [FIELD_BOOL] = "bool",       [FIELD_U64] = "int64",     [FIELD_I64] = "int64",
        [FIELD_POSITION] = "vector", [FIELD_VECTOR] = "vector", [FIELD_QUATERNION] = "quaternion",
        [FIELD_ENTITY] = "entity",   [FIELD_STRING] = "text",   [FIELD_BYTES] = "bytes",
        [FIELD_ARRAY] = "list",      [FIELD_LIST] = "list",     [FIELD_MAP] = "map",
        [FIELD_STRUCT] = "struct",   [FIELD_ENUM] = "enum",
    };
    return classes[field->kind] ? classes[field->kind] : "number";
}

static void describe_words(schema_word *words, const schema_field *field, access_level access)
{
    for (uint32_t part = 0; part < field->words; part++)
        words[part] = (schema_word){field, part, access};
    if (field->kind == FIELD_ENUM)
        return;
    bool repeated = schema_is_collection(field);
    schema_word *first = words + (repeated ? schema_item_offset(field, 0) : 0);
    for (uint32_t index = 0; index < field->children.count; index++) {
        const schema_field *child = &field->children.items[index];
        describe_words(first + child->offset, child, access);
    }
    uint32_t stride = schema_item_words(field);
    for (uint32_t item = 1; repeated && item < field->capacity; item++)
        memcpy(first + item * stride, first, stride * sizeof *first);
}

static bool finish_type(schema_type *type)
{
    type->words = memory_try_new(type->root.words, sizeof *type->words);
    if (!type->words)
        return false;
    for (uint32_t index = 0; index < type->root.words; index++) {
        bool shared = index >= HEAD_FIRST_SHARED && index < HEAD_WORDS;
        type->words[index].access = shared ? ACCESS_ALL : ACCESS_SERVER;
    }
    for (uint32_t index = 0; index < type->root.children.count; index++) {
        const schema_field *field = &type->root.children.items[index];
        describe_words(type->words + field->offset, field, field->access);
        if (type->role != ROLE_ENTITY)
            continue;
        if (field->kind == FIELD_POSITION && field->offset == HEAD_POSITION)
            type->position = field;
        if (field->kind == FIELD_ANGLE && field->access == ACCESS_ALL && !type->facing)
            type->facing = field;
    }
    if (!type->position)
        type->facing = NULL;
    return true;
}

bool schema_finish_from(schema *described, cursor written)
{
    uint64_t hash = HEAD_WORDS;
    for (size_t index = 0; index < written.left; index++)
        hash = random_mix(hash + written.at[index] + 1);
    described->hash = (uint32_t)hash;

    for (uint32_t index = 0; index < described->types.count; index++) {
        described->types.items[index].index = index;
        described->types.items[index].number = index;
        if (!finish_type(&described->types.items[index]))
            return false;
    }
    described->builtin = (schema_type){.root = {.kind = FIELD_STRUCT, .words = HEAD_WORDS},
                                       .index = described->types.count,
                                       .number = described->types.count};
    return finish_type(&described->builtin);
}

void schema_finish(schema *described)
{
    buffer bytes = {0};
    schema_write(described, ACCESS_SERVER, &bytes);
    if (!schema_finish_from(described, cursor_over(bytes.items, bytes.count)))
        memory_exhausted();
    free(bytes.items);
}

static void schema_field_free(schema_field *field)
{
    for (uint32_t index = 0; index < field->children.count; index++)
        schema_field_free(&field->children.items[index]);
    free(field->children.items);
    free(field->initial);
    free(field->former_names);
}

static void free_fields(schema_type *type)
{
    if (type->is_borrowed)
        return;
    schema_field_free(&type->root);
    free(type->words);
}

static bool is_same_field(const schema_field *a, const schema_field *b)
{
    bool is_same = strcmp(a->name, b->name) == 0 && strcmp(a->type_name, b->type_name) == 0 &&
                   a->kind == b->kind && a->access == b->access && a->offset == b->offset &&
                   a->words == b->words && a->capacity == b->capacity && a->scale == b->scale &&
                   a->min == b->min && a->max == b->max && a->children.count == b->children.count &&
                   !a->initial == !b->initial;
    if (is_same && a->initial)
        is_same = memcmp(a->initial, b->initial, a->words * sizeof *a->initial) == 0;
    for (uint32_t index = 0; is_same && index < a->children.count; index++)
        is_same = is_same_field(&a->children.items[index], &b->children.items[index]);
    return is_same;
}

void schema_borrow_fields(schema_type *type, const schema_type *lender)
{
    if (type->role != lender->role || !is_same_field(&type->root, &lender->root))
        return;
    free_fields(type);
    type->is_borrowed = true;
    type->root = lender->root;
    type->words = lender->words;
    type->position = lender->position;
    type->facing = lender->facing;
}

void schema_strip(schema *described)
{
    for (uint32_t index = 0; index < described->types.count; index++)
        free_fields(&described->types.items[index]);
    for (uint32_t index = 0; index < described->named.count; index++)
        schema_field_free(&described->named.items[index]);
    for (uint32_t index = 0; index < described->tables.count; index++) {
        const schema_table *table = &described->tables.items[index];
        for (uint32_t which = 0; which < table->indexes.count; which++)
            free(table->indexes.items[which].items);
        free(table->indexes.items);
    }
    free(described->tables.items);
    free(described->sheets.items);
    free(described->types.items);
    free(described->named.items);
    free(described->changes.items);
    free(described->builtin.words);
    free(described->packed.items);
    *described = (schema){.generation = described->generation,
                          .game_version = described->game_version,
                          .tick_us = described->tick_us,
                          .undoes = described->undoes,
                          .drops_all = described->drops_all,
                          .earlier = described->earlier,
                          .later = described->later};
}

void schema_free(schema *described)
{
    while (described) {
        schema *earlier = described->earlier;
        schema_strip(described);
        free(described);
        described = earlier;
    }
}

void schema_set_generation(schema *described, uint32_t generation)
{
    uint32_t first = generation * GENERATION_NUMBERS;
    described->generation = generation;
    for (uint32_t index = 0; index < described->types.count; index++)
        described->types.items[index].number = first + index;
    described->builtin.number = first + described->builtin.index;
}

const schema *schema_of_number(const schema *described, uint64_t number)
{
    while (described && described->generation != number / GENERATION_NUMBERS)
        described = described->earlier;
    if (described && described->unpack)
        described->unpack((schema *)described);
    return described && number <= described->builtin.number ? described : NULL;
}

const schema *schema_next(const schema *described)
{
    return schema_of_number(described->later,
                            (uint64_t)(described->generation + 1) * GENERATION_NUMBERS);
}

const schema_type *schema_type_numbered(const schema *described, uint64_t number)
{
    const schema *own = schema_of_number(described, number);
    if (!own)
        return NULL;
    return number == own->builtin.number ? &own->builtin
                                         : &own->types.items[number % GENERATION_NUMBERS];
}

const schema_type *schema_find_type(const schema *described, const char *name)
{
    for (uint32_t index = 0; index < described->types.count; index++) {
        if (strcmp(described->types.items[index].root.name, name) == 0)
            return &described->types.items[index];
    }
    return NULL;
}

const schema_type *schema_type_at(const schema *described, uint64_t index, type_role role)
{
    bool found = index < described->types.count && described->types.items[index].role == role;
    return found ? &described->types.items[index] : NULL;
}

static bool was_called(const schema_field *field, const char *name, size_t length)
{
    for (const char *line = field->former_names; line && *line; line = strchr(line, '\n') + 1) {
        if (strcspn(line, "\n") == length && memcmp(line, name, length) == 0)
            return true;
    }
    return false;
}

const schema_field *schema_find_child(const schema_field *field, const char *name, size_t length)
{
    if (length > SCHEMA_MAX_NAME)
        return NULL;
    for (uint32_t index = 0; index < field->children.count; index++) {
        const schema_field *child = &field->children.items[index];
        if ((child->name[length] == 0 && memcmp(child->name, name, length) == 0) ||
            was_called(child, name, length))
            return child;
    }
    return NULL;
}

const schema_table *schema_table_of(const schema *described, uint64_t type)
{
    for (uint32_t index = 0; index < described->tables.count; index++) {
        const schema_table *table = &described->tables.items[index];
        if (type == table->answer || type == table->answer + 1)
            return table;
    }
    return NULL;
}

const schema_field *schema_table_row(const schema *described, const schema_table *table)
{
    const schema_field *answer = &described->types.items[table->answer].root;
    return &answer->children.items[answer->children.count - 1];
}

/* A schema as bytes, which a server sends each client. docs/protocol.md gives the format. */
#include "model/schema/schema.h"

#include "base/hash.h"

#include <math.h>
#include <stdlib.h>

/* In place of a role: an event that is followed by the table whose answer it is. */
enum { ROLE_TABLE = 0x80 };

static bool is_quantised(field_kind kind)
{
    return kind >= FIELD_FLOAT && kind <= FIELD_QUATERNION;
}

static void write_field(const schema_field *field, access_level access, buffer *out)
{
    put_text(out, field->name);
    put_u8(out, field->kind);
    put_u8(out, field->access);
    put_varint(out, field->offset);
    put_varint(out, field->words);
    put_varint(out, field->capacity);
    if (is_quantised(field->kind))
        put_f64(out, field->scale);
    uint32_t shown = 0;
    for (uint32_t index = 0; index < field->children.count; index++)
        shown += field->children.items[index].access <= access;
    put_varint(out, shown);
    for (uint32_t index = 0; index < field->children.count; index++) {
        const schema_field *child = &field->children.items[index];
        if (field->kind == FIELD_ENUM)
            put_text(out, child->name);
        else if (child->access <= access)
            write_field(child, access, out);
    }
}

static void write_table(const schema_table *table, buffer *out)
{
    put_text(out, table->name);
    put_varint(out, table->indexes.count);
    for (uint32_t which = 0; which < table->indexes.count; which++) {
        const schema_index *parts = &table->indexes.items[which];
        put_varint(out, parts->count);
        for (uint32_t index = 0; index < parts->count; index++) {
            put_varint(out, parts->items[index].offset);
            put_u8(out, parts->items[index].descends);
        }
    }
    put_u8(out, table->has_account);
    put_varint(out, table->account_index);
}

uint32_t schema_table_hash(const schema *described, const schema_table *table)
{
    buffer bytes = {0};
    write_field(schema_table_row(described, table), ACCESS_SERVER, &bytes);
    write_table(table, &bytes);
    uint64_t hash = hash_bytes(0, bytes.items, bytes.count);
    free(bytes.items);
    return (uint32_t)hash;
}

uint32_t schema_sheet_hash(const schema *described, const schema_sheet *sheet)
{
    buffer bytes = {0};
    write_field(&described->named.items[sheet->row], ACCESS_SERVER, &bytes);
    uint64_t hash = hash_bytes(sheet->key ? sheet->key_offset + 1 : 0, bytes.items, bytes.count);
    free(bytes.items);
    return (uint32_t)hash;
}

void schema_write(const schema *described, access_level access, buffer *out)
{
    put_text(out, described->name);
    put_varint(out, described->types.count);
    for (uint32_t index = 0; index < described->types.count; index++) {
        const schema_table *table = schema_table_of(described, index);
        bool has_table = access == ACCESS_SERVER && table && table->answer == index;
        put_u8(out, has_table ? ROLE_TABLE : described->types.items[index].role);
        write_field(&described->types.items[index].root, access, out);
        if (has_table)
            write_table(table, out);
    }
}

/* Fields that shared words could make a small schema take hours to walk. */
static bool has_room_for_children(const schema_field *field)
{
    uint64_t total = 0;
    for (uint32_t index = 0; index < field->children.count; index++)
        total += field->children.items[index].words;
    return total <= schema_item_words(field);
}

/* Whatever passes keeps every reader within the words of its type. */
static bool is_sound(const schema_field *field)
{
    uint32_t children = field->children.count;
    if (!has_room_for_children(field))
        return false;
    if (field->kind == FIELD_STRUCT)
        return field->words >= schema_field_words(field);
    if (field->words != schema_field_words(field))
        return false;
    if (schema_is_collection(field))
        return children == (field->kind == FIELD_MAP ? 2 : 1) && field->capacity > 0 &&
               schema_item_words(field) > 0;
    if (is_quantised(field->kind) && !(field->scale > 0 && field->scale <= 1e9))
        return false;
    return field->kind == FIELD_ENUM ? children > 0 : children == 0;
}

static bool read_field(cursor *in, schema_field *field, int depth, uint32_t *fields_left)
{
    take_text(in, field->name, sizeof field->name);
    field->kind = take_count(in, FIELD_KIND_COUNT - 1);
    field->access = take_count(in, ACCESS_SERVER);
    field->offset = take_count(in, SCHEMA_MAX_WORDS);
    field->words = take_count(in, SCHEMA_MAX_WORDS);
    field->capacity = take_count(in, SCHEMA_MAX_WORDS * 4);
    field->scale = is_quantised(field->kind) ? take_f64(in) : 1;
    field->min = -INFINITY;
    field->max = INFINITY;
    uint32_t count = take_count(in, depth <= SCHEMA_MAX_DEPTH + 1 ? *fields_left : 0);
    *fields_left -= count;
    for (uint32_t index = 0; index < count && !in->failed; index++) {
        schema_field *child = ARRAY_TRY_PUSH(field->children);
        if (!child)
            return false;
        if (field->kind == FIELD_ENUM)
            take_text(in, child->name, sizeof child->name);
        else if (!read_field(in, child, depth + 1, fields_left))
            return false;
    }
    return !in->failed && is_sound(field);
}

static bool read_index(cursor *in, const schema_field *row, schema_index *parts)
{
    for (uint32_t left = take_count(in, SCHEMA_MAX_INDEX_PARTS); left; left--) {
        schema_index_part *part = ARRAY_TRY_PUSH(*parts);
        if (!part)
            return false;
        part->offset = take_count(in, row->words - 1);
        part->descends = take_u8(in);
    }
    return parts->count;
}

/* For the type that was read last. */
static bool read_table(cursor *in, schema *described)
{
    schema_table *table = ARRAY_TRY_PUSH(described->tables);
    if (!table || !described->types.items[described->types.count - 1].root.children.count)
        return false;
    table->answer = described->types.count - 1;
    const schema_field *row = schema_table_row(described, table);
    take_text(in, table->name, sizeof table->name);
    for (uint32_t left = take_count(in, SCHEMA_MAX_INDEXES + 2); left; left--) {
        schema_index *parts = ARRAY_TRY_PUSH(table->indexes);
        if (!parts || !row->words || !read_index(in, row, parts))
            return false;
    }
    table->has_account = take_u8(in);
    table->account_index = take_count(in, SCHEMA_MAX_INDEXES + 1);
    return row->kind == FIELD_STRUCT && table->account_index < table->indexes.count;
}

schema *schema_read(cursor *in)
{
    cursor whole = *in;
    schema *described = memory_try_new(1, sizeof *described);
    if (!described)
        return NULL;
    take_text(in, described->name, sizeof described->name);
    uint32_t count = take_count(in, SCHEMA_MAX_TYPES);
    uint32_t fields_left = SCHEMA_MAX_FIELDS;
    for (uint32_t index = 0; index < count && !in->failed; index++) {
        schema_type *type = ARRAY_TRY_PUSH(described->types);
        if (!type) {
            cursor_fail(in);
            break;
        }
        uint8_t role = take_u8(in);
        type->role = role == ROLE_TABLE ? ROLE_EVENT : role;
        if (!read_field(in, &type->root, 0, &fields_left) || type->root.kind != FIELD_STRUCT ||
            (type->role == ROLE_ENTITY && type->root.words < HEAD_WORDS) ||
            type->role > ROLE_EVENT ||
            (role == ROLE_TABLE && (index + 1 == count || !read_table(in, described))))
            cursor_fail(in);
    }
    if (in->failed || !schema_finish_from(described, take_span(&whole, whole.left - in->left))) {
        schema_free(described);
        return NULL;
    }
    return described;
}

#include "cluster/tables/rows.h"

#include "base/hash.h"
#include "model/schema/columns.h"
#include "model/schema/quantise.h"
#include "model/wire/patch.h"

#include <assert.h>
#include <glib.h>
#include <math.h>

static uint64_t id_of(const schema_table *table)
{
    return hash_bytes(0, table->name, strlen(table->name));
}

table_shape table_shape_of(const schema *described, const schema_table *table)
{
    const schema_type *answer = &described->types.items[table->answer];
    const schema_field *page = &answer[1].root;
    const schema_field *row = schema_table_row(described, table);
    return (table_shape){.table = table,
                         .answer = answer,
                         .page = answer + 1,
                         .row = row,
                         .words = row->words,
                         .page_rows = page->children.count
                                          ? page->children.items[page->children.count - 1].capacity
                                          : 0,
                         .id = id_of(table)};
}

const schema_table *table_with_id(const schema *described, uint64_t id)
{
    for (uint32_t index = 0; index < described->tables.count; index++) {
        if (id_of(&described->tables.items[index]) == id)
            return &described->tables.items[index];
    }
    return NULL;
}

/* Tidying ------------------------------------------------------------------------------------- */

static void tidy_text(const schema_field *field, char *text)
{
    size_t size = strnlen(text, field->capacity);
    memset(text + size, 0, field->words * sizeof(uint32_t) - size);
    for (const char *broken = text; !g_utf8_validate(broken, -1, &broken);)
        text[broken - text] = '?';
}

static void tidy_members(const schema_field *parent, uint32_t *words)
{
    for (uint32_t index = 0; index < parent->children.count; index++)
        row_tidy(&parent->children.items[index], words + parent->children.items[index].offset);
}

void row_tidy(const schema_field *field, uint32_t *words)
{
    /* The very greatest floats round up when they are written as decimals. */
    static const float greatest = 3.4e38F;
    if (field->kind == FIELD_BOOL) {
        *words = *words != 0;
    } else if (field->kind == FIELD_ENUM) {
        *words = *words < field->children.count ? *words : 0;
    } else if (field->kind == FIELD_STRING) {
        tidy_text(field, (char *)words);
    } else if (field->kind == FIELD_STRUCT) {
        tidy_members(field, words);
    } else if (schema_is_collection(field)) {
        for (uint32_t index = 0; index < schema_item_count(field, words); index++)
            tidy_members(field, words + schema_item_offset(field, index));
    } else if (field_is_real(field)) {
        for (uint32_t axis = 0; axis < field->words; axis++) {
            float value = word_to_float(words[axis]);
            bool is_zero = isnan(value) || value == 0;
            words[axis] = is_zero ? 0 : word_from_float(CLAMP(value, -greatest, greatest));
        }
    }
}

/* Entries ------------------------------------------------------------------------------------- */

#define TOP_BIT 0x80000000U

static const schema_field *field_at(const table_shape *shape, uint32_t offset)
{
    return shape->answer->words[shape->row->offset + offset].field;
}

static bool is_signed(const schema_field *field)
{
    return field->kind >= FIELD_I8 && field->kind <= FIELD_I64;
}

/* The highest word of a number, as an unsigned one that sorts in the same way. */
static uint32_t to_sortable(const schema_field *field, uint32_t word)
{
    if (field_is_real(field))
        return word & TOP_BIT ? ~word : word | TOP_BIT;
    return is_signed(field) ? word ^ TOP_BIT : word;
}

static uint32_t from_sortable(const schema_field *field, uint32_t word)
{
    if (field_is_real(field))
        return word & TOP_BIT ? word ^ TOP_BIT : ~word;
    return is_signed(field) ? word ^ TOP_BIT : word;
}

static void write_part(const table_shape *shape, schema_index_part part, const uint32_t *row,
                       buffer *out)
{
    const schema_field *field = field_at(shape, part.offset);
    const uint32_t *words = row + part.offset;
    uint32_t start = out->count;
    if (field->kind == FIELD_STRING) {
        put_bytes(out, words, strnlen((const char *)words, field->capacity));
        put_u8(out, 0);
    } else {
        uint32_t highest = column_words(field) - 1;
        put_u32(out, GUINT32_TO_BE(to_sortable(field, words[highest])));
        if (highest)
            put_u32(out, GUINT32_TO_BE(words[0]));
    }
    for (uint32_t index = start; part.descends && index < out->count; index++)
        out->items[index] = (uint8_t)~out->items[index];
}

static void read_part(const table_shape *shape, schema_index_part part, cursor *in, uint32_t *row)
{
    const schema_field *field = field_at(shape, part.offset);
    uint32_t *words = row + part.offset;
    uint32_t flip = part.descends ? UINT32_MAX : 0;
    if (field->kind == FIELD_STRING) {
        for (uint32_t index = 0; in->left; index++) {
            uint8_t byte = take_u8(in) ^ (uint8_t)flip;
            if (!byte || index == field->capacity)
                break;
            ((uint8_t *)words)[index] = byte;
        }
        return;
    }
    uint32_t highest = column_words(field) - 1;
    uint32_t word = take_u32(in) ^ flip;
    words[highest] = from_sortable(field, GUINT32_FROM_BE(word));
    if (highest) {
        word = take_u32(in) ^ flip;
        words[0] = GUINT32_FROM_BE(word);
    }
}

void row_write_prefix(const table_shape *shape, uint32_t index, uint32_t parts, const uint32_t *row,
                      buffer *out)
{
    const schema_index *order = &shape->table->indexes.items[index];
    put_u8(out, index);
    for (uint32_t part = 0; part < MIN(parts, order->count); part++)
        write_part(shape, order->items[part], row, out);
}

void row_write_entry(const table_shape *shape, uint32_t index, const uint32_t *row, buffer *out)
{
    const schema_index *key = shape->table->indexes.items;
    row_write_prefix(shape, index, UINT32_MAX, row, out);
    for (uint32_t part = 0; index && part < key->count; part++)
        write_part(shape, key->items[part], row, out);
}

void row_read_entry(const table_shape *shape, cursor entry, uint32_t *row)
{
    const schema_index *indexes = shape->table->indexes.items;
    uint32_t index = take_count(&entry, shape->table->indexes.count - 1);
    for (uint32_t part = 0; index && part < indexes[index].count; part++)
        read_part(shape, indexes[index].items[part], &entry, row);
    for (uint32_t part = 0; part < indexes->count; part++)
        read_part(shape, indexes->items[part], &entry, row);
}

void entry_go_past(buffer *prefix)
{
    while (prefix->count && prefix->items[prefix->count - 1] == UINT8_MAX)
        prefix->count--;
    assert(prefix->count); /* No index has the number 255. */
    prefix->items[prefix->count - 1]++;
}

uint32_t row_account_offset(const table_shape *shape)
{
    return shape->table->indexes.items[shape->table->account_index].items->offset;
}

/* Bytes --------------------------------------------------------------------------------------- */

void row_put(const table_shape *shape, const uint32_t *row, buffer *out)
{
    buffer patch = {0};
    if (row)
        patch_write_whole(&patch, row, shape->words);
    put_blob(out, patch.items, patch.count);
    free(patch.items);
}

bool row_read(const table_shape *shape, cursor blob, uint32_t *row)
{
    return blob.left && patch_read_whole(&blob, row, shape->words);
}

/* Answers ------------------------------------------------------------------------------------- */

const schema_table *answer_read_carrying(const schema *described, cursor payload, word_list *words)
{
    const schema_type *type = payload_read(described, &payload, words, NULL);
    const schema_table *table = type ? schema_table_of(described, type->index) : NULL;
    bool is_answer = table && table->answer == type->index;
    return is_answer && ((const answer_words *)words->items)->carries_row ? table : NULL;
}

const char *answer_account(const table_shape *shape, const answer_words *answer)
{
    return shape->table->has_account ? (const char *)(answer->row + row_account_offset(shape)) : "";
}

#include "model/schema/lineage.h"

#include "model/schema/convert.h"
#include "model/wire/patch.h"

enum { UNDOES = 1, DROPS_ALL = 2 };

static void write_field_extras(const schema_field *field, buffer *out)
{
    put_text(out, field->type_name);
    put_u8(out, field->initial != NULL);
    if (field->initial)
        patch_write_whole(out, field->initial, field->words);
    for (uint32_t index = 0; field->kind != FIELD_ENUM && index < field->children.count; index++)
        write_field_extras(&field->children.items[index], out);
}

static void read_field_extras(cursor *in, schema_field *field)
{
    take_text(in, field->type_name, sizeof field->type_name);
    if (take_u8(in)) {
        field->initial = memory_new(field->words + 1, sizeof(uint32_t));
        patch_read_whole(in, field->initial, field->words);
    }
    for (uint32_t index = 0; field->kind != FIELD_ENUM && index < field->children.count; index++)
        read_field_extras(in, &field->children.items[index]);
}

/* All that converting needs, and a client does not. */
static void write_extras(const schema *described, buffer *out)
{
    put_varint(out, described->game_version);
    put_varint(out, described->tick_us);
    put_varint(out, described->changes.count);
    for (uint32_t index = 0; index < described->changes.count; index++) {
        const schema_change *change = &described->changes.items[index];
        put_text(out, change->owner);
        put_text(out, change->name);
        put_text(out, change->new_name);
        put_u8(out, change->is_of_table);
    }
    for (uint32_t index = 0; index < described->types.count; index++)
        write_field_extras(&described->types.items[index].root, out);
}

static bool read_extras(cursor in, schema *described)
{
    described->game_version = take_count(&in, UINT32_MAX);
    described->tick_us = take_count(&in, UINT32_MAX);
    for (uint32_t left = take_count(&in, in.left); left && !in.failed; left--) {
        schema_change *change = ARRAY_PUSH(described->changes);
        take_text(&in, change->owner, sizeof change->owner);
        take_text(&in, change->name, sizeof change->name);
        take_text(&in, change->new_name, sizeof change->new_name);
        change->is_of_table = take_u8(&in);
    }
    for (uint32_t index = 0; index < described->types.count; index++)
        read_field_extras(&in, &described->types.items[index].root);
    return !in.failed && described->tick_us;
}

void lineage_write(const schema *present, buffer *out)
{
    const schema *each = present;
    while (each->earlier)
        each = each->earlier;
    buffer extras = {0};
    for (; each != present->later; each = each->later) {
        extras.count = 0;
        write_extras(each, &extras);
        schema_write(each, ACCESS_SERVER, out);
        put_u8(out, each->undoes * UNDOES | each->drops_all * DROPS_ALL);
        put_blob(out, extras.items, extras.count);
    }
    free(extras.items);
}

/* Every process holds the whole lineage, and most types are as they were a generation ago, or
   before a rollback. */
static void share_fields(schema_type *type, const schema *earlier)
{
    enum { MOST_LOOKS = 4 };
    for (int looks = 0; earlier && !type->is_borrowed && looks < MOST_LOOKS; looks++) {
        const schema_type *lender = schema_find_type(earlier, type->root.name);
        if (lender)
            schema_borrow_fields(type, lender);
        earlier = earlier->earlier;
    }
}

static void succeed(schema *later, schema *earlier)
{
    later->earlier = earlier;
    schema_set_generation(later, earlier ? earlier->generation + 1 : 0);
    if (!earlier)
        return;
    earlier->later = later;
    for (uint32_t index = 0; index < earlier->types.count; index++) {
        schema_type *old = &earlier->types.items[index];
        const schema_type *type = schema_find_type(later, old->root.name);
        bool is_twin = type && type == convert_type(&(conversion){earlier, later}, old) &&
                       convert_is_needless(&old->root, &type->root);
        old->twin = is_twin ? type : NULL;
        share_fields(old, earlier->earlier);
    }
    earlier->builtin.twin = &later->builtin;
}

static bool read_rest(cursor *in, schema *described, uint32_t tick_us)
{
    described->game_version = 1;
    described->tick_us = tick_us;
    if (!in->left)
        return true;
    uint8_t flags = take_u8(in);
    described->undoes = flags & UNDOES;
    described->drops_all = flags & DROPS_ALL;
    return read_extras(take_blob(in), described);
}

schema *lineage_read(cursor in, uint32_t tick_us)
{
    schema *last = NULL;
    for (uint32_t count = 0; in.left; count++) {
        schema *next = count < MOST_GENERATIONS ? schema_read(&in) : NULL;
        if (!next || !read_rest(&in, next, tick_us)) {
            schema_free(next);
            schema_free(last);
            return NULL;
        }
        succeed(next, last);
        last = next;
    }
    return last;
}

static bool are_alike(const schema *first, const schema *second)
{
    buffer bytes[2] = {0};
    const schema *const both[] = {first, second};
    for (int which = 0; which < 2; which++) {
        schema_write(both[which], ACCESS_SERVER, &bytes[which]);
        write_extras(both[which], &bytes[which]);
    }
    bool alike = bytes[0].count == bytes[1].count &&
                 memcmp(bytes[0].items, bytes[1].items, bytes[0].count) == 0;
    free(bytes[0].items);
    free(bytes[1].items);
    return alike;
}

bool lineage_follow(schema *present, schema *known)
{
    schema_free(g_steal_pointer(&present->earlier));
    if (known && are_alike(present, known)) {
        present->undoes = known->undoes;
        present->drops_all = known->drops_all;
        schema *earlier = g_steal_pointer(&known->earlier);
        schema_free(known);
        known = earlier;
    }
    succeed(present, known);
    return present->generation < MOST_GENERATIONS;
}

bool lineage_includes(const schema *present, const schema *known)
{
    const schema *own = schema_of_number(present, (uint64_t)known->generation * GENERATION_NUMBERS);
    return own && are_alike(own, known);
}

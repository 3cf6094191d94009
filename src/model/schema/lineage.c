#include "model/schema/lineage.h"

#include "base/compress.h"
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

static void write_generation(const schema *described, buffer *out)
{
    buffer extras = {0};
    write_extras(described, &extras);
    schema_write(described, ACCESS_SERVER, out);
    put_u8(out, described->undoes * UNDOES | described->drops_all * DROPS_ALL);
    put_blob(out, extras.items, extras.count);
    free(extras.items);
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

static schema *read_generation(cursor *in, uint32_t tick_us)
{
    schema *described = schema_read(in);
    if (described && !read_rest(in, described, tick_us))
        g_clear_pointer(&described, schema_free);
    return described;
}

/* Old generations -------------------------------------------------------------------------------

   Every process holds the whole lineage, and most never meet bytes of any but its last two. So the
   others are packed, as a compressed `blob generation, a varint for each type's twin`. */

/* Threads share a lineage. */
static GMutex unpacking;

static buffer expand(const schema *described)
{
    buffer plain = {0};
    if (!compress_expand(cursor_over(described->packed.items, described->packed.count), &plain))
        memory_exhausted();
    return plain;
}

/* Most types are as they were a generation ago, or before a rollback. */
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

/* Other threads may be reading its place, so that is not written again. */
static void fill_in(schema *described, cursor in)
{
    schema *whole = read_generation((cursor[]){take_blob(&in)}, 0);
    if (!whole)
        memory_exhausted();
    schema_set_generation(whole, described->generation);
    for (uint32_t index = 0; index < whole->types.count; index++) {
        whole->types.items[index].twin = take_count(&in, UINT32_MAX);
        share_fields(&whole->types.items[index], described->earlier);
    }
    whole->builtin.twin = take_count(&in, UINT32_MAX);
    memcpy(described, whole, offsetof(schema, generation));
    free(whole);
}

static void unpack(schema *described)
{
    g_mutex_lock(&unpacking);
    if (!described->builtin.words) {
        buffer plain = expand(described);
        fill_in(described, cursor_over(plain.items, plain.count));
        free(plain.items);
    }
    g_mutex_unlock(&unpacking);
}

static void pack(schema *described)
{
    buffer written = {0};
    write_generation(described, &written);
    buffer plain = {0};
    put_blob(&plain, written.items, written.count);
    for (uint32_t index = 0; index < described->types.count; index++)
        put_varint(&plain, described->types.items[index].twin);
    put_varint(&plain, described->builtin.twin);

    written.count = 0;
    compress_bytes(cursor_over(plain.items, plain.count), &written);
    schema_strip(described);
    put_bytes(&described->packed, written.items, written.count);
    described->unpack = unpack;
    free(written.items);
    free(plain.items);
}

static void write_packed(const schema *described, buffer *out)
{
    buffer plain = expand(described);
    cursor written = take_blob((cursor[]){cursor_over(plain.items, plain.count)});
    put_bytes(out, written.at, written.left);
    free(plain.items);
}

/* The lineage ---------------------------------------------------------------------------------- */

void lineage_write(const schema *present, buffer *out)
{
    const schema *each = present;
    while (each->earlier)
        each = each->earlier;
    for (; each != present->later; each = each->later) {
        if (each->unpack)
            write_packed(each, out);
        else
            write_generation(each, out);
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
        old->twin = is_twin ? type->number : 0;
    }
    earlier->builtin.twin = later->builtin.number;
}

schema *lineage_read(cursor in, uint32_t tick_us)
{
    schema *last = NULL;
    for (uint32_t count = 0; in.left; count++) {
        schema *next = count < MOST_GENERATIONS ? read_generation(&in, tick_us) : NULL;
        if (!next) {
            schema_free(last);
            return NULL;
        }
        succeed(next, last);
        if (last && last->earlier)
            pack(last->earlier);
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

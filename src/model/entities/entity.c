#include "model/entities/entity.h"

#include "model/entities/table.h"
#include "model/wire/patch.h"

#include <stdlib.h>

void entity_set_words(throng_entity *entity, uint32_t offset, const uint32_t *words, uint32_t count)
{
    for (uint32_t index = offset; index < offset + count; index++) {
        if (entity->words[index] == words[index - offset])
            continue;
        entity->words[index] = words[index - offset];
        entity->dirty[index / 64] |= UINT64_C(1) << index % 64;
        table_note_change(entity);
    }
}

void entity_set_word(throng_entity *entity, uint32_t offset, uint32_t word)
{
    entity_set_words(entity, offset, &word, 1);
}

void entity_set_wide(throng_entity *entity, uint32_t offset, uint64_t value)
{
    const uint32_t halves[] = {(uint32_t)value, (uint32_t)(value >> 32)};
    entity_set_words(entity, offset, halves, COUNT_OF(halves));
}

/* The index of the first attachment that is not before this one. */
static uint32_t position_of(const throng_entity *entity, attachment_kind kind, uint64_t key)
{
    uint32_t low = 0;
    for (uint32_t high = entity->attachments.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        const attachment *at = &entity->attachments.items[middle];
        if (at->kind < kind || (at->kind == kind && at->key < key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const attachment *entity_attachment(const throng_entity *entity, attachment_kind kind, uint64_t key)
{
    if (!entity)
        return NULL;
    uint32_t index = position_of(entity, kind, key);
    if (index == entity->attachments.count)
        return NULL;
    const attachment *found = &entity->attachments.items[index];
    return found->kind == kind && found->key == key ? found : NULL;
}

attachment_span entity_attachments(const throng_entity *entity, attachment_kind kind)
{
    uint32_t first = position_of(entity, kind, 0);
    uint32_t count = position_of(entity, kind + 1, 0) - first;
    return (attachment_span){.items = count ? entity->attachments.items + first : NULL,
                             .count = count};
}

static void note_reattached(throng_entity *entity, attachment_kind kind, uint64_t key)
{
    if ((entity->standing == ENTITY_OWNED && !entity->replaced) || kind == ATTACHED_COPY)
        *ARRAY_PUSH(entity->reattached) = (attachment){.key = key, .kind = kind};
    entity->regrouped |= kind == ATTACHED_GROUP || kind == ATTACHED_COPY;
    table_note_change(entity);
}

void entity_attach(throng_entity *entity, attachment_kind kind, uint64_t key, cursor bytes)
{
    attachment added = {.key = key,
                        .kind = kind,
                        .size = bytes.left,
                        .bytes = bytes.left ? g_memdup2(bytes.at, bytes.left) : NULL};
    uint32_t index = position_of(entity, kind, key);
    if (entity_attachment(entity, kind, key)) {
        g_free(entity->attachments.items[index].bytes);
    } else {
        ARRAY_RESERVE(entity->attachments, entity->attachments.count + 1);
        attachment *at = &entity->attachments.items[index];
        memmove(at + 1, at, (entity->attachments.count - index) * sizeof *at);
        entity->attachments.count++;
    }
    entity->attachments.items[index] = added;
    entity->is_quarantined |= kind == ATTACHED_HELD && !key;
    note_reattached(entity, kind, key);
}

bool entity_detach(throng_entity *entity, attachment_kind kind, uint64_t key)
{
    attachment *at = (attachment *)entity_attachment(entity, kind, key);
    if (!at)
        return false;
    g_free(at->bytes);
    entity->attachments.count--;
    entity->is_quarantined &= kind != ATTACHED_HELD || key;
    attachment *end = entity->attachments.items + entity->attachments.count;
    memmove(at, at + 1, (end - at) * sizeof *at);
    note_reattached(entity, kind, key);
    return true;
}

void entity_detach_every(throng_entity *entity, attachment_kind kind)
{
    for (attachment_span left; (left = entity_attachments(entity, kind)).count;)
        entity_detach(entity, kind, left.items[left.count - 1].key);
}

uint64_t entity_attached_number(const throng_entity *entity, attachment_kind kind, uint64_t key)
{
    const attachment *found = entity_attachment(entity, kind, key);
    return found ? take_u64((cursor[]){attachment_bytes(found)}) : 0;
}

void entity_attach_number(throng_entity *entity, attachment_kind kind, uint64_t key,
                          uint64_t number)
{
    entity_attach(entity, kind, key, cursor_over(&number, sizeof number));
}

/* Mail that is waiting keeps its numbers, by which a client knows what it has already heard. */
void entity_skip_mail_numbers(throng_entity *avatar, uint32_t gap)
{
    entity_set_word(avatar, HEAD_MAIL_COUNT, avatar->words[HEAD_MAIL_COUNT] + gap);
}

void entity_write(const throng_entity *entity, buffer *out)
{
    put_varint(out, entity->type->number);
    patch_write_whole(out, entity->words, entity->type->root.words);
    put_varint(out, entity->attachments.count);
    for (uint32_t index = 0; index < entity->attachments.count; index++) {
        const attachment *attached = &entity->attachments.items[index];
        put_u8(out, attached->kind);
        put_varint(out, attached->key);
        put_blob(out, attached->bytes, attached->size);
    }
}

static void detach_all(throng_entity *entity)
{
    while (entity->attachments.count)
        g_free(entity->attachments.items[--entity->attachments.count].bytes);
}

throng_entity *entity_create(throng_id id, const schema_type *type)
{
    size_t dirty_bytes = (type->root.words + 63) / 64 * sizeof(uint64_t);
    throng_entity *entity =
        memory_new(1, sizeof *entity + dirty_bytes + type->root.words * sizeof(uint32_t));
    entity->id = id;
    entity->type = type;
    entity->dirty = (uint64_t *)(entity + 1);
    entity->words = (uint32_t *)((uint8_t *)entity->dirty + dirty_bytes);
    entity->replaced = true;
    entity->changed = true;
    return entity;
}

void entity_take_state(throng_entity *entity, throng_entity *other)
{
    entity->replaced = true;
    entity->regrouped = true;
    table_note_change(entity);
    memcpy(entity->words, other->words, entity->type->root.words * sizeof(uint32_t));
    entity->is_quarantined = other->is_quarantined;
    __typeof__(entity->attachments) former = entity->attachments;
    entity->attachments = other->attachments;
    other->attachments = former;
    entity_free(other);
}

cursor attachment_take(cursor *in, attachment_kind kind)
{
    cursor bytes = take_blob(in);
    if (kind == ATTACHED_ACCOUNT && (!bytes.left || bytes.at[bytes.left - 1]))
        cursor_fail(in);
    return bytes;
}

bool entity_read(throng_entity *entity, cursor *in)
{
    entity->replaced = true;
    entity->regrouped = true;
    table_note_change(entity);
    entity_detach_every(entity, ATTACHED_COPY);
    detach_all(entity);
    entity->is_quarantined = false;
    patch_read_whole(in, entity->words, entity->type->root.words);
    for (uint32_t left = take_count(in, in->left); left && !in->failed; left--) {
        attachment_kind kind = take_u8(in);
        uint64_t key = take_varint(in);
        entity_attach(entity, kind, key, attachment_take(in, kind));
    }
    return !in->failed && entity_is_in_range(entity);
}

void entity_free(throng_entity *entity)
{
    if (!entity)
        return;
    detach_all(entity);
    free(entity->attachments.items);
    free(entity->reattached.items);
    free(entity->history);
    entity_free(entity->as_stated);
    free(entity);
}

/* Writing fields, for generated code. A write to an entity that is not owned does nothing. */
#include "cluster/shard/world.h"

#include <throng/generated.h>

static bool is_owned(const throng_entity *entity)
{
    return entity->standing == ENTITY_OWNED;
}

void throng_entity_missing(const char *verb, const char *type, const char *field,
                           const char *caller, const char *file, int line)
{
    g_printerr(
        "throng: %s at %s:%d %s %s.%s of NULL: that %s is gone, of another type, or not this "
        "shard's; check what _edit or _see gives\n",
        caller, file, line, verb, type, field, type);
    abort();
}

void throng_entity_set_position(void *entity, throng_vec3 position)
{
    if (is_owned(entity))
        entities_place(entity, position);
}

void throng_entity_write(void *entity, uint32_t offset, const uint32_t *words, uint32_t count)
{
    if (is_owned(entity))
        entity_set_words(entity, offset, words, count);
}

static uint32_t count_of(const throng_entity *entity, throng_items items)
{
    return entity->words[items.offset];
}

static uint32_t offset_of(throng_items items, uint32_t index)
{
    return items.offset + 1 + index * items.stride;
}

/* Room that is not in use stays zero, so that nothing of a removed item is ever sent. */
static void shorten(throng_entity *entity, throng_items items, uint32_t count)
{
    uint32_t end = offset_of(items, count_of(entity, items));
    for (uint32_t offset = offset_of(items, count); offset < end; offset++)
        entity_set_word(entity, offset, 0);
    entity_set_word(entity, items.offset, count);
}

uint32_t throng_items_find(const void *entity, throng_items items, const uint32_t *key)
{
    const throng_entity *holder = entity;
    uint32_t index = 0;
    while (index < count_of(holder, items) &&
           memcmp(holder->words + offset_of(items, index), key, items.key_words * sizeof *key) != 0)
        index++;
    return index;
}

bool throng_items_put(void *entity, throng_items items, uint32_t index, const uint32_t *item)
{
    uint32_t count = count_of(entity, items);
    if (!is_owned(entity) || index > count || index == items.capacity)
        return false;
    entity_set_words(entity, offset_of(items, index), item, items.stride);
    entity_set_word(entity, items.offset, count + (index == count));
    return true;
}

bool throng_items_remove(void *entity, throng_items items, uint32_t index)
{
    throng_entity *holder = entity;
    uint32_t count = count_of(holder, items);
    if (!is_owned(holder) || index >= count)
        return false;
    /* A list keeps its order. A map has none, so its last item fills the gap, which sends less. */
    uint32_t from = items.key_words ? MAX(count - 1, index + 1) : index + 1;
    entity_set_words(holder, offset_of(items, index), holder->words + offset_of(items, from),
                     (count - from) * items.stride);
    shorten(holder, items, count - 1);
    return true;
}

void throng_items_clear(void *entity, throng_items items)
{
    if (is_owned(entity))
        shorten(entity, items, 0);
}

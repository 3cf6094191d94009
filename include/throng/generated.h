/* What the code from `throng schema` stands on. Games call that code, and nothing here.

   An entity's state is an array of 32-bit words, with a bit for each that says it has changed. */
#ifndef THRONG_GENERATED_H
#define THRONG_GENERATED_H

#include <throng/game.h>

#include <string.h>

typedef struct throng_bytes {
    const void *data;
    uint32_t size;
} throng_bytes;

/* A list or map: a count at `offset`, then up to `capacity` items of `stride` words each. */
typedef struct throng_items {
    uint32_t offset, stride, capacity;
    uint32_t key_words; /* A map's items begin with their key. 0 for a list. */
} throng_items;

/* Entities are passed as the generated struct of their type. */
THRONG_API void *throng_entity_spawn(throng_world *world, uint32_t type, throng_place place);
THRONG_API const void *throng_entity_see(const throng_world *world, uint32_t type, throng_id id);
THRONG_API void *throng_entity_edit(throng_world *world, uint32_t type, throng_id id);
THRONG_API void *throng_entity_first(throng_world *world, uint32_t type);
THRONG_API void *throng_entity_next(void *entity);
THRONG_API void throng_entity_set_position(void *entity, throng_vec3 position);
THRONG_API void throng_entity_write(void *entity, uint32_t offset, const uint32_t *words,
                                    uint32_t count);

/* Every accessor is also a macro, which passes its entity through one of these. Given NULL, they
   say which field of which type it was and who asked, and abort. */
#define THRONG_TO_READ(type, entity, field)                                                        \
    type##_to_read_(entity, field, __func__, __FILE__, __LINE__)
#define THRONG_TO_WRITE(type, entity, field)                                                       \
    type##_to_write_(entity, field, __func__, __FILE__, __LINE__)
THRONG_API __attribute__((noreturn)) void throng_entity_missing(const char *verb, const char *type,
                                                                const char *field,
                                                                const char *caller,
                                                                const char *file, int line);

/* The index of the item with this key, or the count. */
THRONG_API uint32_t throng_items_find(const void *entity, throng_items items, const uint32_t *key);
/* Replaces an item, or adds one if `index` is the count. */
THRONG_API bool throng_items_put(void *entity, throng_items items, uint32_t index,
                                 const uint32_t *item);
THRONG_API bool throng_items_remove(void *entity, throng_items items, uint32_t index);
THRONG_API void throng_items_clear(void *entity, throng_items items);

/* Sends a table a request, which is an event of the type that will answer it. */
THRONG_API void throng_table_ask(throng_world *world, throng_id from, throng_payload request);

typedef struct throng_sheet throng_sheet;

/* Never NULL. If it has no rows, the world will refuse to start. */
THRONG_API const throng_sheet *throng_sheet_load(throng_loader *loader, const char *name,
                                                 uint32_t hash, const char *path);
THRONG_API uint32_t throng_sheet_count(const throng_sheet *rows);
THRONG_API const uint32_t *throng_sheet_row(const throng_sheet *rows, uint32_t index);
/* The index of the row with this key, or the count. */
THRONG_API uint32_t throng_sheet_find(const throng_sheet *rows, const uint32_t *key);

static inline uint32_t throng_min_count(uint32_t count, uint32_t capacity)
{
    return count < capacity ? count : capacity;
}

/* Packing is into words that are already zero. Text too long is cut between characters. */
static inline void throng_pack_text(uint32_t *words, const char *text, uint32_t capacity)
{
    uint32_t size = 0;
    while (text && size < capacity && text[size])
        size++;
    while (size > 0 && (text[size] & 0xc0) == 0x80)
        size--;
    if (size)
        memcpy(words, text, size);
}

static inline void throng_pack_bytes(uint32_t *words, throng_bytes bytes, uint32_t capacity)
{
    words[0] = throng_min_count(bytes.size, capacity);
    if (words[0])
        memcpy(words + 1, bytes.data, words[0]);
}

static inline throng_bytes throng_unpack_bytes(const uint32_t *words)
{
    throng_bytes bytes = {words + 1, words[0]};
    return bytes;
}

#endif

#include "cluster/log/window.h"

#include "model/entities/prefetch.h"
#include "model/wire/packet.h"

static uint32_t wanted_until(const follower *reader, uint64_t square)
{
    return GPOINTER_TO_UINT(id_map_get(&reader->squares, square));
}

void follower_want_square(follower *reader, frame_square square, uint32_t ticks)
{
    uint64_t key = frame_square_key(square);
    uint32_t former = wanted_until(reader, key);
    uint32_t until = (reader->age + ticks) | 1; /* Never 0, which means unwanted. */
    if (!former || is_after(until, former))
        id_map_put(&reader->squares, key, GUINT_TO_POINTER(until));
    for (uint32_t index = 0; !former && index < reader->streams.count; index++) {
        followed_stream *stream = &reader->streams.items[index];
        if (!stream->by_squares)
            continue;
        id_map_put(&stream->lacking, key, reader);
        stream->lacks_more = true;
    }
}

bool window_has_square(const follower *reader, const followed_stream *stream, frame_square square)
{
    if (stream->by_squares)
        return wanted_until(reader, frame_square_key(square));
    float x = (float)square.column * SQUARE_METRES;
    float y = (float)square.row * SQUARE_METRES;
    return rectangle_meets(stream->window, (rectangle){x, y, x + SQUARE_METRES, y + SQUARE_METRES});
}

bool window_excludes(const follower *reader, const followed_stream *stream,
                     const throng_entity *entity)
{
    return entity_is_in_square(entity) &&
           !window_has_square(reader, stream, frame_square_at(entity_position(entity)));
}

void window_keep_if_own(follower *reader, const throng_entity *entity)
{
    if (reader->mirror && entity->words[HEAD_MIRROR] == reader->mirror &&
        entity_is_in_square(entity))
        follower_want_square(reader, frame_square_at(entity_position(entity)), 1);
}

static void expire_squares(follower *reader)
{
    id_map former = reader->squares;
    reader->squares = (id_map){0};
    for (uint32_t index = 0; index < former.capacity; index++) {
        const id_map_entry *each = &former.entries[index];
        if (each->key && is_after(GPOINTER_TO_UINT(each->value), reader->age))
            id_map_put(&reader->squares, each->key, each->value);
        else if (each->key)
            for (uint32_t at = 0; at < reader->streams.count; at++)
                id_map_remove(&reader->streams.items[at].lacking, each->key);
    }
    free(former.entries);
}

/* Those that were wanted whole, and now are wanted only in part. */
static void narrow_streams(follower *reader)
{
    for (uint32_t index = 0; index < reader->streams.count; index++) {
        followed_stream *stream = &reader->streams.items[index];
        if (stream->ticks_left && !stream->whole_ticks_left)
            stream->by_squares = true;
    }
}

void window_trim(follower *reader)
{
    entity_list all = {0};
    TABLE_EACH (reader->table, entity)
        *ARRAY_PUSH(all) = entity;
    for (uint32_t index = 0; index < all.count; index++)
        window_keep_if_own(reader, entity_in_turn(&all, index));
    expire_squares(reader);
    narrow_streams(reader);
    for (uint32_t index = 0; index < all.count; index++) {
        throng_entity *entity = entity_in_turn(&all, index);
        const followed_stream *stream = follower_find(reader, entity->source);
        if (entity->standing == ENTITY_FOLLOWED && stream &&
            window_excludes(reader, stream, entity))
            table_remove(entity);
    }
    free(all.items);
}

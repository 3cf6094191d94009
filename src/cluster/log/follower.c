#include "cluster/log/follower.h"

#include "cluster/log/window.h"
#include "model/entities/conversion.h"
#include "model/entities/copies.h"
#include "model/entities/prefetch.h"
#include "model/wire/packet.h"
#include "model/wire/patch.h"

enum { MOST_TICKS_ADRIFT = 25, GRAVE_TICKS = 500, TRIM_TICKS = 25 };

void follower_release(follower *reader)
{
    for (uint32_t index = 0; index < reader->streams.count; index++)
        free(reader->streams.items[index].lacking.entries);
    free(reader->streams.items);
    free(reader->squares.entries);
    free(reader->adrift.items);
    free(reader->graves[0].entries);
    free(reader->graves[1].entries);
}

followed_stream *follower_find(const follower *reader, uint32_t stream)
{
    for (uint32_t index = 0; index < reader->streams.count; index++) {
        if (reader->streams.items[index].id == stream)
            return &reader->streams.items[index];
    }
    return NULL;
}

static followed_stream *want(follower *reader, uint32_t stream, uint32_t ticks, bool by_squares)
{
    followed_stream *followed = follower_find(reader, stream);
    if (!followed) {
        followed = ARRAY_PUSH(reader->streams);
        *followed = (followed_stream){.id = stream, .window = EVERYWHERE, .by_squares = by_squares};
        reader->link->log->follow(reader->link, stream);
    }
    followed->ticks_left = ticks;
    return followed;
}

static void lack_nothing(followed_stream *stream)
{
    free(stream->lacking.entries);
    stream->lacking = (id_map){0};
}

followed_stream *follower_want(follower *reader, uint32_t stream, uint32_t ticks)
{
    followed_stream *followed = want(reader, stream, ticks, false);
    followed->whole_ticks_left = ticks;
    if (followed->by_squares) {
        followed->by_squares = false;
        followed->caught_up = false;
        lack_nothing(followed);
        reader->link->log->follow(reader->link, stream);
    }
    return followed;
}

followed_stream *follower_want_squares_of(follower *reader, uint32_t stream, uint32_t ticks)
{
    return want(reader, stream, ticks, true);
}

static void set_adrift(follower *reader, throng_entity *entity)
{
    entity->standing = ENTITY_ADRIFT;
    entity->ticks_adrift = 0;
    *ARRAY_PUSH(reader->adrift) = entity->id;
}

static void set_stream_adrift(follower *reader, uint32_t stream)
{
    TABLE_EACH (reader->table, entity) {
        if (entity->standing == ENTITY_FOLLOWED && entity->source == stream)
            set_adrift(reader, entity);
    }
}

void follower_take_over(follower *reader, uint32_t stream, uint64_t epoch)
{
    *ARRAY_PUSH(reader->streams) = (followed_stream){.id = stream,
                                                     .ticks_left = UINT32_MAX,
                                                     .whole_ticks_left = UINT32_MAX,
                                                     .window = EVERYWHERE};
    reader->link->log->take_over(reader->link, stream, epoch);
}

void follower_forget(follower *reader, uint32_t stream)
{
    followed_stream *followed = follower_find(reader, stream);
    if (!followed)
        return;
    lack_nothing(followed);
    *followed = reader->streams.items[--reader->streams.count];
    reader->link->log->unfollow(reader->link, stream);
}

void follower_drop(follower *reader, uint32_t stream)
{
    follower_forget(reader, stream);
    set_stream_adrift(reader, stream);
}

void follower_note_moved(follower *reader, throng_entity *entity, uint32_t shard)
{
    entity->words[HEAD_HANDOFFS]++;
    entity->source = shard;
    table_note_change(entity);
    set_adrift(reader, entity);
}

void follower_bury(follower *reader, throng_id id, uint32_t handoffs)
{
    if (id && handoffs)
        id_map_put(&reader->graves[0], id, GUINT_TO_POINTER(handoffs));
}

bool follower_is_buried(const follower *reader, throng_id id, uint32_t handoffs)
{
    const void *grave = id_map_get(&reader->graves[0], id);
    grave = grave ? grave : id_map_get(&reader->graves[1], id);
    return grave && !is_after(handoffs, GPOINTER_TO_UINT(grave));
}

static bool is_superseded(const throng_entity *entity, uint32_t handoffs)
{
    return entity &&
           (entity->standing == ENTITY_OWNED || is_after(entity->words[HEAD_HANDOFFS], handoffs));
}

/* A source that is on an earlier schema changes the entity as it has it, and this follows. */
static void refresh(const follower *reader, throng_entity *entity)
{
    g_auto(carrier) by = {.present = reader->table->schema};
    throng_entity *converted = entity_convert(entity->as_stated, &by);
    if (converted->type == entity->type)
        entity_take_state(entity, converted);
    else
        entity_free(converted);
}

/* Does what its source did when that took up this generation. */
static void restate_under(const follower *reader, throng_entity *entity, uint32_t generation)
{
    const schema *present = reader->table->schema;
    if (entity->as_stated->type->number / GENERATION_NUMBERS >= generation)
        return;
    g_auto(carrier)
        by = {.present = schema_of_number(present, (uint64_t)generation * GENERATION_NUMBERS)};
    throng_entity *stated = by.present == present ? NULL : entity_convert(entity->as_stated, &by);
    entity_free(entity->as_stated);
    entity->as_stated = stated;
}

/* While a stream is catching up, that is left until it has, or until it changes its schema. */
static void review_stated(const follower *reader, followed_stream *stream, uint32_t generation)
{
    bool may_have_any = stream->generation < reader->table->schema->generation && stream->has_begun;
    stream->generation = generation;
    if (!may_have_any)
        return;
    TABLE_EACH (reader->table, entity) {
        if (!entity->as_stated || entity->source != stream->id)
            continue;
        if (!stream->caught_up && entity->standing == ENTITY_FOLLOWED)
            refresh(reader, entity);
        restate_under(reader, entity, generation);
    }
}

static void apply_whole(follower *reader, const followed_stream *stream, throng_id id, cursor *in)
{
    uint32_t handoffs = take_count(in, UINT32_MAX);
    cursor state = take_blob(in);
    if (is_superseded(table_find(reader->table, id), handoffs) ||
        follower_is_buried(reader, id, handoffs))
        return;
    reader->table->is_following = true;
    throng_entity *entity = table_read(reader->table, id, state);
    reader->table->is_following = false;
    if (!entity)
        return;
    if (entity->as_stated)
        restate_under(reader, entity, stream->generation);
    entity->standing = ENTITY_FOLLOWED;
    entity->source = stream->id;
    if (stream->by_squares)
        window_keep_if_own(reader, entity);
    if (window_excludes(reader, stream, entity))
        table_remove(entity);
}

static void apply_destroy(follower *reader, throng_entity *entity, throng_id id, uint32_t handoffs)
{
    follower_bury(reader, id, handoffs);
    if (entity && !is_superseded(entity, handoffs)) {
        entity->destroyed = true;
        table_remove(entity);
    }
}

static void apply_attachment(throng_entity *entity, frame_op op, cursor *in)
{
    attachment_kind kind = take_u8(in);
    uint64_t key = take_varint(in);
    cursor bytes = op == OP_ATTACH ? attachment_take(in, kind) : (cursor){0};
    if (in->failed)
        return;
    if (entity && op == OP_ATTACH)
        entity_attach(entity, kind, key, bytes);
    else if (entity)
        entity_detach(entity, kind, key);
}

static void apply_to_stated(follower *reader, throng_entity *entity, frame_op op, cursor *in)
{
    throng_entity *stated = entity->as_stated;
    if (op == OP_PATCH)
        patch_read(in, stated->words, stated->type->root.words, NULL);
    else
        apply_attachment(stated, op, in);
    stated->reattached.count = 0;
    if (!entity_is_in_range(stated))
        table_remove(entity);
    else if (follower_find(reader, entity->source)->caught_up)
        refresh(reader, entity);
    else
        entity_set_words(entity, 0, stated->words, HEAD_WORDS);
}

static void apply_change(follower *reader, const followed_stream *stream, frame_change *change)
{
    const frame_op op = change->op;
    const throng_id id = change->id;
    cursor *in = &change->operands;
    throng_entity *known = table_find(reader->table, id);
    bool current = known && known->standing == ENTITY_FOLLOWED && known->source == stream->id;
    if (current && known->as_stated && op >= OP_PATCH && op <= OP_DETACH) {
        apply_to_stated(reader, known, op, in);
        return;
    }
    switch (op) {
    case OP_PATCH:
        if (!current)
            break;
        table_note_change(known);
        patch_read(in, known->words, known->type->root.words, known->dirty);
        if (!entity_is_in_range(known))
            table_remove(known);
        break;
    case OP_WHOLE:
        apply_whole(reader, stream, id, in);
        break;
    case OP_ATTACH:
    case OP_DETACH:
        apply_attachment(current ? known : NULL, op, in);
        break;
    case OP_DESTROY:
        apply_destroy(reader, known, id, take_count(in, UINT32_MAX));
        break;
    case OP_MOVED: {
        uint32_t shard = take_count(in, UINT32_MAX);
        /* One that came and went while catching up is history, and was never shown. */
        if (current && !known->slot && !stream->caught_up)
            table_remove(known);
        else if (current)
            follower_note_moved(reader, known, shard);
        break;
    }
    case OP_INWARD:
        if (!is_superseded(known, take_count(in, UINT32_MAX)) && known && stream->border_only &&
            !entity_is_copy(known))
            table_remove(known);
        break;
    case OP_SQUARE: /* Squares do not nest. */
        break;
    }
}

/* Changes wait here for a few turns, while their entities are fetched. */
typedef struct change_queue {
    follower *reader;
    const followed_stream *stream;
    uint32_t added, applied;
    frame_change ring[2 * PREFETCH_AHEAD];
} change_queue;

static void apply_oldest(change_queue *queue)
{
    apply_change(queue->reader, queue->stream,
                 &queue->ring[queue->applied++ % COUNT_OF(queue->ring)]);
}

static void add_change(change_queue *queue, const frame_change *change)
{
    const entity_table *table = queue->reader->table;
    if (queue->added - queue->applied == COUNT_OF(queue->ring))
        apply_oldest(queue);
    table_prefetch(table, change->id);
    const frame_change *halfway =
        &queue->ring[(queue->added + PREFETCH_AHEAD) % COUNT_OF(queue->ring)];
    const throng_entity *entity = table_find(table, halfway->id);
    if (entity)
        entity_prefetch(entity);
    queue->ring[queue->added++ % COUNT_OF(queue->ring)] = *change;
}

static void add_square(change_queue *queue, cursor in)
{
    frame_square square = {.column = unzigzag(take_count(&in, UINT32_MAX))};
    square.row = unzigzag(take_count(&in, UINT32_MAX));
    cursor changes = take_blob(&in);
    if (!window_has_square(queue->reader, queue->stream, square))
        return;
    for (frame_change change = {0}; frame_take_change(&changes, &change);)
        add_change(queue, &change);
}

static void take_stated_squares(follower *reader, followed_stream *stream, cursor in)
{
    while (stream->lacking.count && in.left) {
        uint64_t key = take_u64(&in);
        cursor entities = take_blob(&in);
        if (!key || !id_map_get(&stream->lacking, key))
            continue;
        id_map_remove(&stream->lacking, key);
        while (entities.left)
            apply_whole(reader, stream, take_varint(&entities), &entities);
    }
}

void follower_apply(follower *reader, uint32_t from, const frame *read)
{
    followed_stream *stream = follower_find(reader, from);
    uint32_t generation = MIN(read->head.generation, reader->table->schema->generation);
    if (generation > stream->generation)
        review_stated(reader, stream, generation);
    stream->tick = read->head.tick;
    stream->advanced |= !read->head.is_held_up;
    stream->frames++;
    stream->has_begun = true;
    change_queue queue = {.reader = reader, .stream = stream};
    for (frame_part part = 0; part < (stream->caught_up ? PART_BORDER_KEYFRAME : PART_NEARBY);
         part++) {
        if (stream->border_only && (part == PART_INTERIOR || part == PART_INTERIOR_KEYFRAME))
            continue;
        cursor in = read->parts[part];
        for (frame_change change = {0}; frame_take_change(&in, &change);) {
            if (change.op == OP_SQUARE)
                add_square(&queue, change.operands);
            else
                add_change(&queue, &change);
        }
    }
    while (queue.applied < queue.added)
        apply_oldest(&queue);
    take_stated_squares(reader, stream, read->stated_squares);
}

bool follower_is_behind(const follower *reader, const log_news *news)
{
    frame read;
    return news->kind == NEWS_FRAME && follower_find(reader, news->stream) &&
           frame_read(log_cursor(news->bytes), &read) &&
           read.head.generation > reader->table->schema->generation;
}

bool follower_take(follower *reader, const log_news *news, frame *applied)
{
    followed_stream *stream = follower_find(reader, news->stream);
    uint32_t known = reader->table->schema->generation;
    if (!stream || stream->generation > known)
        return false;
    if (news->kind == NEWS_RESTART) {
        stream->caught_up = false;
        stream->generation = 0;
        lack_nothing(stream);
        set_stream_adrift(reader, stream->id);
    }
    if (news->kind == NEWS_CAUGHT_UP) {
        review_stated(reader, stream, stream->generation);
        stream->caught_up = true;
    }
    if (news->kind != NEWS_FRAME || !frame_read(log_cursor(news->bytes), applied))
        return false;
    if (applied->head.generation > known) {
        stream->generation = applied->head.generation;
        return false;
    }
    follower_apply(reader, stream->id, applied);
    return true;
}

/* An entity waits for as long as any shard is silent or held up: it may be on its way. */
static void age_adrift(follower *reader)
{
    bool all_advanced = true;
    for (uint32_t index = 0; index < reader->streams.count; index++)
        all_advanced &= reader->streams.items[index].advanced;
    for (uint32_t index = 0; all_advanced && index < reader->streams.count; index++)
        reader->streams.items[index].advanced = false;

    uint32_t kept = 0;
    for (uint32_t index = 0; index < reader->adrift.count; index++) {
        throng_entity *entity = table_find(reader->table, reader->adrift.items[index]);
        if (!entity || entity->standing != ENTITY_ADRIFT)
            continue;
        entity->ticks_adrift += all_advanced;
        if (entity->ticks_adrift > MOST_TICKS_ADRIFT)
            table_remove(entity);
        else
            reader->adrift.items[kept++] = entity->id;
    }
    reader->adrift.count = kept;
}

static void count_down(uint32_t *ticks)
{
    *ticks -= *ticks && *ticks != UINT32_MAX;
}

void follower_age(follower *reader)
{
    age_adrift(reader);
    for (uint32_t index = reader->streams.count; index-- > 0;) {
        followed_stream *stream = &reader->streams.items[index];
        if (stream->ticks_left == 0) {
            follower_drop(reader, stream->id);
            continue;
        }
        count_down(&stream->ticks_left);
        count_down(&stream->whole_ticks_left);
    }
    if (reader->squares.count && reader->age % TRIM_TICKS == 0)
        window_trim(reader);
    if (++reader->age % GRAVE_TICKS == 0) {
        free(reader->graves[1].entries);
        reader->graves[1] = reader->graves[0];
        reader->graves[0] = (id_map){0};
    }
}

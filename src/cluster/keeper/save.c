/* Writing a cut to the store, in one transaction. */
#include "cluster/keeper/state.h"

#include "base/compress.h"
#include "base/error.h"
#include "model/entities/family.h"

static uint64_t write_families(const kept_stream *stream, buffer *out)
{
    uint64_t count = 0;
    entity_list family = {0};
    TABLE_EACH (&stream->table, entity) {
        if (entity->standing != ENTITY_FOLLOWED || entity_wide(entity, HEAD_PARENT))
            continue;
        family.count = 0;
        family_list(entity, &family);
        uint32_t start = message_begin(out, ROUTE_HANDOFF, MESSAGE_HANDOFF, HOME_SHARD, 0);
        family_write(&family, 0, out);
        message_end(out, start);
        count += family.count;
    }
    free(family.items);
    return count;
}

/* Clients and the keeper repeat some messages for themselves. */
static bool is_worth_saving(const message *unread)
{
    return unread->route != ROUTE_INPUT && unread->kind != MESSAGE_FETCHED &&
           unread->kind != MESSAGE_STORED && (unread->kind != MESSAGE_DELIVERY || unread->from);
}

/* An inbox keeps copies of messages that have followed their entity elsewhere. As the shard would,
   this skips those. */
static void write_unread(const kept_stream *stream, buffer *out)
{
    id_map arriving = {0};
    cursor inbox = stream->unread;
    for (message unread; message_read(&inbox, &unread);) {
        bool is_handoff = unread.route == ROUTE_HANDOFF;
        cursor ids = is_handoff ? family_begin(unread.body).ids : (cursor){0};
        for (throng_id id; (id = take_u64(&ids));)
            id_map_put(&arriving, id, out);
        const throng_entity *to = table_find(&stream->table, unread.to);
        bool is_here = (to && to->standing == ENTITY_FOLLOWED) || id_map_get(&arriving, unread.to);
        if (is_handoff || (is_here && is_worth_saving(&unread)))
            put_bytes(out, unread.whole.at, unread.whole.left);
    }
    free(arriving.entries);
}

static void store_message(throng_keeper *keeper, uint64_t serial, const message *held)
{
    g_autofree char *id = g_strdup_printf("%016lx-%lu", keeper->plan.run, serial);
    if (held->kind == MESSAGE_REQUEST)
        requests_store(keeper, id, backend_message_read(held->body));
    else if (held->kind == MESSAGE_DELIVERY)
        deliveries_put_back(keeper, backend_message_read(held->body));
    else if (held->kind == MESSAGE_STRANDED)
        deliveries_keep_stranded(keeper, id, held->body);
}

/* Avatars go first, since the rest may be for them. */
static void store_unstored(throng_keeper *keeper, const throng_entity *directory, uint64_t stored)
{
    attachment_span unstored = entity_attachments(directory, ATTACHED_UNSTORED);
    message held;
    for (uint32_t index = 0; index < unstored.count; index++) {
        if (listing_read_unstored(&unstored.items[index], &held) > stored &&
            held.kind == MESSAGE_DEPARTED)
            visitors_store_departure(keeper, held.body);
    }
    for (uint32_t index = 0; index < unstored.count; index++) {
        uint64_t serial = listing_read_unstored(&unstored.items[index], &held);
        if (serial > stored)
            store_message(keeper, serial, &held);
    }
}

typedef struct world_image {
    buffer bytes;
    bool is_too_large; /* To be read again. */
    uint64_t tick, entities;
    uint64_t progress; /* Rises from each cut of a run to the next. */
} world_image;

static world_image make_image(const throng_keeper *keeper)
{
    world_image image = {.progress = keeper->layouts.tail};
    buffer messages = {0};
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        const kept_stream *stream = keeper->streams.items[index];
        image.entities += write_families(stream, &messages);
        image.tick = MAX(image.tick, stream->reader.streams.items->tick);
        image.progress += stream->id == HOME_SHARD ? stream->tail : 0;
        write_unread(stream, &messages);
    }
    image.is_too_large = messages.count > COMPRESS_MAX_BYTES;
    if (!image.is_too_large)
        compress_bytes(cursor_over(messages.items, messages.count), &image.bytes);
    free(messages.items);
    return image;
}

static bool write_image(throng_keeper *keeper, const world_image *image, throng_error *error)
{
    if (image->is_too_large)
        return error_set(error, THRONG_FAILED, "the world is over the limit of 2 GiB for a save");
    store *kept = keeper->kept;
    transaction_begin(keeper, STORE_WRITE);
    store_rows *row =
        STORE_QUERY(kept, "SELECT progress, stored FROM worlds WHERE name = $1", keeper->world);
    /* While one director takes over from another, both may save. */
    if (!store_next(row) || (uint64_t)store_integer(row, 0) > image->progress)
        return transaction_commit(keeper, error);
    const throng_entity *directory = tracking_directory(keeper);
    uint64_t stored = store_integer(row, 1);
    deliveries_mark_done(keeper, listing_counter(directory, COUNTER_DELIVERED), image->tick);
    store_unstored(keeper, directory, stored);
    STORE_RUN(kept,
              "UPDATE worlds SET saves = saves + 1, progress = $2, stored = $3, tick = $4, "
              "id_block = CASE WHEN id_block > $5 THEN id_block ELSE $5 END WHERE name = $1",
              keeper->world, sql_integer((int64_t)image->progress),
              sql_integer((int64_t)listing_counter(directory, COUNTER_SERIAL)),
              sql_integer((int64_t)image->tick),
              sql_integer(keeper->plan.first_id_block + layout_id_blocks(&keeper->plan)));
    STORE_RUN(kept,
              "INSERT INTO world_saves VALUES ($1, $2, $3) ON CONFLICT (world) "
              "DO UPDATE SET saved_at = excluded.saved_at, messages = excluded.messages",
              keeper->world, sql_integer((int64_t)keeper->unix_us),
              sql_blob(image->bytes.items, image->bytes.count));
    return transaction_commit(keeper, error);
}

void save_cut(throng_keeper *keeper)
{
    keeper_status *status = &keeper->status;
    world_image image = make_image(keeper);
    if (write_image(keeper, &image, &status->problem)) {
        status->problem.code = 0;
        status->saves++;
        status->saved_us = keeper->unix_us;
        status->saved_tick = image.tick;
        status->saved_entities = image.entities;
        status->saved_bytes = image.bytes.count;
        keeper->done = listing_counter(tracking_directory(keeper), COUNTER_DELIVERED);
        keeper->next_request_us = 0;
    } else {
        status->failures++;
    }
    free(image.bytes.items);
}

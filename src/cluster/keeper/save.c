/* Writing a cut to the store, in one transaction. */
#include "cluster/keeper/state.h"

#include "base/compress.h"
#include "base/error.h"
#include "model/entities/family.h"

static uint64_t write_families(const shard_copy *stream, buffer *out)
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

/* What a mirror sent means nothing to the next run. */
static void write_in_flight(const throng_keeper *keeper, buffer *out)
{
    cursor in_flight = cursor_over(keeper->in_flight.items, keeper->in_flight.count);
    for (message each; message_read(&in_flight, &each);) {
        if (each.route != ROUTE_INPUT)
            put_bytes(out, each.whole.at, each.whole.left);
    }
}

static void store_message(throng_keeper *keeper, uint64_t serial, const message *held)
{
    g_autofree char *id = g_strdup_printf("%016lx-%lu", keeper->plan.run, serial);
    if (held->kind == MESSAGE_REQUEST)
        requests_store(keeper, id, backend_message_read(held->body));
    else if (held->kind == MESSAGE_DELIVERY)
        deliveries_put_back(keeper, id, backend_message_read(held->body));
    else if (held->kind == MESSAGE_FAULT)
        fault_rows_store(keeper, held->body);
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
    world_image image = {.progress = keeper->layout_number};
    buffer messages = {0};
    for (uint32_t index = 0; index < keeper->streams.count; index++) {
        const shard_copy *copy = &keeper->streams.items[index]->copy;
        image.entities += write_families(copy, &messages);
        image.tick = MAX(image.tick, copy->head.tick);
        image.progress += copy->id == HOME_SHARD ? copy->number : 0;
    }
    write_in_flight(keeper, &messages);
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
    deliveries_mark_done(keeper, image->tick);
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
        keeper->done = deliveries_count_settled(keeper);
        keeper->next_request_us = 0;
    } else {
        status->failures++;
    }
    free(image.bytes.items);
}

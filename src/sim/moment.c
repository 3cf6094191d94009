/* An avatar that leaves is in a message, then at its desk, then in the store, and a copy stays
   behind in the last two. So is an event that follows it. Only the newest counts. */
#include "sim/moment.h"

#include "base/error.h"
#include "cluster/keeper/chains.h"
#include "cluster/tables/held.h"
#include "cluster/tables/tables.h"
#include "model/entities/family.h"
#include "model/entities/listing.h"
#include "model/schema/payload.h"
#include "model/wire/backend_message.h"

typedef struct gathering {
    world_moment *moment;
    const schema *schema;
    const world_ledger *ledger;
    id_map departing; /* By character. A world that has just been restored has no record of them. */
    throng_id doubled; /* An entity that it met twice, or 0. */
} gathering;

static void add_event(gathering *all, throng_id to, throng_id from, cursor payload)
{
    word_list read = {0};
    const schema_type *type = payload_read(all->schema, &payload, &read, NULL);
    uint32_t *words = read.items;
    if (!type || type->role != ROLE_EVENT) {
        free(words);
        return;
    }
    *ARRAY_PUSH(all->moment->types.items[type->index].events) =
        (throng_event){.type = type->index, .to = to, .from = from, .words = words};
}

static void add_entity(gathering *all, throng_entity *entity)
{
    if (id_map_get(&all->moment->by_id, entity->id))
        all->doubled = entity->id;
    id_map_put(&all->moment->by_id, entity->id, entity);
    /* Game code does not meet a new avatar before its join. */
    if (!entity_wide(entity, HEAD_SESSION) && entity_attachment(entity, ATTACHED_ACCOUNT, 0))
        return;
    *ARRAY_PUSH(all->moment->types.items[entity->type->index].entities) = entity;
    attachment_span timers = entity_attachments(entity, ATTACHED_TIMER);
    for (uint32_t index = 0; index < timers.count; index++) {
        cursor timer = attachment_bytes(&timers.items[index]);
        take_varint(&timer);
        take_varint(&timer);
        add_event(all, entity->id, entity->id, timer);
    }
}

static void add_family(gathering *all, cursor bytes)
{
    for (family_reader family = family_begin(bytes); family.ids.left;) {
        throng_id id = take_u64((cursor[]){family.ids});
        throng_entity *member = id_map_get(&all->moment->by_id, id)
                                    ? NULL
                                    : family_next(&family, &all->moment->unowned);
        if (!member) {
            all->doubled = id;
            return;
        }
        add_entity(all, member);
    }
}

static const post_records *desk_of(const gathering *all, uint64_t account)
{
    return &ledger_shard(all->ledger, layout_directory_of(&all->ledger->plan, desk_for(account)))
                ->records;
}

static throng_id avatar_of(const gathering *all, const char *account)
{
    uint64_t hash = listing_hash_account(account);
    return desk_find_avatar(desk_of(all, hash), hash);
}

static void add_delivery(gathering *all, const backend_message *delivery)
{
    bool is_for_avatar = *delivery->account && !delivery->for_member;
    add_event(all, is_for_avatar ? avatar_of(all, delivery->account) : delivery->entity,
              delivery->missed, delivery->payload);
}

static void add_message(gathering *all, message sent)
{
    message returned;
    game_fault fault;
    if (sent.route == ROUTE_HANDOFF) {
        add_family(all, sent.body);
    } else if (sent.kind == MESSAGE_DEPARTED) {
        character_key key;
        take_text(&sent.body, key.text, sizeof key.text);
        id_map_put(&all->departing, listing_hash_account(key.text), all);
        add_family(all, sent.body);
    } else if (sent.kind == MESSAGE_EVENT || sent.kind == MESSAGE_GROUP_EVENT ||
               sent.kind == MESSAGE_REFUSED) {
        add_event(all, sent.to, sent.from, sent.body);
    } else if (sent.kind == MESSAGE_STRANDED && message_read(&sent.body, &returned)) {
        add_message(all, returned);
    } else if (sent.kind == MESSAGE_FAULT) {
        if (fault_read(sent.body, &fault) && fault.state == FAULT_KEPT && !fault.is_in_world)
            add_event(all, fault.call.entity, fault.from, fault.payload);
    } else if (sent.kind == MESSAGE_DELIVERY) {
        const backend_message delivery = backend_message_read(sent.body);
        add_delivery(all, &delivery);
    }
}

static bool add_in_flight(gathering *all, const world_ledger *ledger)
{
    buffer messages = {0};
    g_autofree cut_part *parts = g_new(cut_part, ledger->shards.count);
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        const shard_copy *copy = ledger->shards.items[index];
        parts[index] = (cut_part){copy->id, copy->head.revision, &copy->records};
    }
    bool is_whole =
        cut_write_messages(&ledger->plan, parts, ledger->shards.count, &messages) == CUT_WHOLE;
    cursor rest = cursor_over(messages.items, messages.count);
    for (message each; is_whole && message_read(&rest, &each);)
        add_message(all, each);
    free(messages.items);
    return is_whole;
}

/* Takes a character's key. */
static bool is_in_world(const gathering *all, const char *key)
{
    char account[MAX_ACCOUNT_BYTES + 1];
    uint32_t character = character_key_read(key, account);
    uint64_t hash = listing_hash_account(account);
    return desk_find_avatar(desk_of(all, hash), hash) &&
           character_number(desk_find_visit(desk_of(all, hash), hash).character) == character;
}

static bool has_come_back(const gathering *all, cursor departure)
{
    character_key key;
    take_text(&departure, key.text, sizeof key.text);
    return is_in_world(all, key.text);
}

static void add_held(gathering *all, const shard_copy *shard, const saved_parts *saved,
                     held_changes *changes)
{
    uint64_t stored = 0;
    for (uint32_t index = 0; index < saved->count; index++)
        stored = saved->items[index].shard == shard->id ? saved->items[index].serial : stored;
    held_changes_list(&shard->records, stored, changes);
    RECORDS_EACH (&shard->records, RECORD_HELD, key) {
        message held;
        uint64_t serial = desk_read_held(&shard->records, key, &held);
        if (held.kind == MESSAGE_DEPARTED ? !has_come_back(all, held.body) : serial > stored)
            add_message(all, held);
    }
}

static void add_stored_avatars(gathering *all, store *kept, sql_value world)
{
    store_rows *rows = STORE_QUERY(
        kept, "SELECT account, family FROM world_avatars WHERE world = $1 ORDER BY account", world);
    while (store_next(rows)) {
        const char *key = store_text(rows, 0);
        if (!is_in_world(all, key) && !id_map_get(&all->departing, listing_hash_account(key)))
            add_family(all, store_blob(rows, 1));
    }
}

static void add_stored_deliveries(gathering *all, store *kept, sql_value world)
{
    store_rows *rows = STORE_QUERY(
        kept,
        "SELECT entity, for_member, missed, payload, account FROM world_deliveries WHERE world = "
        "$1 "
        "AND done_at IS NULL AND (sequence IS NULL OR sequence > $2) ORDER BY number",
        world,
        sql_integer(
            (int64_t)listing_counter(ledger_find(all->ledger, DIRECTORY_ID), COUNTER_DELIVERED)));
    while (store_next(rows)) {
        backend_message delivery = {.entity = store_integer(rows, 0),
                                    .for_member = store_integer(rows, 1),
                                    .missed = store_integer(rows, 2),
                                    .payload = store_blob(rows, 3)};
        g_strlcpy(delivery.account, store_text(rows, 4), sizeof delivery.account);
        add_delivery(all, &delivery);
    }
}

static void add_kept_events(gathering *all, store *kept, sql_value world)
{
    store_rows *rows = STORE_QUERY(kept,
                                   "SELECT entity, sender, payload FROM world_faults "
                                   "WHERE world = $1 AND length(payload) > 0 ORDER BY number",
                                   world);
    while (store_next(rows))
        add_event(all, store_integer(rows, 0), store_integer(rows, 1), store_blob(rows, 2));
}

static void add_rows(gathering *all, const world_tables *tables, const schema_table *table,
                     const held_changes *changes)
{
    const table_shape shape = table_shape_of(all->schema, table);
    buffer rows = {0};
    tables_list(tables, table, NULL, changes->items, changes->count, &rows);
    for (cursor rest = bytes_of(&rows); rest.left;) {
        answer_words *answer = memory_new(shape.answer->root.words, sizeof(uint32_t));
        *answer = (answer_words){.status = STATUS_DONE, .carries_row = true};
        row_read(&shape, take_blob(&rest), answer->row);
        *ARRAY_PUSH(all->moment->types.items[table->answer].rows) =
            (throng_event){.type = table->answer, .words = (uint32_t *)answer};
    }
    free(rows.items);
}

static bool add_stored(gathering *all, store *kept, sql_value world, throng_error *error)
{
    store_begin(kept, STORE_READ);
    saved_parts saved = {0};
    if (store_next(STORE_QUERY(kept, "SELECT 1 FROM worlds WHERE name = $1 AND run = $2", world,
                               sql_integer((int64_t)all->ledger->plan.run))))
        chains_list(kept, world, &saved);
    held_changes changes = {0};
    for (uint32_t index = 0; index < all->ledger->shards.count; index++)
        add_held(all, all->ledger->shards.items[index], &saved, &changes);
    const world_tables tables = {kept, (const char *)world.bytes.at, all->schema};
    for (uint32_t index = 0; index < all->schema->tables.count; index++)
        add_rows(all, &tables, &all->schema->tables.items[index], &changes);
    free(changes.items);
    free(saved.items);
    add_stored_avatars(all, kept, world);
    add_stored_deliveries(all, kept, world);
    add_kept_events(all, kept, world);
    return store_commit(kept, error);
}

bool moment_take(world_moment *moment, const world_ledger *ledger, store *kept, const char *world,
                 throng_error *error)
{
    moment_release(moment);
    moment->unowned.schema = ledger->schema;
    ARRAY_RESERVE(moment->types, ledger->schema->builtin.index + 1);
    moment->types.count = ledger->schema->builtin.index + 1;
    gathering all = {moment, ledger->schema, ledger};
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        TABLE_EACH (&ledger->shards.items[index]->table, entity) {
            if (entity->standing == ENTITY_FOLLOWED)
                add_entity(&all, entity);
        }
    }
    bool is_cut = add_in_flight(&all, ledger);
    bool ok = is_cut && add_stored(&all, kept, sql_text(world), error);
    free(all.departing.entries);
    if (!is_cut)
        return error_set(error, THRONG_FAILED,
                         "the shards disagree on the batches that have passed between them");
    if (!ok)
        return false;
    for (uint32_t type = 0; type < moment->types.count; type++) {
        entity_list *entities = &moment->types.items[type].entities;
        table_sort(entities->items, entities->count);
    }
    return !all.doubled || error_set(error, THRONG_FAILED,
                                     "entity %" G_GUINT64_FORMAT " is in two places", all.doubled);
}

void moment_release(world_moment *moment)
{
    for (uint32_t type = 0; type < moment->types.count; type++) {
        moment_part *part = &moment->types.items[type];
        for (uint32_t index = 0; index < part->events.count; index++)
            g_free((void *)part->events.items[index].words);
        for (uint32_t index = 0; index < part->rows.count; index++)
            free((void *)part->rows.items[index].words);
        free(part->rows.items);
        free(part->events.items);
        free(part->entities.items);
    }
    free(moment->types.items);
    free(moment->by_id.entries);
    table_release(&moment->unowned);
    *moment = (world_moment){0};
}

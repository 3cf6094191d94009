#include "sim/audit.h"

#include "base/error.h"
#include "model/entities/family.h"
#include "model/wire/patch.h"

enum { MOST_TICKS_APART = 5 };

typedef struct count {
    const schema *schema;
    id_map holders; /* Of each entity. */
    uint64_t gold;
    throng_error *error;
} count;

static uint32_t field_of(const schema_type *type, const uint32_t *words, const char *name)
{
    const schema_field *field = schema_find_child(&type->root, name, strlen(name));
    return field ? words[field->offset] : 0;
}

static bool count_entity(count *tally, ledger_shard *shard, const throng_entity *entity)
{
    const ledger_shard *other = id_map_get(&tally->holders, entity->id);
    if (other)
        return error_set(tally->error, THRONG_FAILED,
                         "entity %" G_GUINT64_FORMAT " is owned by shard %u and by shard %u",
                         entity->id, other->id, shard->id);
    id_map_put(&tally->holders, entity->id, shard);
    tally->gold += field_of(entity->type, entity->words, "gold");
    return !field_of(entity->type, entity->words, "faults") ||
           error_set(tally->error, THRONG_FAILED,
                     "entity %" G_GUINT64_FORMAT
                     " missed a name, or had an input or event lost, doubled or out of order",
                     entity->id);
}

static bool count_handoff(count *tally, ledger_shard *shard, cursor body)
{
    entity_table arriving = {.schema = tally->schema};
    bool ok = true;
    for (family_reader family = family_begin(body); ok && family.ids.left;)
        ok = count_entity(tally, shard, family_next(&family, &arriving));
    table_release(&arriving);
    return ok;
}

static void count_payment(count *tally, cursor payload)
{
    const schema_type *type = &tally->schema->types.items[take_varint(&payload)];
    uint32_t words[4];
    patch_read_whole(&payload, words, COUNT_OF(words));
    tally->gold += field_of(type, words, "gold");
}

static bool count_shard(count *tally, ledger_shard *shard)
{
    TABLE_EACH (&shard->table, entity) {
        if (entity->standing == ENTITY_FOLLOWED && !count_entity(tally, shard, entity))
            return false;
    }
    for (uint32_t index = 0; index < shard->unread.count; index++) {
        cursor batch = log_cursor(shard->unread.items[index].bytes);
        for (message unread; message_read(&batch, &unread);) {
            if (unread.route == ROUTE_HANDOFF && !count_handoff(tally, shard, unread.body))
                return false;
            /* If its entity has been handed off, this is a copy, and the message went with it. */
            if (unread.kind == MESSAGE_EVENT && id_map_get(&tally->holders, unread.to) == shard)
                count_payment(tally, unread.body);
        }
    }
    return true;
}

bool audit_ledger(const world_ledger *ledger, uint64_t *gold, throng_error *error)
{
    count tally = {.schema = ledger->schema, .error = error};
    bool ok = true;
    for (uint32_t index = 0; ok && index < ledger->shards.count; index++)
        ok = count_shard(&tally, ledger->shards.items[index]);
    free(tally.holders.entries);
    *gold = *gold ? *gold : tally.gold;
    return ok && (tally.gold == *gold ||
                  error_set(error, THRONG_FAILED,
                            "there is %" G_GUINT64_FORMAT " gold, not %" G_GUINT64_FORMAT,
                            tally.gold, *gold));
}

static bool audit_pair(const layout_shard *a, const layout_shard *b, throng_error *error)
{
    if (a->id_offset < b->id_offset + b->id_count && b->id_offset < a->id_offset + a->id_count)
        return error_set(error, THRONG_FAILED, "shards %u and %u may give the same ids", a->id,
                         b->id);
    bool are_open_zones =
        a->role == SHARD_ZONE && b->role == SHARD_ZONE && !a->closing && !b->closing;
    if (are_open_zones && rectangle_meets(a->region, b->region) &&
        !rectangle_equal(a->region, b->region))
        return error_set(error, THRONG_FAILED, "zones %u and %u overlap", a->id, b->id);
    return true;
}

bool audit_layout(const layout *plan, throng_error *error)
{
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        for (uint32_t earlier = 0; earlier < index; earlier++) {
            if (!audit_pair(&plan->shards.items[earlier], &plan->shards.items[index], error))
                return false;
        }
    }
    return true;
}

static uint64_t tick_of(const ledger_shard *shard)
{
    return follower_find(&shard->reader, shard->id)->tick;
}

bool audit_time(const world_ledger *ledger, uint64_t latest_tick, throng_error *error)
{
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        const ledger_shard *shard = ledger->shards.items[index];
        if (tick_of(shard) > latest_tick)
            return error_set(error, THRONG_FAILED,
                             "shard %u is %" G_GUINT64_FORMAT " ticks early, and so are its timers",
                             shard->id, tick_of(shard) - latest_tick);
    }
    return true;
}

bool audit_in_step(const world_ledger *ledger)
{
    uint64_t oldest = UINT64_MAX;
    uint64_t newest = 0;
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        oldest = MIN(oldest, tick_of(ledger->shards.items[index]));
        newest = MAX(newest, tick_of(ledger->shards.items[index]));
    }
    return newest - oldest <= MOST_TICKS_APART;
}

static bool audit_receipts(throng_client *client, witness *seen, throng_error *error)
{
    for (throng_value receipt; (receipt = throng_client_next_event(client)).field;) {
        if (throng_value_number(receipt, "number") != ++seen->receipts)
            return error_set(error, THRONG_FAILED, "a player got receipt %.0f in place of %u",
                             throng_value_number(receipt, "number"), seen->receipts);
    }
    return true;
}

/* The view covers the open world. So unless the player has teleported or rejoined, only another
   player may leave it. */
static bool audit_view(stand_player *player, witness *seen, throng_error *error)
{
    throng_client *client = player->client;
    uint32_t teleports = throng_client_teleports(client, seen->avatar);
    bool same_view = seen->connections == player->connections && seen->teleports == teleports;
    for (uint32_t index = 0; same_view && index < seen->in_view.count; index++) {
        if (!throng_client_entity(client, seen->in_view.items[index]).field)
            return error_set(error, THRONG_FAILED,
                             "a player saw entity %" G_GUINT64_FORMAT " flicker",
                             seen->in_view.items[index]);
    }
    seen->connections = player->connections;
    seen->teleports = teleports;
    seen->in_view.count = 0;
    throng_id id;
    for (uint32_t index = 0; (id = throng_client_entity_at(client, index)); index++) {
        throng_value entity = throng_client_entity(client, id);
        uint32_t age = (uint32_t)throng_value_number(entity, "age");
        if (age < GPOINTER_TO_UINT(id_map_get(&seen->ages, id)))
            return error_set(error, THRONG_FAILED,
                             "a player saw entity %" G_GUINT64_FORMAT " go back in time", id);
        if (age)
            id_map_put(&seen->ages, id, GUINT_TO_POINTER(age));
        if (age && (id == seen->avatar || !throng_value_number(entity, "is_player")))
            *ARRAY_PUSH(seen->in_view) = id;
    }
    return true;
}

bool audit_player(stand_player *player, witness *seen, throng_error *error)
{
    throng_client *client = player->client;
    if (throng_client_count(client, THRONG_COUNT_MALFORMED) || !player->wants_to_play)
        return error_set(error, THRONG_FAILED, "a player was cut off: %s",
                         throng_client_reason(client));
    uint64_t snapshots = throng_client_count(client, THRONG_COUNT_SNAPSHOTS);
    if (throng_client_state(client) != THRONG_CLIENT_PLAYING || snapshots == seen->snapshots)
        return true;
    if (seen->avatar && throng_client_avatar(client) != seen->avatar)
        return error_set(error, THRONG_FAILED, "a player came back to another avatar");
    if (throng_client_tick(client) < seen->tick)
        return error_set(error, THRONG_FAILED, "a player saw the tick go back");
    seen->snapshots = snapshots;
    seen->avatar = throng_client_avatar(client);
    seen->tick = throng_client_tick(client);
    return audit_receipts(client, seen, error) && audit_view(player, seen, error);
}

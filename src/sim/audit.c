#include "sim/audit.h"

#include "base/error.h"
#include "sim/moment.h"

enum { MOST_TICKS_APART = 5, VIEW_CHANGE_TICKS = 50 };

static uint32_t field_of(const schema_type *type, const uint32_t *words, const char *name)
{
    const schema_field *field = schema_find_child(&type->root, name, strlen(name));
    return field ? words[field->offset] : 0;
}

static void add_wealth(market_wealth *wealth, const schema_type *type, const uint32_t *words)
{
    wealth->gold += field_of(type, words, "gold");
    wealth->beads += field_of(type, words, "beads");
}

static bool count_part(const moment_part *part, const schema_type *type, market_wealth *wealth,
                       throng_error *error)
{
    for (uint32_t index = 0; index < part->events.count; index++)
        add_wealth(wealth, type, part->events.items[index].words);
    for (uint32_t index = 0; index < part->entities.count; index++) {
        const throng_entity *entity = part->entities.items[index];
        add_wealth(wealth, type, entity->words);
        if (field_of(type, entity->words, "faults"))
            return error_set(
                error, THRONG_FAILED,
                "entity %" G_GUINT64_FORMAT " missed a name, or had an input or event "
                "lost, doubled, out of order or wrongly returned, or was not migrated once",
                entity->id);
    }
    return true;
}

bool audit_ledger(const world_ledger *ledger, const test_stand *stand, market_wealth *first,
                  throng_error *error)
{
    const loaded_game *game = stand->options.game;
    world_moment moment = {0};
    market_wealth now = {0};
    bool ok = moment_take(&moment, ledger, stand->options.kept, game->name, error);
    for (uint32_t type = 0; ok && type < ledger->schema->types.count; type++)
        ok = count_part(&moment.types.items[type], &ledger->schema->types.items[type], &now, error);
    moment_release(&moment);
    *first = first->gold ? *first : now;
    return ok && ((now.gold == first->gold && now.beads == first->beads) ||
                  error_set(error, THRONG_FAILED,
                            "there are %" G_GUINT64_FORMAT " coins and %" G_GUINT64_FORMAT
                            " beads, not %" G_GUINT64_FORMAT " of each",
                            now.gold, now.beads, first->gold));
}

bool audit_nothing_is_kept(const world_ledger *ledger, const test_stand *stand)
{
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        TABLE_EACH (&ledger->shards.items[index]->table, entity) {
            if (entity->standing == ENTITY_FOLLOWED &&
                entity_attachments(entity, ATTACHED_HELD).count)
                return false;
        }
    }
    store *kept = stand->options.kept;
    store_begin(kept, STORE_READ);
    bool has_any = store_next(
        STORE_QUERY(kept, "SELECT 1 FROM world_faults WHERE state = $1", sql_integer(FAULT_KEPT)));
    store_abandon(kept);
    return !has_any;
}

static bool audit_pair(const layout_shard *a, const layout_shard *b, throng_error *error)
{
    if (a->id_offset < b->id_offset + b->id_count && b->id_offset < a->id_offset + a->id_count)
        return error_set(error, THRONG_FAILED, "shards %u and %u may give the same ids", a->id,
                         b->id);
    bool are_open_zones =
        a->role == SHARD_ZONE && b->role == SHARD_ZONE && !a->closing && !b->closing;
    if (are_open_zones && a->instance == b->instance && rectangle_meets(a->region, b->region) &&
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

bool audit_time(const world_ledger *ledger, uint64_t latest_tick, throng_error *error)
{
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        const shard_copy *shard = ledger->shards.items[index];
        if (shard->head.tick > latest_tick)
            return error_set(error, THRONG_FAILED,
                             "shard %u is %" G_GUINT64_FORMAT " ticks early, and so are its timers",
                             shard->id, shard->head.tick - latest_tick);
    }
    return true;
}

bool audit_in_step(const world_ledger *ledger)
{
    uint64_t oldest = UINT64_MAX;
    uint64_t newest = 0;
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        oldest = MIN(oldest, ledger->shards.items[index]->head.tick);
        newest = MAX(newest, ledger->shards.items[index]->head.tick);
    }
    return newest - oldest <= MOST_TICKS_APART;
}

static bool audit_receipts(throng_client *client, witness *seen, throng_error *error)
{
    for (throng_value receipt; (receipt = throng_client_next_event(client)).field;) {
        uint32_t number = (uint32_t)throng_value_number(receipt, "number");
        if (number >> 16 < seen->receipts >> 16)
            continue;
        seen->receipts++;
        if (number != seen->receipts)
            return error_set(error, THRONG_FAILED, "a player got receipt %u in place of %u", number,
                             seen->receipts);
    }
    return true;
}

void audit_note_instance(const world_ledger *ledger, witness *seen)
{
    for (uint32_t index = 0; seen->avatar && index < ledger->shards.count; index++) {
        const shard_copy *shard = ledger->shards.items[index];
        const throng_entity *avatar = table_find(&shard->table, seen->avatar);
        if (avatar && entity_wide(avatar, HEAD_INSTANCE))
            seen->instance_tick = MAX(seen->instance_tick, shard->head.tick);
    }
}

/* The view covers the open world. So unless the player has rejoined or been in an instance, only
   another player may leave it. A change of view may come in parts, of which some are lost. */
static bool audit_view(stand_player *player, witness *seen, throng_error *error)
{
    throng_client *client = player->client;
    bool same_view = seen->connections == player->connections &&
                     (!seen->instance_tick || seen->tick > seen->instance_tick + VIEW_CHANGE_TICKS);
    for (uint32_t index = 0; same_view && index < seen->in_view.count; index++) {
        if (!throng_client_entity(client, seen->in_view.items[index]).field)
            return error_set(error, THRONG_FAILED,
                             "a player saw entity %" G_GUINT64_FORMAT " flicker",
                             seen->in_view.items[index]);
    }
    bool has_reconnected = seen->connections != player->connections;
    if (has_reconnected) {
        free(seen->stated.entries);
        seen->stated = (id_map){0};
    }
    seen->connections = player->connections;
    seen->in_view.count = 0;
    throng_id id;
    for (uint32_t index = 0; (id = throng_client_entity_at(client, index)); index++) {
        throng_value entity = throng_client_entity(client, id);
        uint32_t age = (uint32_t)throng_value_number(entity, "age");
        if (age < GPOINTER_TO_UINT(id_map_get(&seen->ages, id)))
            return error_set(error, THRONG_FAILED,
                             "a player saw entity %" G_GUINT64_FORMAT " go back in time", id);
        if (!has_reconnected && age > GPOINTER_TO_UINT(id_map_get(&seen->ages, id)))
            id_map_put(&seen->stated, id, seen);
        if (age)
            id_map_put(&seen->ages, id, GUINT_TO_POINTER(age));
        if (id_map_get(&seen->stated, id) &&
            (id == seen->avatar || !throng_value_number(entity, "is_player")))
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

/* Reading entities, whichever scribe has them. */
#include "cluster/keeper/state.h"

enum { ASK_AGAIN_US = 300000, LOOK_LIFE_US = 3000000 };

const shard_copy *looks_home(const throng_keeper *keeper)
{
    const shard_copy *copy;
    for (uint32_t index = 0; (copy = scribe_shard_at(keeper->scribe, index)); index++) {
        if (copy->id == HOME_SHARD)
            return copy;
    }
    return NULL;
}

const throng_entity *looks_directory(const throng_keeper *keeper)
{
    const shard_copy *home = looks_home(keeper);
    return home && home->head.tick ? table_find(&home->table, DIRECTORY_ID) : NULL;
}

static pending_look *begin_look(throng_keeper *keeper, entity_query query)
{
    pending_look *look = g_new(pending_look, 1);
    keeper->last_look++;
    *look = (pending_look){.query = query,
                           .number = keeper->order.term << 32 | (uint32_t)keeper->last_look,
                           .began_us = keeper->now_us,
                           .seen.schema = keeper->game->schema};
    for (uint32_t index = 1; index < keeper->crew.count; index++) {
        if (keeper->crew.items[index].is_working)
            *ARRAY_PUSH(look->awaited) = keeper->crew.items[index].id;
    }
    *ARRAY_PUSH(keeper->looks) = look;
    return look;
}

static void ask(const throng_keeper *keeper, pending_look *look)
{
    buffer body = {0};
    put_u64(&body, look->number);
    put_u64(&body, keeper->order.division);
    put_bytes(&body, &look->query, sizeof look->query);
    for (uint32_t index = 0; index < look->awaited.count; index++)
        push_message(keeper->link, look->awaited.items[index], MESSAGE_LOOK, KEEPER_ADDRESS,
                     cursor_over(body.items, body.count));
    free(body.items);
    look->asked_us = keeper->now_us;
}

bool keeper_look(throng_keeper *keeper, entity_query query)
{
    if (!scribe_is_caught_up(keeper->scribe))
        return false;
    if (keeper->crew.count <= 1 || (!query.id && !query.limit))
        return true;
    pending_look *look = NULL;
    for (uint32_t index = 0; !look && index < keeper->looks.count; index++) {
        if (memcmp(&keeper->looks.items[index]->query, &query, sizeof query) == 0)
            look = keeper->looks.items[index];
    }
    look = look ? look : begin_look(keeper, query);
    if (!look->asked_us || keeper->now_us - look->asked_us >= ASK_AGAIN_US)
        ask(keeper, look);
    look->is_used = !look->awaited.count;
    return look->is_used;
}

static void take_entities(pending_look *look, cursor body)
{
    entity_table probe = {look->seen.schema};
    while (body.left) {
        throng_id id = take_u64(&body);
        entity_standing standing = take_u8(&body) ? ENTITY_FOLLOWED : ENTITY_ADRIFT;
        cursor state = take_blob(&body);
        throng_entity *given = table_read(&probe, id, state);
        if (!given)
            continue;
        given->standing = standing;
        throng_entity *kept = scribe_later_of(table_find(&look->seen, id), given) == given
                                  ? table_read(&look->seen, id, state)
                                  : NULL;
        if (kept)
            kept->standing = standing;
    }
    table_release(&probe);
}

void looks_take_answer(throng_keeper *keeper, const message *arrived)
{
    cursor body = arrived->body;
    uint64_t number = take_u64(&body);
    for (uint32_t index = 0; index < keeper->looks.count; index++) {
        pending_look *look = keeper->looks.items[index];
        for (uint32_t at = look->awaited.count; look->number == number && at-- > 0;) {
            if (look->awaited.items[at] != arrived->from)
                continue;
            look->awaited.items[at] = look->awaited.items[--look->awaited.count];
            take_entities(look, body);
        }
    }
}

void looks_tidy(throng_keeper *keeper, bool all)
{
    for (uint32_t index = keeper->looks.count; index-- > 0;) {
        pending_look *look = keeper->looks.items[index];
        if (!all && !look->is_used && keeper->now_us - look->began_us < LOOK_LIFE_US)
            continue;
        keeper->looks.items[index] = keeper->looks.items[--keeper->looks.count];
        table_release(&look->seen);
        free(look->awaited.items);
        g_free(look);
    }
}

const throng_entity *keeper_find(const throng_keeper *keeper, throng_id id)
{
    const throng_entity *latest = scribe_find(keeper->scribe, id);
    for (uint32_t index = 0; index < keeper->looks.count; index++)
        latest = scribe_later_of(latest, table_find(&keeper->looks.items[index]->seen, id));
    return latest;
}

void keeper_list(const throng_keeper *keeper, entity_query query, entity_list *found)
{
    entity_list all = {0};
    scribe_look(keeper->scribe, query, &all);
    for (uint32_t index = 0; index < keeper->looks.count; index++) {
        if (memcmp(&keeper->looks.items[index]->query, &query, sizeof query) != 0)
            continue;
        TABLE_EACH (&keeper->looks.items[index]->seen, entity)
            *ARRAY_PUSH(all) = entity;
    }
    table_sort(all.items, all.count);
    for (uint32_t index = 0, left = query.limit; left && index < all.count; index++) {
        if (index && all.items[index - 1]->id == all.items[index]->id)
            continue;
        *ARRAY_PUSH(*found) = (throng_entity *)keeper_find(keeper, all.items[index]->id);
        left--;
    }
    free(all.items);
}

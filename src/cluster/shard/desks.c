/* The desks of a directory shard. Each account and each purpose of an instance has one, by its
   hash. All that goes to the store passes through one too. */
#include "cluster/shard/world.h"

void desks_set_counter(throng_world *world, desk_counter which, uint64_t value)
{
    if (value != desk_counter_read(&world->records, which))
        records_put(&world->records, RECORD_COUNTER, which, cursor_over(&value, sizeof value));
}

void desks_hold(throng_world *world, uint64_t key, const message *held)
{
    if (!world->plan->run)
        return;
    uint64_t serial = desk_counter_read(&world->records, DESK_SERIAL) + 1;
    desks_set_counter(world, DESK_SERIAL, serial);
    world->scratch.count = 0;
    put_u64(&world->scratch, serial);
    put_bytes(&world->scratch, held->whole.at, held->whole.left);
    records_put(&world->records, RECORD_HELD, key ? key : 2 * serial,
                cursor_over(world->scratch.items, world->scratch.count));
}

static void forget_up_to(throng_world *world, uint64_t serial)
{
    ARRAY(uint64_t) stored = {0};
    RECORDS_EACH (&world->records, RECORD_HELD, key) {
        if (desk_read_held(&world->records, key, &(message){0}) <= serial)
            *ARRAY_PUSH(stored) = key;
    }
    for (uint32_t index = 0; index < stored.count; index++)
        records_erase(&world->records, RECORD_HELD, stored.items[index]);
    free(stored.items);
}

void desks_take_stored(throng_world *world, cursor body)
{
    uint64_t serial = take_u64(&body);
    uint64_t saves = take_u64(&body);
    uint64_t commits = take_u64(&body);
    if (commits > desk_counter_read(&world->records, DESK_COMMITS))
        desks_set_counter(world, DESK_COMMITS, commits);
    if (serial <= desk_counter_read(&world->records, DESK_STORED))
        return;
    desks_set_counter(world, DESK_STORED, serial);
    desks_set_counter(world, DESK_SAVES, saves);
    forget_up_to(world, serial);
}

bool desks_trust(const throng_world *world, uint64_t saves)
{
    return saves >= desk_counter_read(&world->records, DESK_SAVES);
}

void desks_ask_porter(throng_world *world, throng_id desk, message_kind kind, cursor body)
{
    uint32_t porter = layout_porter_of(world->plan, desk);
    world->scratch.count = 0;
    uint32_t start = message_begin(&world->scratch, ROUTE_DIRECT, kind, porter, desk);
    put_u64(&world->scratch, desk_counter_read(&world->records, DESK_SAVES));
    put_bytes(&world->scratch, body.at, body.left);
    message_end(&world->scratch, start);
    channels_send(&world->channels, porter,
                  cursor_over(world->scratch.items, world->scratch.count));
}

static bool is_worth_keeping(const throng_world *world, cursor stranded)
{
    message returned;
    return message_read(&stranded, &returned) &&
           (world->game->callbacks.returned || returned.kind == MESSAGE_COPY ||
            tables_is_answer(world, returned.from, returned.body));
}

void desks_take(throng_world *world, throng_id desk, message *arrived)
{
    switch (arrived->kind) {
    case MESSAGE_JOIN:
    case MESSAGE_LEAVE:
    case MESSAGE_FETCHED:
    case MESSAGE_RETURN:
    case MESSAGE_DEPARTED:
        accounts_take(world, desk, arrived);
        break;
    case MESSAGE_ENTER:
    case MESSAGE_SEAT:
    case MESSAGE_VACANCY:
        seating_take(world, desk, arrived);
        break;
    case MESSAGE_DELIVERY:
        outside_pass_on(world, desk, arrived);
        break;
    case MESSAGE_STRANDED:
        if (is_worth_keeping(world, arrived->body))
            desks_hold(world, 0, arrived);
        break;
    case MESSAGE_EVENT:
        tables_take_request(world, arrived);
        break;
    case MESSAGE_LOOKED_UP:
        tables_take_replies(world, arrived->body);
        break;
    case MESSAGE_REQUEST:
    case MESSAGE_FAULT:
        desks_hold(world, 0, arrived);
        break;
    default: /* Game code has taken its id for an entity's. */
        if (arrived->route != ROUTE_RETURNED)
            events_return(world, arrived);
    }
}

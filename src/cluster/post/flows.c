#include "cluster/post/flows.h"

#include "base/random.h"

parcel parcel_unwrap(const message *wrapped)
{
    parcel read = {.target = wrapped->to, .ticket = wrapped->from, .messages = wrapped->body};
    read.stage = take_count(&read.messages, PARCEL_TO_VERDICT);
    read.handoffs = take_u32(&read.messages);
    return read;
}

void parcel_wrap(const parcel *sent, buffer *out)
{
    uint32_t start = message_begin(out, ROUTE_POST, MESSAGE_PARCEL, sent->target, sent->ticket);
    put_u8(out, sent->stage);
    put_u32(out, sent->handoffs);
    put_bytes(out, sent->messages.at, sent->messages.left);
    message_end(out, start);
}

uint64_t flow_key(throng_id sender, throng_id target)
{
    return random_mix(random_mix(sender) + target) | 1;
}

static flow_head read_head(const post_flows *flows, uint64_t ticket, cursor *waiting)
{
    flow_head head;
    *waiting = records_read(flows->channels->records, RECORD_FLOW, ticket, &head, sizeof head);
    return head;
}

static void count_notice(post_flows *flows, const flow_head *head, int change)
{
    if (head->target != TARGET_DIRECTORY || !head->sender)
        return;
    int count = GPOINTER_TO_INT(id_map_get(&flows->notices, head->sender)) + change;
    if (count)
        id_map_put(&flows->notices, head->sender, GINT_TO_POINTER(count));
    else
        id_map_remove(&flows->notices, head->sender);
}

static void add_to_index(post_flows *flows, uint64_t ticket)
{
    flow_head head = read_head(flows, ticket, &(cursor){0});
    count_notice(flows, &head, 1);
    if (!head.next_ticket)
        id_map_put(&flows->tickets, flow_key(head.sender, head.target), GSIZE_TO_POINTER(ticket));
}

void flows_resume(post_flows *flows)
{
    RECORDS_EACH (flows->channels->records, RECORD_FLOW, ticket)
        add_to_index(flows, ticket);
}

void flows_release(post_flows *flows)
{
    free(flows->tickets.entries);
    free(flows->notices.entries);
}

uint64_t flows_find(const post_flows *flows, throng_id sender, throng_id target)
{
    return GPOINTER_TO_SIZE(id_map_get(&flows->tickets, flow_key(sender, target)));
}

bool flows_await_directory(const post_flows *flows, throng_id entity)
{
    return id_map_get(&flows->notices, entity);
}

static uint64_t next_ticket(post_flows *flows)
{
    flows->last_ticket++;
    return (uint64_t)flows->channels->self << 32 | flows->last_ticket;
}

uint64_t flows_open(post_flows *flows, throng_id sender, throng_id target)
{
    uint64_t ticket = next_ticket(flows);
    const flow_head head = {.sender = sender, .target = target};
    records_put(flows->channels->records, RECORD_FLOW, ticket, cursor_over(&head, sizeof head));
    add_to_index(flows, ticket);
    return ticket;
}

static void send_message(post_flows *flows, uint32_t shard, message_kind kind, uint64_t ticket,
                         throng_id from, cursor body)
{
    buffer out = {0};
    message_write(&out, ROUTE_POST, kind, ticket, from, body);
    channels_send(flows->channels, shard, cursor_over(out.items, out.count));
    free(out.items);
}

/* A shard closes only when it has no flows. So one that was sent to it has been taken back. */
void flows_send_confirmation(post_flows *flows, const layout *plan, uint32_t shard, uint64_t ticket,
                             throng_id deliverer)
{
    shard = layout_find_shard(plan, shard) ? shard : flows->channels->self;
    send_message(flows, shard, MESSAGE_CONFIRM, ticket, deliverer, (cursor){0});
}

flow_head flows_take_confirmation(post_flows *flows, const layout *plan, const message *confirmed,
                                  buffer *released)
{
    if (!records_have(flows->channels->records, RECORD_FLOW, confirmed->to))
        return (flow_head){0};
    cursor waiting;
    flow_head head = read_head(flows, confirmed->to, &waiting);
    for (message next; message_read(&waiting, &next);) {
        put_u64(released, head.sender);
        put_bytes(released, next.whole.at, next.whole.left);
    }
    if (head.next_ticket)
        flows_send_confirmation(flows, plan, (uint32_t)head.next_shard, head.next_ticket,
                                confirmed->from);
    else
        id_map_remove(&flows->tickets, flow_key(head.sender, head.target));
    count_notice(flows, &head, -1);
    records_erase(flows->channels->records, RECORD_FLOW, confirmed->to);
    return head;
}

void flows_move(post_flows *flows, const id_map *departures)
{
    post_records *records = flows->channels->records;
    RECORDS_EACH (records, RECORD_FLOW, ticket) {
        flow_head head = read_head(flows, ticket, &(cursor){0});
        uint32_t shard = GPOINTER_TO_UINT(id_map_get(departures, head.sender));
        if (head.next_ticket || !shard || shard == flows->channels->self)
            continue;
        head.next_shard = shard;
        head.next_ticket = next_ticket(flows);
        send_message(flows, shard, MESSAGE_FLOW, head.next_ticket, 0,
                     records_get(records, RECORD_FLOW, ticket));
        records_put(records, RECORD_FLOW, ticket, cursor_over(&head, sizeof head));
        id_map_remove(&flows->tickets, flow_key(head.sender, head.target));
    }
}

void flows_adopt(post_flows *flows, const message *moved)
{
    if (!moved->to || records_have(flows->channels->records, RECORD_FLOW, moved->to))
        return;
    records_put(flows->channels->records, RECORD_FLOW, moved->to, moved->body);
    add_to_index(flows, moved->to);
}

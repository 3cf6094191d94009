/* Which inbox each message goes to. */
#include "cluster/log/contents.h"

static void deliver(log_contents *contents, log_stream *to, cursor bytes)
{
    if (!to->arriving.count)
        *ARRAY_PUSH(contents->receiving) = to;
    put_bytes(&to->arriving, bytes.at, bytes.left);
}

static void route_to_entity(log_contents *contents, const message *routed, bool already_accepted)
{
    log_stream *owner = id_map_get(&contents->owners, routed->to);
    bool refusable = !already_accepted && routed->route <= ROUTE_INPUT;
    if (owner && (!refusable ||
                  owner->inbox_end - owner->inbox_read + owner->arriving.count < LOG_INBOX_BYTES)) {
        deliver(contents, owner, routed->whole);
        return;
    }
    buffer returned = {0};
    message_write_returned(&returned, routed);
    contents_route(contents, cursor_over(returned.items, returned.count));
    free(returned.items);
}

void contents_route(log_contents *contents, cursor messages)
{
    for (message routed; message_read(&messages, &routed);) {
        if (routed.route == ROUTE_DIRECT)
            deliver(contents, contents_stream(contents, routed.to), routed.whole);
        else if (routed.route != ROUTE_HANDOFF)
            route_to_entity(contents, &routed, false);
    }
}

static void hand_off(log_contents *contents, message handoff, id_map *departed)
{
    log_stream *to = contents_stream(contents, handoff.to);
    if (!to->epoch || to->closed)
        to = contents_stream(contents, HOME_SHARD);
    deliver(contents, to, handoff.whole);
    cursor ids = take_span(&handoff.body, take_u32(&handoff.body) * sizeof(throng_id));
    for (throng_id id; (id = take_u64(&ids));) {
        id_map_put(&contents->owners, id, to);
        id_map_put(departed, id, to);
    }
}

static void reroute_unread(log_contents *contents, const log_stream *writer, const id_map *departed)
{
    for (guint index = 0; departed->count && index < writer->batches->len; index++) {
        cursor batch = log_cursor(g_array_index(writer->batches, inbox_batch, index).bytes);
        for (message unread; message_read(&batch, &unread);) {
            if (unread.route < ROUTE_HANDOFF && id_map_get(departed, unread.to))
                route_to_entity(contents, &unread, true);
        }
    }
}

void contents_route_entry(log_contents *contents, log_stream *writer, const log_entry *entry)
{
    id_map departed = {0};
    for (uint32_t index = 0; index < entry->spawned.count; index++)
        id_map_put(&contents->owners, entry->spawned.items[index], writer);
    for (uint32_t index = 0; index < entry->destroyed.count; index++) {
        id_map_remove(&contents->owners, entry->destroyed.items[index]);
        id_map_put(&departed, entry->destroyed.items[index], writer);
    }
    cursor messages = cursor_over(entry->messages.items, entry->messages.count);
    cursor rest = messages;
    for (message sent; message_read(&rest, &sent);) {
        if (sent.route == ROUTE_HANDOFF)
            hand_off(contents, sent, &departed);
    }
    reroute_unread(contents, writer, &departed);
    contents_route(contents, messages);
    free(departed.entries);
}

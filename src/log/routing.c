/* Which inbox each message goes to. */
#include "log/store.h"

static void deliver(log_store *store, log_stream *to, cursor bytes)
{
    if (!to->arriving.count)
        *ARRAY_PUSH(store->receiving) = to;
    put_bytes(&to->arriving, bytes.at, bytes.left);
}

static void route_to_entity(log_store *store, const message *routed, bool already_accepted)
{
    log_stream *owner = id_map_get(&store->owners, routed->to);
    bool refusable = !already_accepted && routed->route <= ROUTE_INPUT;
    if (owner && (!refusable ||
                  owner->inbox_end - owner->inbox_read + owner->arriving.count < LOG_INBOX_BYTES)) {
        deliver(store, owner, routed->whole);
        return;
    }
    buffer returned = {0};
    message_write_returned(&returned, routed);
    store_route(store, cursor_over(returned.items, returned.count));
    free(returned.items);
}

void store_route(log_store *store, cursor messages)
{
    for (message routed; message_read(&messages, &routed);) {
        if (routed.route == ROUTE_DIRECT)
            deliver(store, store_stream(store, routed.to), routed.whole);
        else if (routed.route != ROUTE_HANDOFF)
            route_to_entity(store, &routed, false);
    }
}

static void hand_off(log_store *store, message handoff, id_map *departed)
{
    log_stream *to = store_stream(store, handoff.to);
    if (!to->epoch || to->closed)
        to = store_stream(store, HOME_SHARD);
    deliver(store, to, handoff.whole);
    for (uint32_t left = take_u32(&handoff.body); left; left--) {
        throng_id id = take_u64(&handoff.body);
        id_map_put(&store->owners, id, to);
        id_map_put(departed, id, to);
    }
}

static void reroute_unread(log_store *store, const log_stream *writer, const id_map *departed)
{
    for (guint index = 0; departed->count && index < writer->batches->len; index++) {
        cursor batch = log_cursor(g_array_index(writer->batches, inbox_batch, index).bytes);
        for (message unread; message_read(&batch, &unread);) {
            if (unread.route < ROUTE_HANDOFF && id_map_get(departed, unread.to))
                route_to_entity(store, &unread, true);
        }
    }
}

void store_route_entry(log_store *store, log_stream *writer, const log_entry *entry)
{
    id_map departed = {0};
    for (uint32_t index = 0; index < entry->spawned.count; index++)
        id_map_put(&store->owners, entry->spawned.items[index], writer);
    for (uint32_t index = 0; index < entry->destroyed.count; index++) {
        id_map_remove(&store->owners, entry->destroyed.items[index]);
        id_map_put(&departed, entry->destroyed.items[index], writer);
    }
    cursor messages = cursor_over(entry->messages.items, entry->messages.count);
    cursor rest = messages;
    for (message sent; message_read(&rest, &sent);) {
        if (sent.route == ROUTE_HANDOFF)
            hand_off(store, sent, &departed);
    }
    reroute_unread(store, writer, &departed);
    store_route(store, messages);
    free(departed.entries);
}

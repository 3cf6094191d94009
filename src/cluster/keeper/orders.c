#include "cluster/keeper/orders.h"

void push_message(log_link *link, uint32_t inbox, message_kind kind, uint32_t from, cursor body)
{
    buffer out = {0};
    message_write(&out, ROUTE_DIRECT, kind, inbox, from, body);
    link->log->push(link, inbox, cursor_over(out.items, out.count));
    free(out.items);
}

void order_push(log_link *link, uint32_t keeper, const scribe_order *order)
{
    buffer body = {0};
    put_bytes(&body, &order->head, sizeof order->head);
    put_bytes(&body, order->shards.items, order->shards.count * sizeof(ordered_shard));
    push_message(link, keeper, MESSAGE_ORDER, KEEPER_ADDRESS, cursor_over(body.items, body.count));
    free(body.items);
}

void order_read(cursor in, scribe_order *order)
{
    take_bytes(&in, &order->head, sizeof order->head);
    order->shards.count = 0;
    while (in.left >= sizeof(ordered_shard))
        take_bytes(&in, ARRAY_PUSH(order->shards), sizeof(ordered_shard));
}

bool take_layout_news(log_link *link, uint32_t inbox, const log_news *news, layout *plan,
                      bool *is_lost)
{
    uint64_t nonce = plan->nonce;
    if (*is_lost || news->kind != NEWS_FRAME || !layout_read(log_cursor(news->bytes), plan, NULL))
        return false;
    *is_lost = nonce && plan->nonce != nonce;
    if (!nonce) {
        link->log->enter(link, plan->nonce);
        link->log->listen(link, inbox);
    }
    return !*is_lost;
}

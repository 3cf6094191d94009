#include "model/wire/message.h"

#include <assert.h>

uint32_t message_begin(buffer *out, message_route route, message_kind kind, throng_id to,
                       throng_id from)
{
    uint32_t start = out->count;
    put_u32(out, 0);
    put_u8(out, route);
    put_u64(out, to);
    put_u64(out, from);
    put_u8(out, kind);
    return start;
}

void message_end(buffer *out, uint32_t start)
{
    assert(out->count >= start + MESSAGE_HEAD_BYTES);
    uint32_t size = out->count - start;
    memcpy(out->items + start, &size, sizeof size);
}

void message_write(buffer *out, message_route route, message_kind kind, throng_id to,
                   throng_id from, cursor body)
{
    uint32_t start = message_begin(out, route, kind, to, from);
    put_bytes(out, body.at, body.left);
    message_end(out, start);
}

void message_write_returned(buffer *out, const message *undeliverable)
{
    bool returns = undeliverable->route == ROUTE_EVENT || undeliverable->route == ROUTE_SYSTEM;
    if (returns && undeliverable->from)
        message_write(out, ROUTE_RETURNED, undeliverable->kind, undeliverable->from,
                      undeliverable->to, undeliverable->body);
    else if (undeliverable->route == ROUTE_RETURNED && message_is_event(undeliverable->kind))
        message_write(out, ROUTE_SYSTEM, MESSAGE_STRANDED, desk_for(undeliverable->to), 0,
                      undeliverable->whole);
}

bool message_read(cursor *batch, message *result)
{
    cursor peek = *batch;
    result->whole = take_span(batch, take_u32(&peek));
    result->body = result->whole;
    take_u32(&result->body);
    result->route = take_u8(&result->body);
    result->to = take_u64(&result->body);
    result->from = take_u64(&result->body);
    result->kind = take_u8(&result->body);
    return !result->body.failed;
}

void message_write_refusal(buffer *out, uint32_t mirror, uint64_t session, cursor why)
{
    uint32_t start = message_begin(out, ROUTE_DIRECT, MESSAGE_LOCATED, mirror, 0);
    put_u64(out, session);
    put_u32(out, 0);
    put_blob(out, why.at, why.left);
    message_end(out, start);
}

void message_begin_push(buffer *out, uint32_t generation)
{
    if (!out->count && generation)
        message_write(out, ROUTE_POST, MESSAGE_GENERATION, 0, generation, (cursor){0});
}

#include "quake/match/request.h"

#include "quake/match/frame.h"

void q3_request_write(buffer *requests, q3_request_kind kind, uint64_t session, const char *text)
{
    put_u8(requests, kind);
    put_u64(requests, session);
    put_text(requests, text);
}

void q3_request_write_moves(buffer *requests, uint64_t session, uint32_t level, uint16_t ping_ms,
                            const q3_move *moves, uint32_t count)
{
    put_u8(requests, Q3_REQUEST_MOVES);
    put_u64(requests, session);
    put_varint(requests, sizeof level + sizeof ping_ms + count * sizeof *moves);
    put_u32(requests, level);
    put_u16(requests, ping_ms);
    put_bytes(requests, moves, count * sizeof *moves);
}

/* A message's sender has no use here, so its place holds the version. */
void q3_requests_send(buffer *requests, log_link *link)
{
    if (!requests->count)
        return;
    buffer whole = {0};
    message_write(&whole, ROUTE_DIRECT, MESSAGE_INPUT, Q3_MATCH_STREAM, Q3_FORMAT_VERSION,
                  cursor_over(requests->items, requests->count));
    link->log->push(link, Q3_MATCH_STREAM, cursor_over(whole.items, whole.count));
    free(whole.items);
    requests->count = 0;
}

bool q3_requests_find(cursor *batch, cursor *requests)
{
    for (message next; message_read(batch, &next);) {
        *requests = next.body;
        if (next.kind == MESSAGE_INPUT && next.from == Q3_FORMAT_VERSION)
            return true;
    }
    return false;
}

bool q3_request_read(cursor *requests, q3_request *result)
{
    result->kind = take_u8(requests);
    result->session = take_u64(requests);
    result->body = take_blob(requests);
    return !requests->failed;
}

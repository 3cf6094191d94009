/* What the game server is asked, through its inbox. One message of the log holds many requests.

     request := u8 kind, u64 session, blob

   A request is lost while the log cannot be reached. So a mirror repeats a join until a frame
   answers it, and the game server frees the slot of a session that has gone silent. */
#pragma once

#include "cluster/log/log.h"
#include "quake/protocol/protocol.h"

typedef enum q3_request_kind {
    Q3_REQUEST_PLAY,  /* A userinfo. If no slot is free, this is a request to watch. */
    Q3_REQUEST_WATCH, /* A userinfo. */
    Q3_REQUEST_MOVES, /* u32 level, u16 ping, moves. With no moves, only a sign of life. */
    Q3_REQUEST_COMMAND,
    Q3_REQUEST_USERINFO,
    Q3_REQUEST_LEAVE,
    Q3_REQUEST_CONSOLE, /* From the operator, with no session. */
} q3_request_kind;

typedef struct q3_request {
    q3_request_kind kind;
    uint64_t session;
    cursor body;
} q3_request;

void q3_request_write(buffer *requests, q3_request_kind kind, uint64_t session, const char *text);
void q3_request_write_moves(buffer *requests, uint64_t session, uint32_t level, uint16_t ping_ms,
                            const q3_move *moves, uint32_t count);
/* Leaves `requests` empty. */
void q3_requests_send(buffer *requests, log_link *link);

/* Finds the requests in the next message of a batch. False at its end. */
bool q3_requests_find(cursor *batch, cursor *requests);
/* False at the end. */
bool q3_request_read(cursor *requests, q3_request *result);

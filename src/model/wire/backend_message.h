/* A request that goes out of the world, or an event that is delivered into it. */
#pragma once

#include "model/wire/ticket.h"

#include <throng/geometry.h>

enum { MAX_SERVICE_BYTES = 64 };
enum { BACKEND_RETURNED = 1, BACKEND_FOR_MEMBER = 2, BACKEND_HAS_SENDER = 4 };

typedef struct backend_message {
    uint64_t
        sequence;    /* Of a delivery: they count from 1, with no gaps. 0 if it was never stored. */
    bool returned;   /* It is a request that was refused, or an event that came back. */
    bool for_member; /* It waits for `account`, but is for `entity`, in that avatar's family. */
    throng_id missed; /* The event's `from`: for one that came back, whom it was sent to. */
    throng_id entity;
    char account[MAX_ACCOUNT_BYTES + 1]; /* If not empty, it is for this account's avatar. */
    char service[MAX_SERVICE_BYTES + 1]; /* Of a request. */
    cursor payload;
} backend_message;

static inline void backend_message_write(const backend_message *sent, buffer *out)
{
    put_varint(out, sent->sequence);
    put_u8(out, sent->returned * BACKEND_RETURNED | sent->for_member * BACKEND_FOR_MEMBER |
                    (sent->missed ? BACKEND_HAS_SENDER : 0));
    if (sent->missed)
        put_varint(out, sent->missed);
    put_varint(out, sent->entity);
    put_text(out, sent->account);
    put_text(out, sent->service);
    put_bytes(out, sent->payload.at, sent->payload.left);
}

static inline backend_message backend_message_read(cursor in)
{
    backend_message read = {.sequence = take_varint(&in)};
    uint8_t flags = take_u8(&in);
    read.returned = flags & BACKEND_RETURNED;
    read.for_member = flags & BACKEND_FOR_MEMBER;
    read.missed = flags & BACKEND_HAS_SENDER ? take_varint(&in) : 0;
    read.entity = take_varint(&in);
    take_text(&in, read.account, sizeof read.account);
    take_text(&in, read.service, sizeof read.service);
    read.payload = in;
    return read;
}

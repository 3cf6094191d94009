/* Who a connection is. A connect token carries it to the mirror, and a join on to the avatar. */
#pragma once

#include "base/bytes.h"

#include <stdio.h>
#include <stdlib.h>

enum { TICKET_VERSION = 1, MAX_ACCOUNT_BYTES = 128, MAX_NAME_BYTES = 64, MAX_REASON_BYTES = 200 };
/* What a player is told: an operator's reason, and the words that announce a ban. */
enum { MAX_REFUSAL_BYTES = 255 };

/* What the scheduler promised a player. Zero promises nothing. */
typedef struct join_contract {
    bool is_made;
    uint16_t latency_ms;
    uint8_t snapshot_rate;
    uint32_t other_region; /* The hash of one that would also do. */
} join_contract;

typedef struct join_ticket {
    uint64_t session; /* See session_after. An avatar heeds only the highest. */
    bool redirected;  /* So it is not sent on again. */
    char account[MAX_ACCOUNT_BYTES + 1];
    char name[MAX_NAME_BYTES + 1];
    bool is_new; /* The account has never played, so the store need not be asked. */
    join_contract contract;
    uint32_t character; /* Its number; or 0 for the first, which is made if need be. */
    uint64_t issued_us; /* The Unix time of the sign-in, by which it can be revoked. */
    bool is_vouched;    /* A backend chose the name. */
} join_ticket;

/* What a character's avatar is stored under: the account, and after the first its number too. */
typedef struct character_key {
    char text[MAX_ACCOUNT_BYTES + sizeof "\x1f"
                                         "4294967295"];
} character_key;

#define CHARACTER_SEPARATOR '\x1f' /* No account has a control character. */

static inline character_key character_key_of(const char *account, uint32_t character)
{
    character_key key;
    if (character > 1)
        snprintf(key.text, sizeof key.text, "%.128s%c%u", account, CHARACTER_SEPARATOR, character);
    else
        snprintf(key.text, sizeof key.text, "%.128s", account);
    return key;
}

/* Gives the character's number, and its account. */
static inline uint32_t character_key_read(const char *key, char account[MAX_ACCOUNT_BYTES + 1])
{
    const char *separator = strchr(key, CHARACTER_SEPARATOR);
    snprintf(account, MAX_ACCOUNT_BYTES + 1, "%.*s",
             separator ? (int)(separator - key) : MAX_ACCOUNT_BYTES, key);
    return separator ? (uint32_t)strtoul(separator + 1, NULL, 10) : 1;
}

/* Sessions are ordered by world time, which is good only within one run of a world. So all those in
   a save become this one, which any new one follows. */
enum { SESSION_OF_EARLIER_RUN = 1 };

/* The session for a token that is issued at this world time. It follows `earlier` in any case.
   `noise` is random, to keep two issuers apart. */
static inline uint64_t session_after(uint64_t earlier, uint64_t world_us, uint8_t noise)
{
    uint64_t session = (world_us + 1) << 8 | noise;
    return session > earlier ? session : earlier + 1;
}

static inline void ticket_write(const join_ticket *ticket, buffer *out)
{
    put_u8(out, TICKET_VERSION);
    put_u64(out, ticket->session);
    put_u8(out, ticket->redirected);
    put_text(out, ticket->account);
    put_text(out, ticket->name);
    put_u8(out, ticket->is_new);
    put_u8(out, ticket->contract.is_made);
    put_u16(out, ticket->contract.latency_ms);
    put_u8(out, ticket->contract.snapshot_rate);
    put_u32(out, ticket->contract.other_region);
    put_u32(out, ticket->character);
    put_u64(out, ticket->issued_us);
    put_u8(out, ticket->is_vouched);
}

static inline bool ticket_read(cursor *in, join_ticket *ticket)
{
    uint8_t version = take_u8(in);
    ticket->session = take_u64(in);
    ticket->redirected = take_u8(in);
    take_text(in, ticket->account, sizeof ticket->account);
    take_text(in, ticket->name, sizeof ticket->name);
    ticket->is_new = take_u8(in);
    ticket->contract.is_made = take_u8(in);
    ticket->contract.latency_ms = take_u16(in);
    ticket->contract.snapshot_rate = take_u8(in);
    ticket->contract.other_region = take_u32(in);
    /* A join in a save of version 1 ends here. */
    ticket->character = in->left ? take_u32(in) : 0;
    ticket->issued_us = in->left ? take_u64(in) : 0;
    ticket->is_vouched = in->left && take_u8(in);
    return version == TICKET_VERSION && ticket->session && !in->failed;
}

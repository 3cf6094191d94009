/* What was granted to an account's latest join. Its avatar and its desk both keep it.

     visit  := u32 character, u64 issued, u8 is vouched, text name, grants
     grants := text roles, text entitlements; each a name to a line. Both may be left out. */
#pragma once

#include "model/wire/ticket.h"

typedef struct account_visit {
    /* As its ticket had these. */
    uint32_t character;
    uint64_t issued_us;
    bool is_vouched;
    cursor name;
    cursor roles, entitlements;
} account_visit;

static inline void visit_take_grants(cursor grants, account_visit *visit)
{
    visit->roles = take_blob(&grants);
    visit->entitlements = take_blob(&grants);
}

/* It points into both. */
static inline account_visit visit_of(const join_ticket *ticket, cursor grants)
{
    account_visit visit = {.character = ticket->character,
                           .issued_us = ticket->issued_us,
                           .is_vouched = ticket->is_vouched,
                           .name = cursor_over(ticket->name, strlen(ticket->name))};
    visit_take_grants(grants, &visit);
    return visit;
}

static inline void visit_write(const account_visit *visit, buffer *out)
{
    put_u32(out, visit->character);
    put_u64(out, visit->issued_us);
    put_u8(out, visit->is_vouched);
    put_blob(out, visit->name.at, visit->name.left);
    put_blob(out, visit->roles.at, visit->roles.left);
    put_blob(out, visit->entitlements.at, visit->entitlements.left);
}

/* An avatar of version 1 has none, and no bytes read as all zeroes. */
static inline account_visit visit_read(cursor in)
{
    account_visit visit = {.character = take_u32(&in)};
    visit.issued_us = take_u64(&in);
    visit.is_vouched = take_u8(&in);
    visit.name = take_blob(&in);
    visit_take_grants(in, &visit);
    return visit;
}

/* The number of the one that a ticket's or a visit's `character` stands for. */
static inline uint32_t character_number(uint32_t character)
{
    return character ? character : 1;
}

/* Messages. A push to an inbox, or a batch, is any number of them, back to back.

     message := u32 size of all, u8 route, u64 to, u64 from, u8 kind, body */
#pragma once

#include "base/bytes.h"

#include <throng/geometry.h>

enum { MESSAGE_HEAD_BYTES = 22 };

/* The layout's stream, and the director's inbox. */
enum { DIRECTOR_ADDRESS = 0 };
/* The shard that owns whatever has no place, and whatever no other shard can take. */
enum { HOME_SHARD = 1 };
/* The entity there that knows names and lasting areas. */
enum { DIRECTORY_ID = 1 };
/* A desk has an id as an entity does, but is only some records of a directory shard. Saved worlds
   hold these numbers. */
enum { FIRST_DESK = 2, DESK_COUNT = 4096 };
/* Mirrors' addresses have this bit; shards' do not. */
#define MIRROR_ADDRESS_BIT 0x80000000U
/* The director's keeper. Others have even addresses with the same bit. */
#define KEEPER_ADDRESS MIRROR_ADDRESS_BIT

static inline uint32_t porter_address(uint32_t keeper)
{
    return keeper + 1;
}

static inline bool id_is_desk(throng_id id)
{
    return id - FIRST_DESK < DESK_COUNT;
}

/* For an entity's id, or a hash. */
static inline throng_id desk_for(uint64_t key)
{
    return FIRST_DESK + (key >> 1) % DESK_COUNT;
}

/* Saved worlds hold these numbers. */
typedef enum message_route {
    ROUTE_EVENT,    /* To an entity. Returns if there is none, or if too much is waiting. */
    ROUTE_INPUT,    /* To an entity. Dropped if there is none. */
    ROUTE_SYSTEM,   /* To an entity. Returns if there is none, and only then. */
    ROUTE_RETURNED, /* `to` and `from` have been swapped. See message_write_returned. */
    ROUTE_HANDOFF,  /* To a shard. `from` is for how many ticks in a row the family has moved. */
    ROUTE_DIRECT,   /* To an address, whatever `to` is. It may be lost. */
    ROUTE_POST,     /* Between shards, carrying the rest: see src/cluster/post. */
} message_route;

/* With each, its body. A payload is a varint type and a patch of exact words. Saved worlds hold
   these numbers: add only at the end. */
typedef enum message_kind {
    MESSAGE_INPUT,         /* u64 session, u32 number, payload */
    MESSAGE_EVENT,         /* payload */
    MESSAGE_TELL,          /* payload */
    MESSAGE_GROUP_EVENT,   /* payload */
    MESSAGE_GROUP_TELL,    /* payload */
    MESSAGE_MAIL_READ,     /* u32 number of the last */
    MESSAGE_JOIN,          /* To a desk, which passes it on; u32 mirror, ticket */
    MESSAGE_LEAVE,         /* The same. */
    MESSAGE_ADD_MEMBER,    /* To a group; u64 member */
    MESSAGE_REMOVE_MEMBER, /* The same. */
    MESSAGE_JOINED_GROUP,  /* From a group to a member. */
    MESSAGE_LEFT_GROUP,    /* The same. */
    MESSAGE_NAME,          /* To the directory; u64 hash of the name */
    MESSAGE_UNNAME,        /* The same. */
    MESSAGE_ENTER,         /* To a desk; varint area key, u64 party, position, payload? */
    MESSAGE_ADMIT,         /* From an instance to an avatar; position */
    MESSAGE_HANDOFF,       /* A family */
    MESSAGE_LOCATED,  /* To a mirror; u64 session, u32 shard, u64 spot; or 0 and why they must go */
    MESSAGE_STATUS,   /* To the director: see status.h. */
    MESSAGE_FAULT,    /* See fault.h. */
    MESSAGE_DEPARTED, /* To a desk; text character_key, and a family unless it was destroyed */
    MESSAGE_FETCHED,  /* From a porter; u64 saves, blob family, a join's body, grants */
    MESSAGE_STORED,   /* From the keeper to a shard; u64 serial, u64 saves, u64 commits */
    MESSAGE_DELIVERY, /* By way of the directory or a desk, or both; a backend_message */
    MESSAGE_REQUEST,  /* To a desk; a backend_message */
    MESSAGE_KICK,     /* From the keeper to an avatar; why */
    MESSAGE_STRANDED, /* To a desk; a whole returned event, whose sender is gone too */
    MESSAGE_STEPS_AHEAD, /* From a mirror; u64 session, and the bytes of ATTACHED_STEPS_AHEAD */
    MESSAGE_BATCHES,     /* See channels.h. */
    MESSAGE_PARCEL,      /* See flows.h for these three. */
    MESSAGE_CONFIRM,
    MESSAGE_FLOW,
    MESSAGE_PLACE,   /* To a directory shard, from an entity; an entity_place */
    MESSAGE_VERDICT, /* From the keeper to an entity; u64 fault, u8 the fault_state to reach */
    MESSAGE_LIFT,    /* From the keeper to the director; u64 fault, whose restraint is to end */
    MESSAGE_DOOR,    /* To a copy or the directory; u64 instance, u32 object, u8 if it is open */
    MESSAGE_RETURN,  /* From a desk to itself; blob family, a join's body */
    MESSAGE_SEAT,    /* From a desk to an instance; u64 avatar, the body of its MESSAGE_ENTER */
    MESSAGE_VACANCY, /* From an instance to its desk; u64 purpose, u64 avatar or 0, u32 seats */
    MESSAGE_PROBE,   /* From an entity to its instance. It returns if that is no more. */
    MESSAGE_COPY,    /* To a reader; u8 whether it is the first, the bytes of ATTACHED_COPY? */
    MESSAGE_COPY_WANTED, /* From a reader. */
    MESSAGE_ORDER,       /* See cluster/keeper/orders.h for these four. */
    MESSAGE_REPORT,
    MESSAGE_LOOK,
    MESSAGE_SEEN,
    MESSAGE_DAMAGE, /* From a porter to the keeper; text, which names a row */
    /* Begins a push from a mirror or a keeper, which then waits for a shard that has the generation
       `from`. */
    MESSAGE_GENERATION,
    MESSAGE_ROWS,      /* Held by a table's desk; a blob for each row_change */
    MESSAGE_LOOKUP,    /* To a porter; u64 saves, u64 table, questions */
    MESSAGE_LOOKED_UP, /* From a porter; u64 saves, u64 table, u64 serial stored, replies */
    MESSAGE_GRANTS,    /* From the keeper to a desk; text account, grants. To an avatar; grants */
    MESSAGE_EVICT,   /* From the keeper to an avatar, which is stored even if `leave` cannot run. */
    MESSAGE_REFUSED, /* A MESSAGE_EVENT that returns for a fault, though its target lives. */
    MESSAGE_SQUARES_WANTED, /* From a mirror to a zone; the u64 key of each */
} message_kind;

/* Has no padding. Shard 0 says that it is gone. */
typedef struct entity_place {
    uint32_t shard, handoffs;
} entity_place;

/* Whether game code sent it, so that its body is a payload. */
static inline bool message_is_event(message_kind kind)
{
    return (kind >= MESSAGE_EVENT && kind <= MESSAGE_GROUP_TELL) || kind == MESSAGE_REFUSED;
}

typedef struct message {
    message_route route;
    message_kind kind;
    throng_id to, from;
    cursor body;
    cursor whole;
} message;

/* Write the body between these two. */
uint32_t message_begin(buffer *out, message_route route, message_kind kind, throng_id to,
                       throng_id from);
void message_end(buffer *out, uint32_t start);

/* Writes a message with a body that is at hand. */
void message_write(buffer *out, message_route route, message_kind kind, throng_id to,
                   throng_id from, cursor body);

/* Begins a push to a shard with a MESSAGE_GENERATION, unless it is begun or needs none. */
void message_begin_push(buffer *out, uint32_t generation);

/* Tells a mirror to send this session's player away. */
void message_write_refusal(buffer *out, uint32_t mirror, uint64_t session, cursor why);

/* Writes an undeliverable message back to its sender, if it is of a kind that returns. An event
   that has missed its sender too goes to a desk, since the sender may be a stored avatar. */
void message_write_returned(buffer *out, const message *undeliverable);

/* False at the end of the batch. */
bool message_read(cursor *batch, message *result);

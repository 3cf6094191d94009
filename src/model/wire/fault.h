/* Faults of game code: what it was called for, what is done about it, and the record of that. */
#pragma once

#include "model/wire/ticket.h"

#include <throng/geometry.h>

/* Stores hold these numbers. */
typedef enum call_kind {
    CALL_TICK,  /* At an entity, or with none outside every loop. */
    CALL_START, /* Of the world. */
    CALL_ENTER, /* `start` of an instance. */
    CALL_JOIN,
    CALL_LEAVE,
    CALL_INPUT,
    CALL_EVENT,
    CALL_RETURNED,
    CALL_DELIVERY, /* From the keeper. */
    CALL_TIMER,
    CALL_MIGRATE,
    CALL_KIND_COUNT
} call_kind;

const char *call_kind_name(call_kind kind);

/* One call of game code. Has no padding. */
typedef struct game_call {
    throng_id entity;
    /* Who answers for it: the owner of whatever sent it, or else that entity itself. For a timer or
       a tick, the entity's owner, or 0. DIRECTORY_ID for a delivery. */
    throng_id sender;
    /* The same when it comes again after a crash, and for no other: a timer's key, or a hash of a
       message or of how it came. */
    uint64_t cause;
    uint32_t kind;
    uint32_t type; /* Of its payload, or else of its entity. For an instance, a hash of its area. */
} game_call;

typedef enum fault_measure {
    MEASURE_SET_ASIDE = 1, /* That one message or timer. */
    /* The sender is disconnected, and their inputs dropped. For a while, all like it that they
       answer for is set aside too. */
    MEASURE_SENDER = 2,
    MEASURE_QUARANTINE = 4,
    MEASURE_QUARANTINE_SENDER = 8,
    MEASURE_NEWCOMERS = 16, /* That type of input is dropped, unless its avatar is established. */
    MEASURE_TYPE = 32,      /* That type of input is dropped. */
    MEASURE_SUSPEND = 64,   /* The shard calls no game code. */
} fault_measure;

/* What the director has decided about a fault. It binds only that build. Has no padding. */
typedef struct fault_restraint {
    game_call call;
    uint64_t fault, since_us;
    uint32_t shard, build;
    uint32_t measures;
    uint32_t is_established;
} fault_restraint;

/* Stores hold these numbers. */
typedef enum fault_state {
    FAULT_SEEN, /* No shard has had anything to set aside for it. */
    FAULT_DROPPED,
    FAULT_RETURNED,
    FAULT_KEPT,
    FAULT_RETRIED,
    FAULT_DISCARDED,
    FAULT_STATE_COUNT
} fault_state;

/* A MESSAGE_FAULT: from a dying node to the director and the keeper, or from a shard to the store.
 */
typedef struct game_fault {
    game_call call;
    uint64_t id;
    uint64_t origin;   /* The fault for whose sake it was set aside, which may be itself. */
    uint64_t sequence; /* Of a delivery. */
    throng_id from;
    uint32_t shard, node, build;
    fault_state state;
    bool is_established; /* The entity is an avatar that has been in the world for a while. */
    bool is_returned;    /* The payload is for `returned`. */
    bool is_in_world;    /* What is kept is a timer or an entity, and not this payload. */
    char account[MAX_ACCOUNT_BYTES + 1];
    cursor report; /* What happened, and the backtrace. */
    cursor payload;
} game_fault;

/* Writes a message's body, which ends with the payload. */
void fault_write(const game_fault *fault, buffer *out);
bool fault_read(cursor in, game_fault *fault);

/* A shard's state apart from its entities: what it has yet to get across to other shards, what it
   has had from them, and its desks. It is a table of byte strings, whose changes go into the
   shard's frames.

     change := u8 op and kind, varint key, a blob unless it erases */
#pragma once

#include "base/bytes.h"
#include "base/id_map.h"

/* With each, its key and then its bytes. Crash files hold these numbers. */
typedef enum record_kind {
    RECORD_CHANNEL, /* The other shard; a channel_counts */
    RECORD_BATCH,   /* See batch_key; messages */
    RECORD_LOCAL,   /* From 1, with no gaps; messages for this shard's next tick */
    RECORD_FLOW,    /* Its ticket; a flow_head, and the messages that wait */
    RECORD_PLACE,   /* An entity; an entity_place. Only on directory shards. */
    RECORD_CLOSED,  /* 1; nothing. The shard has run its last tick. */
    /* The rest are the desks'. See desk_records.h. */
    RECORD_ACCOUNT, /* Its hash; u64 avatar, and the account */
    RECORD_HELD,    /* An odd hash, or twice the serial; u64 serial, a whole message */
    RECORD_COUNTER, /* A desk_counter; u64 */
    RECORD_SEAT,    /* Hash of a purpose and an avatar; u64 instance */
    RECORD_ROOM,    /* Hash of a purpose; u64 instance and free seats, for each that has any */
    RECORD_KIND_COUNT
} record_kind;

/* All zeroes is an empty one. Keys are never 0. */
typedef struct post_records {
    id_map by_key[RECORD_KIND_COUNT]; /* Of buffers. */
    uint64_t bytes[RECORD_KIND_COUNT];
    buffer *journal;  /* Where its changes are written, or NULL. */
    uint32_t ignored; /* A bit for each kind that records_apply leaves out. */
} post_records;

/* Every key of a kind, in no order. That kind must not gain or lose any meanwhile. */
#define RECORDS_EACH(records, kind, each)                                                          \
    for (uint32_t slot = 0; slot < (records)->by_key[kind].capacity; slot++)                       \
        for (uint64_t(each) = (records)->by_key[kind].entries[slot].key; (each); (each) = 0)

static inline bool records_have(const post_records *records, record_kind kind, uint64_t key)
{
    return id_map_get(&records->by_key[kind], key);
}

/* Lasts until that record changes. Empty if there is none. */
cursor records_get(const post_records *records, record_kind kind, uint64_t key);
/* Copies the start of a record, or zeroes if there is none, and returns the rest. */
cursor records_read(const post_records *records, record_kind kind, uint64_t key, void *head,
                    size_t size);

void records_put(post_records *records, record_kind kind, uint64_t key, cursor bytes);
/* Does nothing if there is no such record. */
void records_extend(post_records *records, record_kind kind, uint64_t key, cursor bytes);
void records_erase(post_records *records, record_kind kind, uint64_t key);

/* Writes the change that makes a record. */
void records_state(record_kind kind, uint64_t key, cursor bytes, buffer *out);

typedef enum record_op { RECORD_PUT, RECORD_EXTEND, RECORD_ERASE, RECORD_OP_COUNT } record_op;

typedef struct record_change {
    record_op op;
    record_kind kind;
    uint64_t key;
    cursor bytes;
} record_change;

/* False at the end. */
bool records_read_change(cursor *changes, record_change *change);
void records_apply(post_records *records, cursor changes);
/* Leaves it empty. */
void records_release(post_records *records);

/* An entity's state: the words that its type lays out, and attachments for what has no fixed size.
 */
#pragma once

#include "model/schema/quantise.h"

#include <throng/geometry.h>

/* Positions are kept within this, so that distances stay finite. */
#define WORLD_MAX_COORDINATE 1e7F

/* With each, its key and then its bytes. Saved worlds hold these numbers: add only at the end. */
typedef enum attachment_kind {
    ATTACHED_TIMER,    /* Hash of its name; varint due tick, varint period, payload */
    ATTACHED_MAIL,     /* Its number, never wrapped; payload. Kept until the player has it. */
    ATTACHED_CHILD,    /* The child */
    ATTACHED_MEMBER,   /* A member of this group */
    ATTACHED_GROUP,    /* A group that this is in */
    ATTACHED_NAME,     /* Hash of this entity's name */
    ATTACHED_ACCOUNT,  /* 0; the account, terminated */
    ATTACHED_LISTING,  /* On the directory: hash of a name or account; u64 entity */
    ATTACHED_INSTANCE, /* On an instance: its id; varint area key, u64 party */
    ATTACHED_COUNTER,  /* On the directory: a directory_counter; u64 */
    ATTACHED_UNSTORED, /* Only in version 1 of saves, which had put it in its table too. */
    /* 0; u64 world time up to which an avatar's steps have been taken in advance. A new connection
       begins with that debt. */
    ATTACHED_STEPS_AHEAD,
    ATTACHED_IMPORTANT, /* 0; a u64 for each entity that an avatar's player gets in every tick */
    ATTACHED_HELD,      /* A timer's key, or 0 for the whole entity; a fault_hold */
    ATTACHED_BORN,      /* 0; u64 world time at which an avatar was made */
    ATTACHED_AREA,      /* On the directory: a lasting area that has started; its name */
    /* On a copy of an area, or else the directory: the instance; a u32 for each open door */
    ATTACHED_DOORS,
    ATTACHED_DATE, /* A timer's key; i64 Unix time at which it is due, i64 period. See timers.c. */
    ATTACHED_READER,  /* An entity that has been sent a copy of this one. See copies.h. */
    ATTACHED_COPY,    /* The original; u64 version, family. Empty if it must be asked for. */
    ATTACHED_EDITION, /* On an entity that was made from a copy: 0; u64 version of that */
    /* 0; varint version of the game that its values are for, if that is not its schema's. If it is
       an earlier one, the payload that it then was. */
    ATTACHED_VERSION,
    ATTACHED_UNFIT, /* 0; the payload that it was before a schema that cannot hold it */
    ATTACHED_VISIT, /* 0; see visit.h. */
} attachment_kind;

/* Keys of Throng's own timers. Game code's have the top bit. */
enum {
    TIMER_GRACE = 1,
    TIMER_VACANCY,
    TIMER_RETURN, /* On an avatar that is back from the store, until its join. */
    TIMER_DOOM,   /* On what is left of a saved entity whose type was dropped. */
    TIMER_RETRY,  /* Never attached. It ends what another build of the game had to hold. */
};
#define TIMER_DUE_AT_ONCE cursor_over("\0", 2)

typedef struct attachment {
    uint64_t key;
    attachment_kind kind;
    uint32_t size;
    uint8_t *bytes;
} attachment;

typedef struct attachment_span {
    const attachment *items;
    uint32_t count;
} attachment_span;

typedef enum entity_standing {
    ENTITY_OWNED,
    ENTITY_FOLLOWED, /* Kept up to date from its `source`. */
    ENTITY_ADRIFT,   /* As last seen, until its `source` states it whole. */
    ENTITY_GONE,     /* Freed when the table next settles. */
} entity_standing;

typedef struct throng_entity {
    /* Generated code knows these two. */
    throng_id id;
    uint32_t *words;

    const schema_type *type;
    struct entity_table *table;
    uint64_t *dirty; /* A bit for each word that changed since the table settled. */
    uint32_t slot;   /* For the table's user; 0 until that has taken it in. */
    uint32_t source;
    uint8_t standing;
    uint8_t ticks_adrift;
    bool is_quarantined; /* It has an ATTACHED_HELD with key 0. */

    /* These describe what happened since the table settled. */
    bool changed;   /* It is on the table's list. */
    bool replaced;  /* All of it is new. */
    bool regrouped; /* Its groups or its copies may be others. */
    bool destroyed; /* It is gone for good, not only from this table. */
    bool spawned;   /* It is new in this tick, so no frame holds it yet. */
    bool resting;   /* The game's `tick` skips it this once. */
    uint8_t haste;  /* It has just come, and has moved in this many ticks in a row. */

    bool strayed; /* From these, where a shard's queries look for it. */
    throng_vec3 indexed_at;
    throng_id indexed_in;
    struct position_history
        *history; /* Where it has been, on a shard that rewinds. One allocation. */

    ARRAY(attachment) attachments; /* In order of kind and key. */
    ARRAY(attachment) reattached;  /* Kinds and keys that changed, if it is owned; or copies. */
    /* As its source has it, while that is on an earlier schema; or NULL. It is in no table. */
    struct throng_entity *as_stated;
} throng_entity;

static inline uint64_t entity_wide(const throng_entity *entity, uint32_t offset)
{
    uint64_t value;
    memcpy(&value, entity->words + offset, sizeof value);
    return value;
}

static inline throng_vec3 entity_position(const throng_entity *entity)
{
    throng_vec3 position;
    memcpy(&position, entity->words + HEAD_POSITION, sizeof position);
    return position;
}

/* Whether its position and view radius are numbers that a shard would have given it. */
static inline bool entity_is_in_range(const throng_entity *entity)
{
    throng_vec3 at = entity_position(entity);
    return fabsf(at.x) <= WORLD_MAX_COORDINATE && fabsf(at.y) <= WORLD_MAX_COORDINATE &&
           fabsf(at.z) <= WORLD_MAX_COORDINATE &&
           fabsf(word_to_float(entity->words[HEAD_VIEW_RADIUS])) <= WORLD_MAX_COORDINATE;
}

static inline bool entity_is_at_border(const throng_entity *entity)
{
    return entity->words[HEAD_AT_BORDER] % 2;
}

/* Whether its changes go only to those who follow its square. */
static inline bool entity_is_in_square(const throng_entity *entity)
{
    return entity->words[HEAD_AT_BORDER] > 1;
}

/* Whether only its members and its owner have it. */
static inline bool entity_is_scoped(const throng_entity *entity)
{
    return entity->type->is_scoped && !entity_wide(entity, HEAD_PARENT);
}

static inline uint32_t entity_dirty_blocks(const throng_entity *entity)
{
    return (entity->type->root.words + 63) / 64;
}

/* These note what really changes. */
void entity_set_words(throng_entity *entity, uint32_t offset, const uint32_t *words,
                      uint32_t count);
void entity_set_word(throng_entity *entity, uint32_t offset, uint32_t word);
void entity_set_wide(throng_entity *entity, uint32_t offset, uint64_t value);
/* Replaces any with that kind and key. */
void entity_attach(throng_entity *entity, attachment_kind kind, uint64_t key, cursor bytes);
bool entity_detach(throng_entity *entity, attachment_kind kind, uint64_t key);
void entity_detach_every(throng_entity *entity, attachment_kind kind);

/* When a world goes back to a save, a client has had mail with the next numbers, and would skip
   more of them. This leaves a gap. */
void entity_skip_mail_numbers(throng_entity *avatar, uint32_t gap);

/* These last until the entity's attachments next change. The first accepts NULL. */
const attachment *entity_attachment(const throng_entity *entity, attachment_kind kind,
                                    uint64_t key);
attachment_span entity_attachments(const throng_entity *entity, attachment_kind kind);

static inline cursor attachment_bytes(const attachment *attached)
{
    return cursor_over(attached->bytes, attached->size);
}

/* The u64 that an attachment begins with, or 0. */
uint64_t entity_attached_number(const throng_entity *entity, attachment_kind kind, uint64_t key);
void entity_attach_number(throng_entity *entity, attachment_kind kind, uint64_t key,
                          uint64_t number);

/* Reads an attachment's blob, and fails on one that its readers could not trust. */
cursor attachment_take(cursor *in, attachment_kind kind);

/* One with all words zero, that is in no table. */
throng_entity *entity_create(throng_id id, const schema_type *type);
/* Gives an entity the words and attachments of another of its type, which is then freed. */
void entity_take_state(throng_entity *entity, throng_entity *other);

/* entity := varint number of its type, patch, varint count, (u8 kind, varint key, blob)* */
void entity_write(const throng_entity *entity, buffer *out);
/* Replaces all its state with what follows the type. */
bool entity_read(throng_entity *entity, cursor *in);
void entity_free(throng_entity *entity);

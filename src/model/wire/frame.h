/* What a shard appends to its stream each tick.

     frame  := u8 version, varint tick, last id, last ticket, a blob for each part,
               varint layout revision, u8 held up, blob changes to the shard's records,
               varint generation of the schema, blob (u64 key of a square, blob its entities)*
     change := u8 op, zigzag varint (id - the part's previous id), the op's operands

   Neighbours read only the border parts. In a zone, changes are sorted by square, and a reader
   skips those that are far from it. An entity is stated whole, in none, as it enters a square. A
   reader that is up to date skips the keyframe parts, which restate a slice of the shard's entities
   so that a new reader can begin. The last blob has the squares that mirrors have asked for: each
   entity's varint id, and the operands of OP_WHOLE. Recordings keep nothing after the parts. */
#pragma once

#include "base/bytes.h"
#include "base/id_map.h"

#include <throng/geometry.h>

enum {
    FRAME_VERSION = 1,
    KEYFRAME_INTERVAL = 100,         /* Frames from the start of one to the start of the next. */
    OPENING_PIECE_BYTES = 512 << 10, /* Of a frame, in the keyframe that opens a stream. */
    KEYFRAME_SLICES = 50,            /* A large one is spread over at most this many frames. */
};

typedef enum frame_part {
    PART_BORDER,
    PART_INTERIOR,
    PART_BORDER_KEYFRAME,
    PART_INTERIOR_KEYFRAME,
    PART_NEARBY, /* Not changes, but nearby_events. */
    PART_COUNT
} frame_part;

typedef enum frame_op {
    OP_WHOLE,   /* varint hand-offs, blob entity */
    OP_PATCH,   /* patch */
    OP_ATTACH,  /* u8 kind, varint key, blob */
    OP_DETACH,  /* u8 kind, varint key */
    OP_DESTROY, /* varint hand-offs */
    OP_MOVED,   /* varint shard that it was handed to */
    OP_INWARD,  /* varint hand-offs. It is no longer at the border, so neighbours forget it. */
    OP_SQUARE,  /* Zigzag varints column and row, blob changes to what is there. Its id is 0. */
} frame_op;

enum { SQUARE_METRES = 64 };

typedef struct frame_square {
    int32_t column, row;
} frame_square;

static inline frame_square frame_square_at(throng_vec3 position)
{
    return (frame_square){.column = (int32_t)floorf(position.x / SQUARE_METRES),
                          .row = (int32_t)floorf(position.y / SQUARE_METRES)};
}

/* Never 0. */
static inline uint64_t frame_square_key(frame_square square)
{
    return ((uint64_t)zigzag(square.column) << 30 | zigzag(square.row)) + 1;
}

typedef struct frame_head {
    uint64_t tick;
    throng_id last_id; /* That the shard gave. If below ID_BLOCK, how many it has used. */
    uint32_t last_ticket;
    uint64_t revision;
    bool is_held_up;     /* Another shard is slow to take what this one has sent. */
    uint32_t generation; /* Its patches are to entities as they are under this. */
} frame_head;

typedef struct frame_writer {
    buffer parts[PART_COUNT];
    throng_id last_ids[PART_COUNT];
    ARRAY(struct square_changes *) squares;
    id_map by_square;
    buffer records, stated_squares;
} frame_writer;

/* Returns where to write the operands. */
buffer *frame_add(frame_writer *writer, frame_part part, frame_op op, throng_id id);
buffer *frame_add_in(frame_writer *writer, frame_part part, frame_square square, frame_op op,
                     throng_id id);
/* Call after the last of those. */
void frame_end_squares(frame_writer *writer);
/* Leaves the writer empty, for the next frame. */
void frame_finish(frame_writer *writer, const frame_head *head, buffer *out);
size_t frame_writer_size(const frame_writer *writer);
void frame_writer_release(frame_writer *writer);

typedef struct frame {
    frame_head head;
    cursor parts[PART_COUNT];
    uint32_t parts_end; /* In its bytes. */
    cursor records, stated_squares;
} frame;

bool frame_read(cursor in, frame *result);

typedef struct frame_change {
    frame_op op;
    throng_id id;
    cursor operands;
} frame_change;

/* `change` must hold the previous one, or zeroes. False at the end, or if the rest is malformed. */
bool frame_take_change(cursor *part, frame_change *change);

/* Who may see an entity: everyone if `group` is 0, or else its members and `owner`. */
typedef struct audience {
    throng_id group, owner;
} audience;

enum { MAX_FAMILY_DEPTH = 4 };

typedef struct nearby_event {
    throng_id instance;
    throng_vec3 position;
    float radius;
    uint32_t audience_count;
    audience audiences[MAX_FAMILY_DEPTH + 1]; /* A player must be in all of them. */
    cursor payload;
} nearby_event;

void nearby_event_write(buffer *out, const nearby_event *event);
bool nearby_event_read(cursor *in, nearby_event *event);

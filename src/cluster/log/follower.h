/* Keeps a table up to date from the frames of several shards.

   The two frames of a hand-off arrive in either order. So each entity counts its hand-offs, and a
   statement of it with a lower count is old. Between the two frames it stays in the table, adrift.
 */
#pragma once

#include "cluster/log/log.h"
#include "model/entities/table.h"
#include "model/wire/frame.h"
#include "model/wire/layout.h"

typedef struct followed_stream {
    uint32_t id;
    bool caught_up;
    bool advanced;       /* Since they last all had. */
    uint32_t ticks_left; /* Until it is dropped, unless wanted again. */
    uint64_t tick;
    uint32_t frames; /* Since its user last set this to 0, which `is_counted` is for noting. */
    bool is_counted;
    /* Its user may set these two, when it begins to follow the stream. */
    bool border_only;
    rectangle window; /* Entities are kept only in the squares that meet this. */
    /* Or else only in the follower's `squares`. It has yet to be told all that is in the `lacking`
       ones, which its user asks the shard for. */
    bool by_squares, lacks_more;
    id_map lacking;
    uint32_t whole_ticks_left; /* Until it goes by squares, unless wanted whole again. */
    bool has_begun;
    uint32_t generation; /* Of its last frame. */
} followed_stream;

typedef struct follower {
    entity_table *table; /* Set these three, and leave the rest zero. */
    log_link *link;
    uint32_t mirror; /* It wants the squares of this one's players' avatars by itself. */
    ARRAY(followed_stream) streams;
    id_map squares; /* By key, the `age` until which each is wanted. */
    ARRAY(throng_id) adrift;
    id_map graves[2]; /* The hand-off counts of the recently destroyed, in two generations. */
    uint32_t age;
} follower;

void follower_release(follower *reader);

/* Follows a stream for at least this many more ticks; with UINT32_MAX, until it is dropped. */
followed_stream *follower_want(follower *reader, uint32_t stream, uint32_t ticks);
/* The same, if only the wanted squares of it are needed. */
followed_stream *follower_want_squares_of(follower *reader, uint32_t stream, uint32_t ticks);
void follower_want_square(follower *reader, frame_square square, uint32_t ticks);
/* Follows a stream until it is dropped, and raises its epoch first. */
void follower_take_over(follower *reader, uint32_t stream, uint64_t epoch);
/* Both stop following it. The first leaves its entities as they are, and the second adrift. */
void follower_forget(follower *reader, uint32_t stream);
void follower_drop(follower *reader, uint32_t stream);
followed_stream *follower_find(const follower *reader, uint32_t stream);

/* Whether this is a frame of a later schema than the table's. It must wait until the table has
   that: if it is taken, the stream goes no further. */
bool follower_is_behind(const follower *reader, const log_news *news);
/* Takes any news. Returns true if it was a frame of a followed stream, which is then in `applied`.
 */
bool follower_take(follower *reader, const log_news *news, frame *applied);

/* Takes a frame of a followed stream. */
void follower_apply(follower *reader, uint32_t from, const frame *read);

/* Call once a tick: drops streams and squares that are no longer wanted, and entities that stay
 * adrift. */
void follower_age(follower *reader);

/* An entity has been handed to this shard. */
void follower_note_moved(follower *reader, throng_entity *entity, uint32_t shard);
/* An entity is destroyed, whatever a stream that lags may yet say. Only an avatar's return from the
   store, which counts as one more hand-off, brings it back. */
void follower_bury(follower *reader, throng_id id, uint32_t handoffs);
bool follower_is_buried(const follower *reader, throng_id id, uint32_t handoffs);

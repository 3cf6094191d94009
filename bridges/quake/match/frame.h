/* A match in the log. The game server writes the first stream, which a successor can take over, and
   reads that stream's inbox. Each level's map is the one frame of the stream that the level names.

     frame  := "TQ3", u8 version, varint epoch, u32 level, u8 is keyframe, blob of events, scene
     event  := u8 kind, varint subject, text
     scene  := patch of the outline, patch of each slot, patch of each thing that is present

   Patches are from the frame before. A keyframe's are from nothing, and it restates every string.
 */
#pragma once

#include "model/wire/message.h"
#include "quake/match/map.h"

enum { Q3_MATCH_STREAM = DIRECTOR_ADDRESS, Q3_FORMAT_VERSION = 1 };

/* After the game's configstrings, the scoreboard for spectators. */
enum { Q3_SCOREBOARD = Q3_STRINGS, Q3_MATCH_STRINGS };

typedef struct q3_entity_set {
    uint64_t words[Q3_ENTITIES / 64];
} q3_entity_set;

static inline bool q3_set_has(const q3_entity_set *set, uint32_t number)
{
    return set->words[number / 64] >> number % 64 & 1;
}

static inline void q3_set_add(q3_entity_set *set, uint32_t number)
{
    set->words[number / 64] |= UINT64_C(1) << number % 64;
}

/* The first member from `number` on, or Q3_ENTITIES. */
static inline uint32_t q3_set_next(const q3_entity_set *set, uint32_t number)
{
    for (; number < Q3_ENTITIES; number = (number | 63) + 1) {
        uint64_t rest = set->words[number / 64] >> number % 64;
        if (rest)
            return number + __builtin_ctzll(rest);
    }
    return Q3_ENTITIES;
}

#define Q3_SET_EACH(number, set)                                                                   \
    for (uint32_t number = q3_set_next(set, 0); (number) < Q3_ENTITIES;                            \
         (number) = q3_set_next(set, (number) + 1))

/* Who is shown an entity, as the game says it. */
enum {
    Q3_SHOW_NOBODY = 0x1,
    Q3_SHOW_MASK = 0x2, /* `audience` has a bit for each slot. */
    Q3_SHOW_EVERYWHERE = 0x20,
    Q3_SHOW_PORTAL = 0x40,
    Q3_SHOW_ONE = 0x100, /* `audience` is a slot. */
    Q3_SHOW_ALL_BUT_ONE = 0x800,
};

/* An entity, with what decides who sees it. */
typedef struct q3_thing {
    q3_entity entity;
    uint32_t show, audience;
    q3_box box;
} q3_thing;

enum { Q3_SLOT_FREE, Q3_SLOT_LOADING, Q3_SLOT_PLAYING };

typedef struct q3_slot {
    uint64_t session; /* 0 for the server's own bots. */
    uint32_t status;
    q3_player player;
} q3_slot;

typedef struct q3_outline {
    int32_t time_ms;
    uint32_t restarts;
    q3_entity_set present;
    uint8_t area_groups[Q3_AREAS]; /* Equal for areas that open doors join. */
} q3_outline;

typedef struct q3_scene {
    q3_outline outline;
    q3_slot slots[Q3_SLOTS];
    q3_thing things[Q3_ENTITIES]; /* Those that are not present hold anything. */
} q3_scene;

typedef enum q3_event_kind {
    Q3_EVENT_STRING,  /* The subject is its index. */
    Q3_EVENT_PRIVATE, /* A command. The subject has a bit for each slot that gets it. */
    Q3_EVENT_PUBLIC,  /* The same, and spectators get it too. */
    Q3_EVENT_WATCH,   /* From here on the subject is a session. It may watch, and has no slot. */
    Q3_EVENT_REFUSED, /* The text says why. */
    Q3_EVENT_DROPPED,
} q3_event_kind;

typedef struct q3_event {
    q3_event_kind kind;
    uint64_t subject;
    char text[Q3_STRING_BYTES];
} q3_event;

void q3_event_write(buffer *events, q3_event_kind kind, uint64_t subject, const char *text);
/* False at the end. Gives clean text. */
bool q3_event_read(cursor *events, q3_event *result);

typedef struct q3_frame {
    uint64_t epoch;
    uint32_t level; /* New for each map that is loaded; 0 while there is none. */
    bool keyframe;
    cursor events, scene;
} q3_frame;

/* `frame->scene` is not used. Nor is `before`, in a keyframe. */
void q3_frame_write(buffer *out, const q3_frame *frame, const q3_scene *before,
                    const q3_scene *now);
/* False if this is not a frame of a match, in this version. */
bool q3_frame_read(cursor bytes, q3_frame *result);
bool q3_frame_apply(const q3_frame *frame, const q3_scene *before, q3_scene *now);

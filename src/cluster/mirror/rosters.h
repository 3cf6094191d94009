/* Seats for the entities of crowds, which all players share.

   A roster seats the entities of one layer that are in one part of the world and are shown to one
   audience. So a seat's number tells a player nothing about entities that are hidden from them. An
   entity keeps its seat until it strays far from that part, teleports, or changes its audience. */
#pragma once

#include "cluster/mirror/layers.h"
#include "cluster/mirror/points.h"
#include "model/wire/packet.h"

/* A band holds the seats whose turn it is, if each has one in so many beats. */
enum { BANDS = 3 };
static const uint32_t band_periods[BANDS] = {1, 3, 9};

/* An entity is at rest when it has not moved for so many beats. */
enum { REST_BEATS = 4 };

/* What sending an entity by itself usually needs. */
typedef struct roster_seat {
    uint64_t exact_code;   /* 0 if it is at rest, or its type has no such code. */
    uint32_t changed_beat; /* When the seat was taken or left, or who may see it changed. */
    /* From this baseline on, that code and this patch are all the public news. */
    uint32_t ready_beat;
    uint32_t patched_beat; /* From this baseline on, the patch is not needed. */
    uint8_t patch_size;
    uint8_t patch[11];
} roster_seat;

enum { LAPS = 4, LAP_STEPS = 900 };

typedef struct seat_history {
    throng_id id;
    uint32_t slot;
    uint32_t former_seat; /* From which it came to this one, plus one; or 0. */
    uint32_t taken_beat, climbed_beat;
    uint32_t patch_beat; /* The seat's patch has what changed after this. */
    uint32_t teleports;
    /* When it began each of its last laps of LAP_STEPS, the newest first. */
    uint32_t lap_beats[LAPS];
    uint32_t lap_steps;
} seat_history;

typedef struct roster_block {
    struct roster *roster; /* NULL while the block is free. */
    uint64_t taken;
    uint64_t vacated; /* Lately, so they are not yet to be taken again. */
    uint32_t changed_beat;
    uint32_t index;
    uint32_t encoded_beat, first_encoding; /* For crowd_codes.c. */
    roster_seat seats[BLOCK_HANDLES];
    float coordinates[3][BLOCK_HANDLES];
    seat_history histories[BLOCK_HANDLES];
} roster_block;

/* Has no padding. */
typedef struct roster_key {
    throng_id instance;
    throng_id audience; /* A group, or 0 for everyone. */
    int32_t x, y;       /* In squares whose side is the radius. */
    uint64_t set;
} roster_key;

typedef struct roster {
    roster_key key;
    float radius;
    throng_vec3 low, high; /* Of its entities. */
    struct roster *next;   /* Of this instance and audience. */
    ARRAY(uint32_t) blocks;
    uint32_t first_open;
    uint32_t sorted_beats[BANDS];
    point_set bands[BANDS];
    point_set departed; /* In this beat. */
} roster;

/* One of the seated entities that an avatar owns. */
typedef struct owned_seat {
    uint32_t seat;
    uint32_t next; /* An index plus one, or 0. */
} owned_seat;

/* A seat's number is its block's index times 64, plus its bit. All zeroes is not in use. */
typedef struct rosters {
    GHashTable *by_key, *by_audience;
    ARRAY(roster *) all;
    uint32_t version; /* Rises when one is added or removed. */
    ARRAY(roster_block *) blocks;
    ARRAY(uint32_t) free_blocks;
    ARRAY(uint32_t) seat_of; /* For each slot of the scene, its seat plus one, or 0. */
    id_map by_owner;
    ARRAY(owned_seat) owned;
    buffer scratch;
} rosters;

/* Call once in every beat, after the layers, from the first call until they are released. */
void rosters_refresh(rosters *seating, const scene *stage, const layers *sorted);
void rosters_release(rosters *seating);

/* The first of the rosters for that audience, or NULL. */
roster *rosters_find(const rosters *seating, throng_id instance, throng_id group);
/* The first of the seats that an avatar owns, other than its own: an index plus one, or 0. */
uint32_t rosters_first_owned(const rosters *seating, throng_id avatar);
const point_set *roster_band(const rosters *seating, roster *of, uint32_t band, uint32_t beat);

/* To the nearest of its entities, at least. */
static inline float roster_distance_squared(const roster *to, throng_vec3 from)
{
    float x = MAX(MAX(to->low.x - from.x, from.x - to->high.x), 0);
    float y = MAX(MAX(to->low.y - from.y, from.y - to->high.y), 0);
    return x * x + y * y;
}

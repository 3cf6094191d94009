/* A real mirror, log and clients in simulated time, around a game that the test itself plays.

   The map is three rooms along x. Each sees only its neighbours, and a door parts the first two:

       far (below -1000)  |  middle  | door |  near (from 0) */
#pragma once

#include "base/random.h"
#include "quake/client/client.h"
#include "quake/match/writer.h"
#include "quake/mirror/mirror.h"

enum { ARENA_FRAME_MS = 50, ARENA_GUESTS = 8, NEAR_X = 500, MIDDLE_X = -500, FAR_X = -1500 };

typedef struct arena arena;

typedef struct arena_guest {
    arena *host;
    address place;
    q3_client *client;
    q3_move move;
    bool deaf;
    GPtrArray *commands; /* All that it has been sent. */
    uint64_t bytes, snapshots;
    buffer last_packet; /* That it sent. */
} arena_guest;

struct arena {
    uint64_t now_us;
    rng random;
    double loss;
    log_service *log;
    log_link *mirror_link;
    q3_mirror *mirror;
    arena_guest guests[ARENA_GUESTS];
    uint32_t guest_count;
    uint64_t stranger_bytes; /* Sent to any other address. */
    buffer stranger_packet;  /* The last of them. */

    q3_match_writer match;
    q3_scene scene; /* Change it, and the next frame shows that. */
    uint32_t slot_count;
    GPtrArray *requests; /* The texts that the game was sent. */
};

arena *arena_create(q3_mirror_options options);
void arena_destroy(arena *game);
/* A whole BSP file. */
buffer arena_map_file(void);

void arena_play(arena *game, int frames);
/* Plays until that guest has been sent a snapshot of the present level. */
void arena_await(arena *game, const arena_guest *guest);
void arena_change_level(arena *game);
/* As a successor would, knowing no players. */
void arena_replace_server(arena *game);

arena_guest *arena_connect(arena *game, const char *userinfo);
/* Connects, and waits until it is in. */
arena_guest *arena_join(arena *game, const char *userinfo);
q3_thing *arena_place(arena *game, uint32_t number, float x);
void arena_stand(arena *game, uint32_t slot, float x);
bool arena_sees(const arena_guest *guest, uint32_t number);
/* How many of `texts` hold `part`. */
uint32_t arena_count(const GPtrArray *texts, const char *part);

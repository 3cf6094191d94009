/* What each node, mirror and keeper tells the director, several times a second. Silence means
 * death. */
#pragma once

#include "base/address.h"
#include "base/bytes.h"
#include "base/histogram.h"
#include "model/wire/layout.h"

#include <throng/geometry.h>

enum { STATUS_INTERVAL_US = 200000 };

/* A shard's ticks, or a mirror's beats. Made of u64s only. */
typedef struct tick_stats {
    duration_histogram wall;
    uint64_t late, cpu_us;
} tick_stats;

void tick_stats_add(tick_stats *stats, uint64_t took_us, uint64_t cpu_us, bool late);

typedef enum mirror_counter {
    COUNT_PACKETS_SENT,
    COUNT_BYTES_SENT,
    COUNT_PACKETS_RECEIVED,
    COUNT_BYTES_RECEIVED,
    DROP_MALFORMED,
    DROP_OVERSIZED,
    DROP_REPLAYED,
    DROP_UNAUTHENTICATED,
    DROP_UNSENT,
    DROP_NEARBY,
    MIRROR_COUNTER_COUNT
} mirror_counter;

/* For counting crowds, the bounds of a shard's area are cut into this many cells each way, row by
   row. On a shard that areas share, a cell is an area, by its index in the game. */
enum { WORLD_CELLS = 64 };

/* Has no padding. */
typedef struct cell_count {
    uint32_t cell, players, entities;
} cell_count;

/* Roughly what it costs a shard, in players. */
static inline double cell_weight(const cell_count *cell)
{
    return cell->players + 0.1 * cell->entities;
}

/* What a mirror's players are getting. Made of u32s only. */
typedef struct play_quality {
    uint32_t latency_ms; /* The mean round trip, to about a tick. */
    uint32_t contracts, too_slow, too_far;
    /* How much of the far crowd's detail the mirror withholds because it is short of time: from 0,
       for none, to 100. While it sheds, its beats take less time than its players need. */
    uint32_t shed_percent;
} play_quality;

typedef struct process_usage {
    uint64_t cpu_us, memory_bytes;
} process_usage;

typedef struct shard_status {
    uint32_t id, epoch;
    bool running, closed;
    bool has_state, is_fenced;
    uint64_t void_mark;      /* Of its stream, while that is void. */
    uint64_t tick, revision; /* Of its last accepted frame. */
    uint32_t entities, players, connected, instances;
    uint32_t first_cell, cell_count; /* In its node's `cells`. */
    throng_id busiest;               /* Of the areas and instances that share it, or 0; */
    float busiest_share;             /* and its share of the crowd. */
    bool has_lost_purpose;           /* It is only for instances, and has had none for a while. */
    throng_id last_id;
    uint64_t handoffs, bytes_appended;
    tick_stats ticks;
} shard_status;

/* The state of a shard that a node no longer runs, and still keeps. Has no padding. */
typedef struct kept_shard {
    uint32_t id, epoch;
} kept_shard;

typedef enum process_role {
    PROCESS_NODE,
    PROCESS_MIRROR,
    PROCESS_DIRECTOR,
    PROCESS_KEEPER
} process_role;

/* Orders, by their numbers. Has no padding. */
typedef struct release_status {
    uint64_t running;
    uint64_t next; /* That it has loaded or, if there is a refusal, could not load. */
    char refusal[512];
} release_status;

typedef struct process_status {
    process_role role;
    uint32_t id;
    uint32_t pid;
    char host[64];
    uint32_t build; /* Of a node's module. */
    uint32_t tag;   /* Steering's, or 0 if an operator started it. */
    char region[MAX_REGION_BYTES + 1];
    process_usage usage;
    uint64_t world_us;        /* See world_clock.h. */
    uint64_t nonce, revision; /* Of its layout, or 0. */

    ARRAY(shard_status) shards;
    ARRAY(kept_shard) kept;
    ARRAY(layout_receipt) receipts; /* Of those that have closed. */
    ARRAY(cell_count) cells;

    address udp, http;
    char public_host[256]; /* For its WebSockets, in place of the address in `http`; or empty. */
    bool secure;
    uint32_t players, streams;
    tick_stats beats;
    play_quality quality;
    uint64_t counters[MIRROR_COUNTER_COUNT];

    release_status release;
} process_status;

/* Writes a whole message. */
void status_write(const process_status *status, buffer *out);
/* Reads its body into a zeroed status, which needs releasing even on failure. */
bool status_read(cursor in, process_status *status);
void status_release(process_status *status);

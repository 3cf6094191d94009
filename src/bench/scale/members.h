/* The processes of the benchmark. Each waits for a cue, does what is due at that virtual time, and
   answers with its totals. */
#pragma once

#include "cluster/log/redis_address.h"
#include "model/game/game.h"
#include "model/wire/status.h"

#include <sys/types.h>

enum { SCALE_STEP_US = 10000 };

typedef struct scale_setup {
    const char *folder; /* Of the store. */
    const char *settings;
    redis_address log;
    uint32_t zones, sharers, nodes, mirrors, keepers;
} scale_setup;

/* A player on their way to a mirror, or away from one. */
typedef struct scale_traveller {
    uint64_t session;
    uint64_t joined_us; /* When they asked to join; 0 once they have played. */
    uint32_t account;
    uint32_t mirror; /* 0 for one who has left the game. */
    uint32_t was_redirected, unused;
} scale_traveller;

typedef ARRAY(scale_traveller) scale_travellers;

typedef struct scale_cue {
    uint64_t now_us;
    uint16_t has_churn, is_checking, is_outage, unused;
} scale_cue;

/* Since it began. */
typedef struct scale_totals {
    double cpu_seconds; /* Of the role and its log, without the players. */
    uint64_t snapshots, datagrams, bytes, redirects, failures;
    uint64_t checked, mismatches;
    uint64_t slowest_join_us;
    uint64_t saves, abandoned_cuts, saved_bytes;
    uint32_t playing, streams, is_ready, unused;
} scale_totals;

typedef struct scale_member {
    process_role role;
    uint32_t id;
    bool checks; /* A mirror, some of whose players decode. */
    pid_t pid;
    int socket;
    scale_totals totals;
    scale_travellers arrivals; /* For its next cue. */
} scale_member;

/* Set its first three. */
bool member_start(scale_member *member, const scale_setup *setup, throng_error *error);
void member_stop(scale_member *member);
/* Both are false if it has ended. The second appends those who have left it. */
bool member_cue(scale_member *member, scale_cue cue);
bool member_await(scale_member *member, scale_travellers *departures);

/* Of any process of ours. */
double process_megabytes(pid_t pid);

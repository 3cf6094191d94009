/* Matches what a joining player asks for to what the worlds offer. */
#pragma once

#include "cluster/steering/steering.h"
#include "model/wire/ticket.h"

enum { MOST_FRIENDS = 200, MOST_TRAIT_BYTES = 64 };

typedef struct region_ping {
    char region[MAX_REGION_BYTES + 1];
    double ms;
} region_ping;

/* Zero or empty asks for nothing. */
typedef struct join_requirements {
    bool is_stated; /* The join had requirements, and so gets a contract. */
    char game[MOST_TRAIT_BYTES + 1], genre[MOST_TRAIT_BYTES + 1], difficulty[MOST_TRAIT_BYTES + 1];
    char reservation[MOST_TRAIT_BYTES + 1];
    double latency_ms, bandwidth, snapshot_rate, min_players;
    region_ping pings[MOST_REGIONS];
    uint32_t ping_count;
    uint32_t friends[MOST_FRIENDS]; /* See offer_hash. */
    uint32_t friend_count;

    uint64_t place;   /* In the queue, from an earlier answer. */
    uint32_t players; /* Who ask as one, in a simulation; 0 means 1. */
} join_requirements;

/* Reads the body of a join. */
bool requirements_read(const json_t *body, join_requirements *needs, throng_error *error);

typedef struct world_offer {
    const char *url; /* NULL for this world. */
    char game[MOST_TRAIT_BYTES + 1], genre[MOST_TRAIT_BYTES + 1], difficulty[MOST_TRAIT_BYTES + 1];
    double bandwidth, snapshot_rate;
    uint32_t players, waiting;
    struct {
        char name[MAX_REGION_BYTES + 1];
        uint32_t room;
        double log_ms; /* What the log adds to a ping there. */
    } regions[MOST_REGIONS];
    uint32_t region_count;
    ARRAY(uint32_t) online; /* The hashes of its accounts, in order. */
} world_offer;

uint32_t offer_hash(const char *account);
json_t *offer_to_json(const world_offer *offer);
/* Fills in a zeroed one, whose `online` the caller frees. */
bool offer_from_json(const json_t *given, world_offer *offer);

/* What this world has now. It leaves `online` empty. */
void scheduler_offer(const steering *self, world_offer *offer);

typedef struct join_verdict {
    enum { JOIN_ADMITTED, JOIN_QUEUED, JOIN_ELSEWHERE, JOIN_UNMET } kind;
    uint32_t mirror, admitted;
    const char *region;
    double log_ms;
    join_contract contract;
    const char *url;         /* Of the other world. */
    uint64_t place;          /* To ask again with; 0 if the queue is full. */
    uint32_t position;       /* From 1. */
    const char *requirement; /* That cannot be met, or is waited for. */
    char reason[256];
} join_verdict;

/* `known` are offers of any worlds. One with no `url` says who is online in this one. `fresh_place`
   is for if the player must queue, and has no place yet. Joins with the same one count once. */
join_verdict scheduler_match(steering *self, const join_requirements *needs,
                             const world_offer *known, uint32_t known_count, uint64_t fresh_place);

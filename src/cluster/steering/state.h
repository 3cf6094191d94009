/* What the files of steering share. A *load* is a share of the limit: at 1, a server uses `busy` of
   each tick, or has as many players as the policy allows. */
#pragma once

#include "base/id_map.h"
#include "cluster/steering/costs.h"
#include "cluster/steering/scheduler.h"

enum {
    NO_HOSTER = MOST_HOSTERS, /* For a server that an operator started. */
    ACTIONS_KEPT = 200,
    HISTORY_KEPT = 360,
};

/* A quick forecaster, with what it last said. */
typedef struct demand_forecast {
    throng_forecaster *forecaster;
    double now;
    double rise, likely_rise; /* Its bound and its median, less the value at the time. */
    double expected; /* The most that is to be expected until a new server could be ready. */
} demand_forecast;

/* The wait before scaling in: since when fewer servers have been wanted than are held, and the most
   that were wanted meanwhile. */
typedef struct cooldown {
    double since_s;
    uint32_t wanted;
} cooldown;

/* The share of a tick that something took, since the last step. */
typedef struct tick_share {
    tick_stats last;
    double cpu, wall;
    bool is_fresh; /* It has ticked since then. */
} tick_share;

typedef enum server_phase { STARTING, SERVING, DRAINING, STOPPED } server_phase;

typedef struct server {
    uint32_t tag; /* 0 if an operator started it. */
    uint32_t id;  /* 0 until it has joined. */
    process_role role;
    server_phase phase;
    uint32_t hoster, region;      /* Only a mirror has a region. */
    double since_s;               /* In this phase. */
    const process_status *status; /* Only during a step. */
    bool is_present;
    tick_share work;
    tick_share whole; /* A mirror's thread, which also takes in packets between its beats. */
    double need;      /* The share of a tick that a mirror's players need. */
    double load;
    double cpu, bytes_a_second; /* Of the whole process. */
    uint64_t memory_bytes;
    uint64_t last_cpu_us, last_bytes;
    uint32_t players;  /* A mirror's, with those who are promised. */
    uint32_t capacity; /* A mirror's, in players. */
    uint32_t promised; /* Players who were sent to it, and may not have connected yet. */
    uint32_t refuge;   /* Where it is sending players. */
    double shedding_s; /* For how long it has been shedding detail. */
    uint32_t ceiling;  /* On its players, for a calm after that. */
    double ceiling_until_s;
    play_quality quality;
    uint32_t shards;
} server;

typedef struct shard_view {
    layout_shard planned;
    const cell_count *cells; /* Only during a step. */
    uint32_t cell_count;
    uint32_t players, entities;
    tick_share work;
    cost_terms terms;
    double load, expected;
    double time_share; /* Of `load`: 1, unless `players_per_shard` is the nearer limit. */
    double awaited;    /* Players whom announced events will bring. */
    bool is_unwieldy;  /* Its node is full, and only a part of it would fit on another. */
    double changed_s, moved_s, busy_s; /* When it was last reshaped, moved, and not quiet. */
    bool is_present;
} shard_view;

typedef struct hoster_view {
    double slowdown; /* Time taken over processor time: above 1 when others compete. */
    double slow_s;   /* For how long that has been too high. */
    double slowed_s; /* When it last was. */
    bool is_slow;
    double avoid_until_s;
    uint32_t failures; /* Of starts, in a row. */
    uint32_t servers, region;
    demand_forecast others;
} hoster_view;

typedef struct region_view {
    char name[MAX_REGION_BYTES + 1];
    demand_forecast players; /* With those who wait. */
    double awaited;          /* Beyond those expected, from announced events. */
    double log_ms;           /* The round trip to the log, or NAN. */
    uint32_t waiting;
    uint32_t wanted, kept; /* Mirrors. It lets go of those that are not wanted only after a calm. */
    cooldown surplus;
} region_view;

typedef struct queued_join {
    uint64_t place;
    double until_s;
    uint32_t players;
    uint32_t regions, nearest; /* A bit for each that would do, and the best. */
    bool holds_turn;           /* Later joins must leave room for it. */
} queued_join;

typedef struct logged_action {
    double time_s;
    char *event, *author, *what, *reason;
} logged_action;

typedef enum hold_kind { HOLD_APART, HOLD_TOGETHER, HOLD_IN_PLACE } hold_kind;

/* Zones in `area` of `instance` are not to be joined, or not to be divided; or a shard is to stay
 * on its node. */
typedef struct operator_hold {
    hold_kind kind;
    uint32_t shard;
    throng_id instance;
    rectangle area;
    double until_s;
    char author[MOST_AUTHOR_BYTES + 1];
} operator_hold;

/* Those who are still to come to one cell, for an announced event. */
typedef struct awaited_crowd {
    uint32_t cell;
    throng_vec3 middle;
    double players;
} awaited_crowd;

typedef struct history_point {
    double time_s, players, expected, capacity, servers;
} history_point;

struct steering {
    const steering_policy *policy;
    const loaded_game *game;
    throng_director *director;
    void (*log)(const char *line);
    /* Monotonic, but begun at the Unix time, so that a stored forecaster keeps its time of day. */
    double now_s, began_s;
    double monotonic_s, unix_s; /* As last given. */
    double step_s;
    bool is_acting, is_urgent;
    uint32_t least_zones;

    GPtrArray *servers, *shards;
    id_map servers_by_id, shards_by_id;
    hoster_view hosters[MOST_HOSTERS + 1];
    region_view regions[MOST_REGIONS];
    uint32_t region_count;

    cost_model shard_costs, mirror_costs;
    double mirror_surcharge; /* What mirrors have lately cost, over what has been learnt. */
    double bytes_a_player;   /* A second. */
    cell_count cells[WORLD_CELLS * WORLD_CELLS];
    crowd_outlook outlook;
    double growth[SUBAREAS * SUBAREAS]; /* What each crowd may be multiplied by. */
    ARRAY(awaited_crowd) awaited;
    double awaited_anywhere; /* For events with no place. */
    double node_load, expected_node_load;
    double shard_log_ms; /* The longest round trip between a shard and the log. */
    double forecast_s, forecast_step_s;
    uint32_t nodes_wanted, nodes_kept;
    bool lacks_node; /* A shard had nowhere to go. */
    cooldown node_surplus;

    uint32_t contracts, too_slow, too_far; /* At present. */
    double contract_s, broken_s;           /* In all. */
    double latency_ms;

    ARRAY(queued_join) queue;
    ARRAY(reservation) reservations;
    ARRAY(server_order) orders;
    uint32_t last_tag;
    ARRAY(operator_hold) holds;
    GQueue actions; /* The oldest first. */
    double noted_s[EVENT_COUNT];
    history_point history[HISTORY_KEPT];
    uint64_t history_count;
};

#define EACH(type, each, array)                                                                    \
    for (guint at_##each = 0; at_##each < (array)->len; at_##each++)                               \
        for (__typeof__(type) *(each) = (array)->pdata[at_##each]; (each); (each) = NULL)

/* steering.c */
/* The action that the rules give for an event. If that is only to log it, does so now and then. */
steering_action steering_rule(steering *self, steering_event event, const char *reason);
/* For a count that may rise at once, and fall only after a calm. Returns what to keep. */
uint32_t cooldown_update(const steering *self, cooldown *wait, uint32_t wanted, uint32_t held);

/* Rounds down. A count that follows from measurements may be absurd, and must still fit. */
static inline uint32_t steering_count(double value)
{
    return (uint32_t)fmin(fmax(value, 0), 1e9);
}

/* monitor.c */
void monitor_observe(steering *self);
/* The players that a mirror on this hoster can take. */
uint32_t monitor_mirror_capacity(const steering *self, uint32_t hoster);
/* The same for one mirror, which may have shown that it holds fewer. */
uint32_t monitor_capacity_of(const steering *self, const server *mirror);
/* With the crowd of each subarea multiplied by its `growth`, unless that is NULL. */
cost_terms monitor_shard_terms(const steering *self, const shard_view *shard, const double *growth);

/* The home shard and the directory shards. Their number is fixed, and no crowd stands in them. */
static inline bool is_fixed_role(shard_role role)
{
    return role == SHARD_HOME || role == SHARD_DIRECTORY;
}

/* A slow hoster lengthens a shard's ticks, and adds nothing to its count of players. */
static inline double slowed_load(const shard_view *shard, double slowdown)
{
    return shard->load * fmax(1, shard->time_share * slowdown);
}

static inline uint32_t subarea_of(uint32_t cell)
{
    enum { SPAN = WORLD_CELLS / SUBAREAS };
    return cell / WORLD_CELLS / SPAN * SUBAREAS + cell % WORLD_CELLS / SPAN;
}

/* actions.c */
/* Logs an action. */
__attribute__((format(printf, 4, 5))) void
steering_record(steering *self, steering_event event, const char *reason, const char *what, ...);
/* Logs something that would otherwise be said at every step, once a minute. */
void steering_record_once_a_minute(steering *self, steering_event event, const char *reason,
                                   const char *what);
void actions_free(void *action);
void actions_save(const steering *self, buffer *out);
void actions_load(steering *self, cursor *in);

/* holds.c */
extern const char *const hold_names[];
/* NULL if there is none of that kind on the shard. */
const operator_hold *holds_find(const steering *self, hold_kind kind, const layout_shard *shard);
void holds_review(steering *self);
void holds_save(const steering *self, buffer *out);
void holds_load(steering *self, cursor *in);

/* regions.c */
/* MOST_REGIONS if there is none. */
uint32_t regions_find(const steering *self, const char *name);
/* Finds or adds it. When there are too many, it counts as the first. */
uint32_t regions_add(steering *self, const char *name);
/* How much further from the log a hoster is than the nearest that runs nodes. */
double regions_detour_ms(const steering *self, uint32_t hoster);
/* What the log adds to the ping of a player there: their mirror's round trip, and a shard's. */
double regions_log_ms(const steering *self, uint32_t region);
void regions_review(steering *self);

/* scheduler.c. Drops those who have stopped asking, and counts the rest. */
void scheduler_review(steering *self);

/* planning.c */
void planning_forecast(steering *self);
/* Whether the region goes by the crowd_forecaster's outlook. */
bool planning_has_outlook(const steering *self, uint32_t region);
bool planning_has_subareas(const steering *self);
void planning_release(steering *self);

/* reservations.c */
/* How long before its time a crowd's servers are ordered: enough for a second try. */
static inline double reservations_lead_s(const steering *self)
{
    return 2 * self->policy->startup_s;
}

/* Drops those that are over, and works out whom the announced events will bring. */
void reservations_review(steering *self);
/* Room that reservations hold in a region, now or by `ahead_s`, and that is not yet taken. */
uint32_t reservations_held(const steering *self, uint32_t region, double ahead_s);
reservation *reservations_find(const steering *self, const char *name);
void reservations_save(const steering *self, buffer *out);
void reservations_load(steering *self, cursor *in, uint32_t version);

/* broker.c */
/* Servers that a hoster can be expected to have free. */
uint32_t broker_offer(const steering *self, uint32_t hoster);
/* The cheapest hoster with an offer, or NO_HOSTER. `region` counts only for a mirror. */
uint32_t broker_choose(const steering *self, process_role role, uint32_t region);
bool broker_start(steering *self, process_role role, uint32_t region, steering_event event,
                  const char *reason);
void broker_drain(steering *self, server *drained, steering_event event, const char *reason);
void broker_stop(steering *self, server *stopped);
/* A node that is far from the log goes first, then the dearer, and then the idler. */
bool broker_stops_before(const steering *self, const server *first, const server *second);
/* Stops what has drained or never joined, and notices slow hosters. */
void broker_review(steering *self);
/* On a slow hoster, and to be replaced. */
bool broker_is_unwanted(const steering *self, const server *each);

/* mirrors.c, zones.c, nodes.c */
void mirrors_steer(steering *self);
/* The emptiest that has room, or NULL. */
server *mirrors_roomiest(const steering *self, uint32_t region);
void zones_steer(steering *self);
void nodes_steer(steering *self);
/* The node with the most room, other than `except`; or NULL. */
server *nodes_roomiest(const steering *self, const server *except);
bool nodes_have_room(const server *node, double load);

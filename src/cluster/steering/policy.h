/* What an operator asks of steering and the scheduler: `steering` and `scheduler` in world.yaml.
   docs/steering.md describes every key. Texts belong to the game that it was read from. */
#pragma once

#include "model/game/game.h"
#include "model/wire/status.h"

#include <throng/forecast.h>

enum { MOST_HOSTERS = 32, MOST_REGIONS = 32, MOST_PEER_WORLDS = 32 };
enum { LONGEST_HOLD_S = 366 * 86400 };

typedef enum steering_event {
    EVENT_MIRRORS_BUSY,
    EVENT_NODES_BUSY,
    EVENT_SPREAD_CROWD,
    EVENT_DENSE_CROWD,
    EVENT_INSTANCE_BUSY,
    EVENT_ZONE_QUIET,
    EVENT_SERVER_IDLE,
    EVENT_HOSTER_SLOW,
    EVENT_CONTRACT_BROKEN,
    EVENT_COUNT
} steering_event;

typedef enum steering_action {
    DO_NOTHING,
    DO_LOG,
    DO_ADD_MIRROR,
    DO_ADD_NODE,
    DO_SPLIT,
    DO_REPLICATE,
    DO_OPEN_INSTANCE,
    DO_MERGE,
    DO_DRAIN,
    DO_LEAVE_HOSTER,
    DO_RELIEVE,
} steering_action;

/* Both end with NULL. */
extern const char *const steering_event_names[], *const steering_action_names[];

typedef enum hoster_kind { HOSTER_LOCAL, HOSTER_NOMAD } hoster_kind;

typedef struct hoster_policy {
    const char *name, *region;
    hoster_kind kind;
    uint32_t capacity; /* Servers. */
    double price;      /* Of a server-hour. */
    double startup_s;
    double bandwidth; /* Bytes a second for each server. */
    bool nodes, mirrors;

    const char *url, *datacenter, *node_pool, *program; /* For Nomad. */
    const char *advertise;
    uint32_t cpu_mhz, memory_mb;
} hoster_policy;

typedef struct steering_policy {
    bool enabled; /* Otherwise it only watches. */
    double busy;  /* The share of a tick that a server may use. */
    double confidence;
    double buffer; /* With no `confidence` it forecasts nothing, and adds this share instead. */
    throng_predictor predictor; /* AUTO, with the spatial model; or QUICK, without. */
    double calm_s, hold_s;
    double startup_s;         /* The slowest hoster's, which is how far it looks ahead. */
    const yaml_value *log_ms; /* Stated round trips to the log, by region; or NULL. */
    uint32_t spare_nodes;
    uint32_t players_per_shard, players_per_mirror;
    steering_action rules[EVENT_COUNT];
    hoster_policy hosters[MOST_HOSTERS];
    uint32_t hoster_count;

    const char *genre, *difficulty;
    const char *worlds[MOST_PEER_WORLDS];
    uint32_t world_count;
} steering_policy;

bool policy_read(const loaded_game *game, steering_policy *policy, throng_error *error);
/* NAN if none is stated for the region. */
double policy_log_ms(const steering_policy *policy, const char *region);
/* Whether it is fit to name a hoster or a region. */
bool policy_is_name(const char *name);
